"""A models folder as this release writes it, kept so that a change which breaks it fails a test.

Make it anew, only along with a new format: python -m tests.registry.stored_format
"""

import json
import shutil
from pathlib import Path

from app.schemas.options import PredictOptions, TrainOptions
from app.service.predict import predict
from app.service.train import train
from app.settings import Settings
from app.tables import read_table
from tests.registry.support import opened

FOLDER = Path(__file__).with_name("stored")
EXPECTED = FOLDER / "expected.json"
HOUSES = Path(__file__).parents[2] / "examples" / "houses.csv"

MODELS = {
    "auto": {"method": "auto"},
    "ols": {"method": "ols"},
    "ols-log": {"method": "ols", "transform": "log"},
    "bootstrap": {"method": "bootstrap", "resamples": 40},
    "bootstrap-forest": {"method": "bootstrap", "resamples": 20, "learner": "forest"},
    "quantile": {"method": "quantile", "by": "town"},
    "gbm": {"method": "gbm"},
    "external": {"method": "external", "prediction": "area"},
}
# A usual row, a far one, one with a gap and one with a new label.
ROWS = b"area,bedrooms,age,town\n120,3,20,Boone\n900,3,20,Boone\n120,3,,Boone\n120,3,20,Oz\n"


def predictions(registry, name):
    options = PredictOptions(model=f"{name}@live", quantiles=[0.5], thresholds=[250_000])
    columns = predict(
        registry.load(options.model), read_table(ROWS, "csv", options), options
    ).columns
    return {column: values.tolist() for column, values in columns.items()}


def make():
    shutil.rmtree(FOLDER, ignore_errors=True)
    houses = b"".join(HOUSES.read_bytes().splitlines(keepends=True)[:121])
    expected = {}
    with opened(Settings(models_dir=FOLDER)) as registry:
        for name, own in MODELS.items():
            options = TrainOptions(model=name, target="price", level=0.8, **own)
            registry.publish(name, *train(read_table(houses, "csv", options), options))
            registry.set_alias(name, "live", 1)
            expected[name] = predictions(registry, name)
    lines = (f"{json.dumps(name)}: {json.dumps(found)}" for name, found in expected.items())
    EXPECTED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    make()
