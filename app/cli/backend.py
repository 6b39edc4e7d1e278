"""Where the work is done: in this process, on the registry that the settings name, or at a URL."""

import atexit
import gc
import os
from contextlib import closing
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Option

if TYPE_CHECKING:
    from app.cli.local import Local
    from app.cli.remote import Remote

Url = Annotated[
    str | None,
    Option(envvar="GIVEORTAKE_URL", help="A service to use instead of the local models folder."),
]
Key = Annotated[str | None, Option(envvar="GIVEORTAKE_KEY", help="The key for that service.")]

Result = dict[str, Any]


class Predicted(NamedTuple):
    columns: dict[str, Any]
    warnings: list[Result]


def connect(url: str | None, key: str | None) -> "closing[Local] | closing[Remote]":
    # Garbage collection while libraries load, and at exit, would take a third of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if url is None:
        from app.settings import ONE_NATIVE_THREAD

        os.environ.update(ONE_NATIVE_THREAD)  # NumPy reads it as it loads
        from app.cli.local import Local

        return closing(Local())
    from app.cli.remote import Remote

    return closing(Remote(url, key))
