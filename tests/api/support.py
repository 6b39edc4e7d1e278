"""Small tables, and checks that the tests of the API share."""

import io
import json

import numpy as np
import polars as pl

FIVE = ["mean", "ci_lower", "ci_upper", "pi_lower", "pi_upper"]
PARQUET = "application/vnd.apache.parquet"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
CSV = {"Content-Type": "text/csv"}
JSON = {"Content-Type": "application/json"}


def homes(count=60, seed=0):
    random = np.random.default_rng(seed)
    area = random.uniform(40, 160, count).round(2)
    town = np.resize(["Ames", "Boone"], count)
    price = 30 + 2 * area + 25 * (town == "Boone") + random.normal(0, 10, count)
    return pl.DataFrame({"area": area, "town": town, "price": price.round(2)})


def as_file(frame, format):
    file = io.BytesIO()
    {
        "csv": lambda: frame.write_csv(file),
        "tsv": lambda: frame.write_csv(file, separator="\t"),
        "json": lambda: frame.write_json(file),
        "ndjson": lambda: frame.write_ndjson(file),
        "parquet": lambda: frame.write_parquet(file),
        "xlsx": lambda: frame.write_excel(file),
    }[format]()
    return file.getvalue()


def training(model, **options):
    """The JSON body of a quick training."""
    body = {"model": model, "target": "price", "method": "ols", "rows": homes().to_dicts()}
    return body | options


def one_row(model, **options):
    return {"model": model, "rows": [{"area": 100, "town": "Ames"}]} | options


def train(client, model, **options):
    reply = client.post("/train", json=training(model, **options))
    assert reply.status_code == 201, reply.text
    return reply.json()


def strict_json(reply):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(reply.content.decode(), parse_constant=refuse)


def problem(reply, status, code=None):
    """The reply's problem, once it has been checked to be one."""
    assert reply.status_code == status, reply.text
    assert reply.headers["Content-Type"] == "application/problem+json"
    found = strict_json(reply)
    assert found["status"] == status
    assert found["title"] and found["detail"] and found["code"]
    assert code in (None, found["code"]), found
    return found


def samples(client, **request):
    """The metrics, by name and labels."""
    from prometheus_client.parser import text_string_to_metric_families

    reply = client.get("/metrics", **request)
    return {
        (sample.name, *(sample.labels[label] for label in sorted(sample.labels))): sample.value
        for family in text_string_to_metric_families(reply.raise_for_status().text)
        for sample in family.samples
    }
