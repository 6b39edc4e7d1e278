"""A model file: a joblib dump of plain data, with a format number."""

import io
from typing import Any

import joblib
import numpy as np

from app.errors import Unavailable

# Raise it when an older release could not serve a new state, and add a migration: the
# catalog's revision is what makes that release refuse the whole folder.
FORMAT = 1

_SCALARS = (str, int, float, bool, type(None))


def encode(state: dict[str, Any]) -> bytes:
    _check_plain(state)
    file = io.BytesIO()
    joblib.dump({"format": FORMAT, "state": state}, file, protocol=5)
    return file.getvalue()


def decode(content: bytes) -> dict[str, Any]:
    """This unpickles: give it only content whose checksum the catalog vouches for."""
    stored = joblib.load(io.BytesIO(content))
    if stored["format"] > FORMAT:
        raise Unavailable(
            "newer_format",
            f"The model has format {stored['format']}, newer than this release's {FORMAT}. "
            "Upgrade giveortake.",
        )
    state: dict[str, Any] = stored["state"]
    return state


def _check_plain(value: Any) -> None:
    """An instance of any other class would tie the file to the version of its library."""
    if type(value) is dict:
        _check_plain([*value, *value.values()])
    elif type(value) in (list, tuple):
        for item in value:
            _check_plain(item)
    elif type(value) not in _SCALARS and not _is_plain_array(value):
        raise TypeError(f"A model's state holds only plain data, not {type(value)}.")


def _is_plain_array(value: Any) -> bool:
    return (type(value) is np.ndarray or isinstance(value, np.generic)) and value.dtype != object
