"""Examples for the OpenAPI document. The requests work as they are, training first."""

from typing import Any

from pydantic import BaseModel

from app.schemas import options, results

_AREAS = [52, 68, 75, 90, 104, 118, 131, 150]
_PRICES = [141, 168, 190, 207, 251, 262, 305, 329]
_KNOWN = [{"area": area, "price": price} for area, price in zip(_AREAS, _PRICES, strict=True)]
_FRESH_AREAS = range(61, 141, 2)  # calibrating at 0.95 takes 39 rows
_FRESH = {"area": [*_FRESH_AREAS], "price": [32 + 2 * area + area % 23 for area in _FRESH_AREAS]}


def _named(**values: Any) -> dict[str, Any]:
    return {name: {"value": value} for name, value in values.items()}


REQUESTS: dict[type[BaseModel], dict[str, Any]] = {
    options.TrainOptions: _named(
        rows={"model": "example", "target": "price", "method": "ols", "rows": _KNOWN}
    ),
    options.PredictOptions: _named(
        rows={"model": "example", "level": 0.9, "rows": [{"area": 120}]},
        columns={"model": "example", "level": 0.9, "columns": {"area": [120]}},
    ),
    options.EvaluateOptions: _named(columns={"model": "example", "columns": _FRESH}),
    options.RecalibrateOptions: _named(columns={"model": "example", "columns": _FRESH}),
    options.InspectOptions: _named(rows={"rows": _KNOWN[:2]}),
}

_NAMES = ("mean", "ci_lower", "ci_upper", "pi_lower", "pi_upper")
_REPLY = {"model": "example", "version": 1, "method": "ols", "level": 0.9, "warnings": []}
_ROW = dict(zip(_NAMES, (273.99, 267.72, 280.26, 258.1, 289.88), strict=True))

REPLIES: dict[type[BaseModel], dict[str, Any]] = {
    results.Predictions: _named(
        rows=_REPLY | {"predictions": [_ROW]},
        columns=_REPLY | {"predictions": {name: [value] for name, value in _ROW.items()}},
    ),
}
