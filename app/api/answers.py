"""Each use case, from an order to the bytes of its reply. The same in whatever process runs it."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from app.api import media
from app.api.orders import Order
from app.api.predictions import as_json
from app.api.replies import to_json
from app.errors import Invalid, Notice
from app.registry import Registry, Version
from app.schemas.options import (
    EvaluateOptions,
    InspectOptions,
    PredictOptions,
    ReadOptions,
    RecalibrateOptions,
)
from app.service.evaluate import evaluate
from app.service.inspect import inspect
from app.service.pictures import picture
from app.service.predict import predict
from app.service.recalibrate import recalibrate
from app.tables import write_table


class Summary(NamedTuple):
    """What headers, metrics and the log say of an answer."""

    rows: int
    model: str | None = None
    version: int = 0
    warnings: Iterable[dict[str, Any]] = ()


Answer = tuple[Summary, Iterable[bytes]]


class UseCase(NamedTuple):
    schema: type[ReadOptions]
    offers: tuple[str, ...]  # media types of the reply; the first is the default
    answer: Callable[[Registry, Order[Any], str], Answer]


def summarise(result: dict[str, Any], rows: int) -> Summary:
    return Summary(rows, result["model"], result["version"], result["warnings"])


def _predict(registry: Registry, order: Order[PredictOptions], accept: str) -> Answer:
    return predict_with(registry.load(order.options.model), order, accept)


def predict_with(loaded: Version, order: Order[PredictOptions], accept: str) -> Answer:
    table = order.table()
    found = predict(loaded, table, order.options)
    warnings = list(map(Notice.summary, found.warnings))
    summary = Summary(len(table), found.model, found.version, warnings)
    if accept == media.JSON:
        return summary, as_json(found, warnings, table.layout)
    notes = {"warnings": to_json(warnings).decode()}
    return summary, [write_table(found.as_table(), media.FILES[accept], notes)]


def _evaluate(registry: Registry, order: Order[EvaluateOptions], accept: str) -> Answer:
    options = order.options
    if accept == media.JSON:
        if options.plot or options.feature:
            raise Invalid(
                "invalid_option",
                "'plot' and 'feature' choose a picture. Send the header "
                f"'Accept: {media.PNG}' or 'Accept: {media.SVG}', or drop them.",
                option="plot" if options.plot else "feature",
            )
        result = evaluate(registry, order.table(), options)
        return summarise(result, result["rows"]), [to_json(result)]
    name, version, _ = registry.load(options.model)
    pinned = options.model_copy(update={"model": f"{name}@{version}"})
    table = order.table()
    drawn = picture(registry, table, pinned, "png" if accept == media.PNG else "svg")
    return Summary(len(table), name, version), [drawn]


def _recalibrate(registry: Registry, order: Order[RecalibrateOptions], accept: str) -> Answer:
    table = order.table()
    card = recalibrate(registry, table, order.options)
    return summarise(card, len(table)), [to_json(card)]


def _inspect(registry: Registry, order: Order[InspectOptions], accept: str) -> Answer:
    table = order.table()
    return Summary(len(table)), [to_json(inspect(table, order.options))]


PREDICT = UseCase(PredictOptions, (media.JSON, *media.FILES), _predict)
EVALUATE = UseCase(EvaluateOptions, (media.JSON, media.PNG, media.SVG), _evaluate)
RECALIBRATE = UseCase(RecalibrateOptions, (media.JSON,), _recalibrate)
INSPECT = UseCase(InspectOptions, (media.JSON,), _inspect)
