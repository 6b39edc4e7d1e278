"""The `giveortake` program and its commands."""

from typing import Annotated

from typer import Exit, Option, Typer

from app.cli import models, operating, using
from app.cli.options import taking
from app.schemas import options

program = Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
program.command(cls=taking(options.TrainOptions))(using.train)
program.command(cls=taking(options.PredictOptions))(using.predict)
program.command(cls=taking(options.EvaluateOptions))(using.evaluate)
program.command(cls=taking(options.RecalibrateOptions))(using.recalibrate)
program.command(cls=taking(options.InspectOptions))(using.inspect)
program.add_typer(models.commands, name="models")
program.command()(operating.serve)
program.command()(operating.key)
program.command()(operating.worker)
program.command()(operating.copy)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("giveortake"))
        raise Exit


@program.callback()
def _giveortake(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version and exit.")
    ] = False,
) -> None:
    """A mean, a confidence interval and a prediction interval for each row of a table."""
