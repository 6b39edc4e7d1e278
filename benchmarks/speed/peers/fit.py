"""Fit both models to each CSV file in a folder, and lay them out as MLServer wants them."""

import json
import sys
from pathlib import Path

import joblib
import pandas as pd

from benchmarks.speed.peers.models import Mapie, Ols

for file in Path(sys.argv[1]).glob("*.csv"):
    table = pd.read_csv(file)
    target = table.pop("target")
    for kind in (Ols, Mapie):
        home = file.with_name(f"{file.stem}-{kind.__name__.lower()}")
        home.mkdir()
        joblib.dump(kind(table, target), home / "model.joblib")
        settings = {
            "name": home.name,
            "implementation": "benchmarks.speed.peers.runtime.Runtime",
            "parameters": {"uri": str(home / "model.joblib")},
        }
        (home / "model-settings.json").write_text(json.dumps(settings))
