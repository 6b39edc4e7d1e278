"""Results as people read them: sentences and tables."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated

from typer import Option

from app.cli import terminal
from app.cli.backend import Result
from app.cli.terminal import Grid
from app.text import figure, percent

AsJson = Annotated[bool, Option("--json", help="Print the result as the API's JSON.")]

Report = Iterator[str | Grid]

MOST_LINES = 40
MOST_LABELS = 5
SLICE = "column value rows coverage mean_width"
VERDICTS = {
    "consistent": "these rows give no reason to doubt the level",
    "too_narrow": "too many outcomes fall outside; recalibrate or train again",
    "too_wide": "narrower intervals would hold the level",
    "lopsided": "too many outcomes miss on one side; recalibrate or train again",
}


def show(result: Result, report: Callable[[Result], Iterable[str | Grid]], as_json: bool) -> None:
    if as_json:
        terminal.print_json(result)
    else:
        terminal.print_report(report(result))
    terminal.warn(result.get("warnings", ()))


def job(result: Result) -> Report:
    yield result["job"]


def card(result: Result) -> Report:
    target, rows, validation = result["target"], result["rows"], result["validation"]
    aliases = f", also {', '.join(result['aliases'])}" if result["aliases"] else ""
    yield (
        f"{_reference(result)}{aliases}: {target['name']} by {result['method']} at level "
        f"{percent(result['level'])}, from {rows['used']:,} of {rows['received']:,} rows."
    )
    features = [entry | {"values": _values(entry)} for entry in result["features"]]
    yield from _grid("Features", features, "name type values missing")
    yield from _grid("Left out", result["ignored"], "name reason")
    yield from _grid("Learners", result.get("learners"), "name weight")
    yield from _grid(
        "Coefficients",
        result["coefficients"],
        "name quantile estimate std_error lower upper p_value",
    )
    yield from _grid("Validation", [validation], "rows coverage mean_width interval_score rmse")
    yield validation["note"]
    if worst := validation["worst_slice"]:
        yield from _grid("Worst slice", [worst], SLICE)
    yield f"Prediction interval: {result['guarantee']['pi']}"
    yield f"Confidence interval: {result['guarantee']['ci']}"


def evaluation(result: Result) -> Report:
    inside = result["rows"] - result["below"] - result["above"]
    yield (
        f"{_reference(result)} at level {percent(result['level'])} holds {inside:,} of "
        f"{result['rows']:,} outcomes: {result['coverage']:.1%} (95% bounds: "
        f"{result['coverage_lower']:.1%} to {result['coverage_upper']:.1%}). "
        f"Misses: {result['below']:,} below, {result['above']:,} above."
    )
    yield f"Verdict: {result['verdict']} ({VERDICTS[result['verdict']]})."
    scores = [entry | {"model": _reference(entry)} for entry in (result, *result["against"])]
    yield from _grid("Scores", scores, "model coverage mean_width interval_score rmse verdict")
    yield from _grid("Slices", result["slices"], SLICE)
    yield from _grid("Worst misses", result["worst"], "row actual pi_lower pi_upper")


def inspection(result: Result) -> Report:
    yield f"Rows: {result['rows']:,}."
    first = result["preview"][:3]
    columns = [
        column | {"first_values": " | ".join(_cell(row[column["name"]]) for row in first)}
        for column in result["columns"]
    ]
    yield from _grid("Columns", columns, "name type missing ignored first_values", most=None)


def models(result: Result) -> Report:
    if not result["models"]:
        yield "There are no models yet."
    yield from _versions("Models", result["models"])


def versions(result: Result) -> Report:
    return _versions("Versions", result["versions"])


def _versions(title: str, entries: list[Result]) -> Report:
    shown = [entry | {"model": _reference(entry)} for entry in entries]
    return _grid(title, shown, "model aliases method level target created_at", most=None)


def _grid(
    title: str, entries: Sequence[Result] | None, keys: str, most: int | None = MOST_LINES
) -> Report:
    """The entries as a table, without the columns that none of them fills."""
    if not entries:
        return
    filled = [key for key in keys.split() if any(e.get(key) not in (None, []) for e in entries)]
    shown = entries[:most]
    if len(shown) < len(entries):
        title += f" (the first {len(shown)} of {len(entries):,}; --json has all)"
    lines = [[_figure(key, entry.get(key)) for key in filled] for entry in shown]
    numeric = {key for key in filled if any(isinstance(e.get(key), int | float) for e in shown)}
    yield Grid(title, filled, lines, numeric)


def _figure(key: str, value: object) -> str:
    if not isinstance(value, float):
        return _cell(value)
    if key == "level":
        return percent(value)
    return f"{value:.1%}" if key == "coverage" else figure(value)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(value)


def _values(feature: Result) -> str:
    labels = feature.get("categories")
    if labels is None:
        return f"{_cell(feature['min'])} to {_cell(feature['max'])}"
    more = f" and {len(labels) - MOST_LABELS:,} more" if len(labels) > MOST_LABELS else ""
    return _cell(labels[:MOST_LABELS]) + more


def _reference(result: Result) -> str:
    return f"{result['model']}@{result['version']}"
