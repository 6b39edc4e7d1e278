"""Predict: a mean, its confidence interval and a prediction interval for each row."""

from typing import Any, NamedTuple

from app.errors import Notice, TooLarge
from app.fitted.questions import ask
from app.registry import Version
from app.schemas.options import PredictOptions
from app.service.cautions import cautions
from app.stats.arrays import Floats
from app.tables import Table

MAX_REPLY_NUMBERS = 50_000_000


class Prediction(NamedTuple):
    model: str
    version: int
    method: str
    level: float
    ids: dict[str, list[Any]]  # the model's `id` column, if the table has it
    names: list[str]
    numbers: Floats  # (names, rows)
    warnings: list[Notice]

    @property
    def columns(self) -> dict[str, Any]:
        return self.ids | dict(zip(self.names, self.numbers, strict=True))

    def as_table(self) -> dict[str, Any]:
        """The columns, and each row's warning codes."""
        rows_of: dict[str, set[int]] = {}
        for notice in self.warnings:
            rows_of.setdefault(notice.code, set()).update(notice.rows)
        codes = [""] * self.numbers.shape[1]
        for code, rows in rows_of.items():
            for row in rows:
                codes[row] = f"{codes[row]};{code}" if codes[row] else code
        return self.columns | {"warnings": codes}


def predict(loaded: Version, table: Table, options: PredictOptions) -> Prediction:
    name, version, model = loaded
    question = ask(
        options.level or model.level,
        tuple(options.levels or ()),
        tuple(options.quantiles or ()),
        tuple(options.thresholds or ()),
    )
    if len(table) * len(question.names) > MAX_REPLY_NUMBERS:
        raise TooLarge(
            "reply_too_large",
            f"The reply would hold more than {MAX_REPLY_NUMBERS:,} numbers. "
            "Send fewer rows at a time, or ask for fewer levels, quantiles and thresholds.",
        )
    rows = model.read(table)
    ids = {model.id: table.cells(found)} if model.id and (found := table.find(model.id)) else {}
    numbers, warnings = model.answer(rows, question), cautions(model, rows, question)
    return Prediction(
        name, version, model.method, question.level, ids, question.names, numbers, warnings
    )
