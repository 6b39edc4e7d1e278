"""The table that a command reads, and the file that it writes."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from typer import BadParameter

Source = bytes | Path
Kind = TypeVar("Kind", bound=str)


def open_source(name: str) -> Source:
    """A file stays on disk. A pipe can be read only once, so it is read now."""
    if name == "-":
        return sys.stdin.buffer.read()
    path = Path(name)
    with path.open("rb") as file:
        return path if path.is_file() else file.read()


def output_format(output: Path, source: Source, formats: Mapping[str, Kind]) -> Kind:
    """The format that the extension names. What would stop the saving is found before the work."""
    if output.suffix.lower() not in formats:
        fault = f"its extension must be one of {', '.join(formats)}."
    elif not output.parent.is_dir():
        fault = "its folder does not exist."
    elif isinstance(source, Path) and output.exists() and output.samefile(source):
        fault = "it is the table being read. Choose another name."
    else:
        return formats[output.suffix.lower()]
    raise BadParameter(fault, param_hint="--output")


def save(output: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one whole."""
    output = output.resolve()
    partial = output.with_name(f".giveortake-{os.getpid()}")
    try:
        with partial.open("xb") as file:
            if output.exists():
                shutil.copymode(output, partial)
            file.write(content)
        partial.replace(output)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(output)) from error
    finally:
        partial.unlink(missing_ok=True)
