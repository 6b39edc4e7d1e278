"""The `giveortake` program: its commands, and how it ends."""

import io
import os
import sys
from typing import Annotated

from pydantic import ValidationError
from typer import Exit, Option, Typer

from app.cli import models, operating, terminal, using
from app.cli.options import taking
from app.errors import Problem
from app.schemas import options

FAILED, INTERRUPTED = 1, 130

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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            program(prog_name="giveortake")
        finally:
            _flush()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if not isinstance(error, BrokenPipeError):
            terminal.say(f"Error: {_explain(error)}")
        sys.exit(FAILED)


def _flush() -> None:
    """Meet a closed pipe or a full disk here, and not again when Python flushes at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _explain(error: Exception) -> str:
    if isinstance(error, Problem):
        return f"{error.detail} [{error.code}]"
    if isinstance(error, ValidationError) and error.title == "Settings":
        fault = error.errors()[0]
        name = f"GIVEORTAKE_{fault['loc'][0]}: ".upper() if fault["loc"] else ""
        return f"{name}{fault['msg'].removeprefix('Value error, ')}"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    return f"unexpected {type(error).__name__}: {error}"
