"""The use cases without HTTP, on a throwaway registry, for simulations that fit many models."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from app.registry import open_registry
from app.schemas.options import (
    EvaluateOptions,
    PredictOptions,
    ReadOptions,
    RecalibrateOptions,
    TrainOptions,
)
from app.service.evaluate import evaluate
from app.service.predict import predict
from app.service.recalibrate import recalibrate
from app.service.train import train
from app.settings import Settings
from app.tables import table_from_json


class Local:
    """Tables are dicts of columns. Every call is about the newest model; the level is 0.9."""

    def __init__(self, registry):
        self.registry = registry

    def train(self, columns, **options):
        options = TrainOptions(**{"model": "m", "target": "y", "level": 0.9} | options)
        with threadpool_limits(1):
            return self.registry.publish("m", *train(_table(columns), options))

    def predict(self, columns, **options):
        asked = PredictOptions(model="m", **options)
        return predict(self.registry.load("m"), _table(columns), asked).columns

    def evaluate(self, columns, **options):
        return evaluate(self.registry, _table(columns), EvaluateOptions(model="m", **options))

    def recalibrate(self, columns, **options):
        return recalibrate(self.registry, _table(columns), RecalibrateOptions(model="m", **options))


@contextmanager
def local_service():
    with tempfile.TemporaryDirectory() as folder:
        registry = open_registry(Settings(models_dir=Path(folder)))
        try:
            yield Local(registry)
        finally:
            registry.close()


def as_lists(columns):
    """Columns as JSON holds them: NaN becomes null."""
    return {
        name: [None if cell != cell else cell for cell in np.asarray(cells).tolist()]
        for name, cells in columns.items()
    }


def _table(columns):
    return table_from_json(ReadOptions(), columns=as_lists(columns))
