"""Plain FastAPI: a pydantic model per row, then pandas. It serves the working folder's models."""

from pathlib import Path

import joblib
import pandas as pd
from fastapi import FastAPI
from pydantic import create_model

from benchmarks.speed.peers.models import Mapie, Ols

app = FastAPI()


@app.get("/ready")
def ready() -> bool:
    return True


def add_route(name: str, model: Ols | Mapie) -> None:
    numbers = dict.fromkeys(model.encode.medians.index, (float | None, ...))
    row = create_model("Row", **numbers, **dict.fromkeys(model.encode.labels, (str, ...)))
    body = create_model("Body", rows=(list[row], ...))

    @app.post(f"/predict/{name}")
    def predict(request: body) -> dict:
        table = pd.DataFrame([row.model_dump() for row in request.rows])
        return {"predictions": model.predict(table).to_dict("records")}


for file in Path().glob("*/model.joblib"):
    add_route(file.parent.name, joblib.load(file))
