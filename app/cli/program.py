"""The `giveortake` program: its commands, and how it ends."""

import typer

from app.cli import operating

program = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None)
program.command()(operating.serve)
program.command()(operating.key)


def main() -> None:
    program(prog_name="giveortake")
