"""Commands that take a table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Context, Exit, Option

from app.cli import files, reports, terminal
from app.cli.backend import Key, Url, connect
from app.cli.reports import AsJson
from app.schemas.options import EvaluateOptions, TrainOptions

if TYPE_CHECKING:
    from app.tables import Format

TABLE_FORMATS: dict[str, "Format"] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".json": "json",
    ".jsonl": "ndjson",
    ".ndjson": "ndjson",
    ".parquet": "parquet",
    ".xlsx": "xlsx",
}
PICTURE_FORMATS: dict[str, Literal["png", "svg"]] = {".png": "png", ".svg": "svg"}
FAILING_VERDICTS = ("too_narrow", "lopsided")
CHECK_FAILED = 3

Table = Annotated[
    str, Argument(help="A CSV, TSV, JSON, JSON Lines, Parquet or xlsx file; - for standard input.")
]


def train(
    context: Context, table: Table, as_json: AsJson = False, url: Url = None, key: Key = None
) -> None:
    """Fit a model, save it as a new version and print its card."""
    options: TrainOptions = context.obj
    source = files.open_source(table)
    with connect(url, key) as backend:
        if not options.wait:
            reports.show(backend.submit(source, options), reports.job, as_json)
            return
        with terminal.progress_bar(f"Training {options.model}") as progress:
            card = backend.train(source, options, progress)
    reports.show(card, reports.card, as_json)


def predict(
    context: Context,
    table: Table,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help=f"A file to write: {', '.join(TABLE_FORMATS)}."),
    ] = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Write each row's mean and intervals as CSV."""
    source = files.open_source(table)
    format = files.output_format(output, source, TABLE_FORMATS) if output else "csv"
    with connect(url, key) as backend:
        predicted = backend.predict(source, context.obj)

    from app.tables import write_table

    content = write_table(predicted.columns, format)
    terminal.warn(predicted.warnings)
    if output:
        files.save(output, content)
    else:
        terminal.print_table_file(content)


def evaluate(
    context: Context,
    table: Table,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Save the --plot as this .png or .svg file.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Exit with 3 on the verdict too_narrow or lopsided.")
    ] = False,
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Score a model's intervals on rows with known outcomes."""
    options: EvaluateOptions = context.obj
    if output is None and (options.plot or options.feature):
        raise BadParameter("a picture needs a file, such as bands.png.", param_hint="--output")
    source = files.open_source(table)
    with connect(url, key) as backend:
        if output:
            format = files.output_format(output, source, PICTURE_FORMATS)
            files.save(output, backend.picture(source, options, format))
        result = backend.evaluate(
            source, options.model_copy(update={"plot": None, "feature": None})
        )
    reports.show(result, reports.evaluation, as_json)
    if check and result["verdict"] in FAILING_VERDICTS:
        terminal.say(f"Check failed: the verdict is {result['verdict']}.")
        raise Exit(CHECK_FAILED)


def recalibrate(
    context: Context, table: Table, as_json: AsJson = False, url: Url = None, key: Key = None
) -> None:
    """Save a version with bias and widths from fresh rows."""
    source = files.open_source(table)
    with connect(url, key) as backend:
        reports.show(backend.recalibrate(source, context.obj), reports.card, as_json)


def inspect(
    context: Context, table: Table, as_json: AsJson = False, url: Url = None, key: Key = None
) -> None:
    """Show how a table is read."""
    source = files.open_source(table)
    with connect(url, key) as backend:
        reports.show(backend.inspect(source, context.obj), reports.inspection, as_json)
