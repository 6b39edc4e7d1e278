"""How the program ends: with a status and at most one message, never a traceback."""

import io
import os
import sys
import traceback

from app.cli import terminal
from app.errors import Problem

FAILED, INTERRUPTED = 1, 130


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from app.cli.program import program  # here, so that an early Ctrl-C is quiet too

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
    from pydantic import ValidationError

    if isinstance(error, Problem):
        return f"{error.detail} [{error.code}]"
    if isinstance(error, ValidationError) and error.title == "Settings":
        fault = error.errors()[0]
        name = f"GIVEORTAKE_{fault['loc'][0]}: ".upper() if fault["loc"] else ""
        return f"{name}{fault['msg'].removeprefix('Value error, ')}"
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"A fault in giveortake: {error!r} at {place.filename}:{place.lineno}. Please report it."
