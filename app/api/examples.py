"""Examples for the OpenAPI document. The requests work as they are, training first."""

from typing import Any

from pydantic import BaseModel

from app.schemas import options, results

_AREAS = [52, 68, 75, 90, 104, 118, 131, 150]
_PRICES = [141, 168, 190, 207, 251, 262, 305, 329]
_KNOWN = [{"area": area, "price": price} for area, price in zip(_AREAS, _PRICES, strict=True)]
_FRESH = {"area": [60, 85, 110, 140], "price": [162, 199, 256, 322]}


def _named(**values: Any) -> dict[str, Any]:
    return {name: {"value": value} for name, value in values.items()}


REQUESTS: dict[type[BaseModel], dict[str, Any]] = {
    options.TrainOptions: _named(
        rows={"model": "example", "target": "price", "method": "ols", "rows": _KNOWN}
    ),
    options.PredictOptions: _named(
        rows={"model": "example", "level": 0.9, "rows": [{"area": 120}]},
        columns={"model": "example", "thresholds": [250], "columns": {"area": [80, 120]}},
    ),
    options.EvaluateOptions: _named(columns={"model": "example", "columns": _FRESH}),
    options.RecalibrateOptions: _named(columns={"model": "example", "columns": _FRESH}),
    options.InspectOptions: _named(rows={"rows": _KNOWN[:2]}),
}
REPLIES: dict[type[BaseModel], dict[str, Any]] = {
    results.Predictions: {},
    results.Card: {},
    results.Evaluation: {},
    results.Inspection: {},
}
