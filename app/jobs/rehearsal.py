"""Fits of a made-up table, which load or compile what a user's first fit would wait for."""

from collections.abc import Callable
from functools import partial

from app.schemas.options import TrainOptions
from app.service.train import train
from app.tables import read_table

_LONG = 20_000  # rows: enough for the reader of large files
_SHORT = 60


def rehearsals() -> list[Callable[[], None]]:
    """Between them, these two call every kernel of fitting."""
    return [partial(_rehearse, "auto", _SHORT), partial(_rehearse, "ols", _LONG)]


def _rehearse(method: str, rows: int) -> None:
    lines = (f"{k % 97 / 7:.4f},kind {k % 5},{k % 89 / 3:.4f}\n" for k in range(rows))
    content = ("x,label,y\n" + "".join(lines)).encode()
    options = TrainOptions(model="rehearsal", target="y", method=method, level=0.9)
    train(read_table(content, "csv", options), options)
