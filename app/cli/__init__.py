"""The command line. Numeric libraries are imported inside the commands, so help answers at once."""

from app.cli.ending import main

__all__ = ["main"]
