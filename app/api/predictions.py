"""A prediction as JSON. It comes in pieces, so that a large reply is never in memory whole."""

from collections.abc import Iterator
from typing import Any

import orjson

from app.api.replies import to_json
from app.service.predict import Prediction

ROWS_IN_A_PIECE = 2048


def as_json(found: Prediction, warnings: list[dict[str, Any]], layout: str) -> Iterator[bytes]:
    model, version, method, level, ids, names, numbers, _ = found
    head = {"model": model, "version": version, "method": method, "level": level}
    yield orjson.dumps(head)[:-1]
    if layout == "columns":
        for place, (name, column) in enumerate(found.columns.items()):
            yield (b"," if place else b',"predictions":{') + to_json({name: column})[1:-1]
        yield b'},"warnings":%b}' % orjson.dumps(warnings)
        return
    yield b',"predictions":['
    for start in range(0, numbers.shape[1], ROWS_IN_A_PIECE):
        piece = slice(start, start + ROWS_IN_A_PIECE)
        rows = [dict(zip(names, row)) for row in numbers.T[piece].tolist()]  # noqa: B905  slower
        for name, cells in ids.items():
            rows = [{name: cell} | row for cell, row in zip(cells[piece], rows, strict=True)]
        yield (b"," if start else b"") + orjson.dumps(rows)[1:-1]
    yield b'],"warnings":%b}' % orjson.dumps(warnings)
