"""The use cases, in this process. Each command imports only what it needs."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from app.cli.backend import Predicted, Result
from app.cli.files import Source
from app.cli.terminal import Progress
from app.errors import Invalid
from app.schemas.options import (
    EvaluateOptions,
    InspectOptions,
    PredictOptions,
    RecalibrateOptions,
    TrainOptions,
)
from app.settings import Settings
from app.tables import read_table

if TYPE_CHECKING:
    from app.registry import Registry


class Local:
    @cached_property
    def _registry(self) -> "Registry":
        from app.registry import open_registry

        return open_registry(Settings())

    def close(self) -> None:
        if "_registry" in vars(self):
            self._registry.close()

    def submit(self, table: Source, options: TrainOptions) -> Result:
        detail = "Only a service can go on training after the command ends. Add --url."
        raise Invalid("invalid_option", detail, option="wait")

    def train(self, table: Source, options: TrainOptions, progress: Progress) -> Result:
        from app.jobs import fit_threads
        from app.service.train import train

        registry = self._registry  # a bad setting should show before a long fit, not after
        draft = train(read_table(table, None, options), options, progress, fit_threads())
        return registry.publish(options.model, draft.card, draft.state)

    def predict(self, table: Source, options: PredictOptions) -> Predicted:
        from app.service.predict import predict

        loaded = self._registry.load(options.model)
        result = predict(loaded, read_table(table, None, options), options)
        return Predicted(result.as_table(), [notice.summary() for notice in result.warnings])

    def evaluate(self, table: Source, options: EvaluateOptions) -> Result:
        from app.service.evaluate import evaluate

        return evaluate(self._registry, read_table(table, None, options), options)

    def picture(
        self, table: Source, options: EvaluateOptions, format: Literal["png", "svg"]
    ) -> bytes:
        from app.service.pictures import picture

        return picture(self._registry, read_table(table, None, options), options, format)

    def recalibrate(self, table: Source, options: RecalibrateOptions) -> Result:
        from app.service.recalibrate import recalibrate

        return recalibrate(self._registry, read_table(table, None, options), options)

    def inspect(self, table: Source, options: InspectOptions) -> Result:
        from app.service.inspect import inspect

        return inspect(read_table(table, None, options), options)

    def models(self, limit: int, after: str | None) -> Result:
        return self._registry.models(limit, after)

    def versions(self, name: str, limit: int, after: int | None) -> Result:
        return self._registry.versions(name, limit, after)

    def card(self, reference: str) -> Result:
        return self._registry.card(reference)

    def set_alias(self, name: str, alias: str, version: int) -> Result:
        return self._registry.set_alias(name, alias, version)

    def delete_alias(self, name: str, alias: str) -> None:
        self._registry.delete_alias(name, alias)

    def delete(self, reference: str, all: bool) -> None:
        self._registry.delete(reference, all)
