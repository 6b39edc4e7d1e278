"""The OpenAPI document: what FastAPI finds by itself, and the bodies and errors that it cannot."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, Field

from app.api import access, examples, media
from app.api.answers import UseCase
from app.api.problems import PROBLEM, STATUS
from app.schemas import results
from app.schemas.options import ReadOptions, TrainOptions

MAX_IDEMPOTENCY_KEY = 255

_FILE = {"type": "string", "format": "binary"}
_CELL = {"type": ["number", "string", "boolean", "null"]}
_TABLE = {
    "rows": {
        "type": "array",
        "items": {"type": "object", "additionalProperties": _CELL},
        "description": "The table, as an object per row.",
    },
    "columns": {
        "type": "object",
        "additionalProperties": {"type": "array", "items": _CELL},
        "description": "The table, as an array per column.",
    },
}
_FORM = {
    "type": "object",
    "properties": {"file": _FILE | {"description": "CSV, TSV, JSON (Lines), Parquet or xlsx."}},
    "required": ["file"],
    "description": "Options can be further parts, named as in the query.",
}
_VERSION = {"Model-Version": {"description": "The version used.", "schema": {"type": "integer"}}}
_LOCATION = {"Location": {"description": "Where to fetch it.", "schema": {"type": "string"}}}


class Problem(BaseModel):
    """An error (RFC 9457). Further keys, such as `rows_needed`, depend on the code."""

    model_config = ConfigDict(extra="allow")

    title: str
    status: int
    code: str = Field(description="Stable, for programs to act on.")
    detail: str = Field(description="The cause and the cure.")
    option: str | None = None
    column: str | None = None
    row: int | None = Field(None, description="Counts data rows from 0.")


class Accepted(BaseModel):
    job: str


def for_use_case(case: UseCase, status: int, result: type[BaseModel]) -> dict[str, Any]:
    """A route's arguments."""
    return _for_table(case.schema, status, result, case.offers)


def for_training() -> dict[str, Any]:
    arguments = _for_table(TrainOptions, 201, results.Card, (media.JSON,))
    arguments["responses"][202] = {
        "model": Accepted,
        "description": "With `wait=false`: a job to poll.",
        "headers": _LOCATION,
    }
    arguments["openapi_extra"]["parameters"].append(
        {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "A repeat with the same key gets the first request's outcome.",
            "schema": {"type": "string", "maxLength": MAX_IDEMPOTENCY_KEY},
        }
    )
    return arguments


def json_body(schema: type[BaseModel]) -> dict[str, Any]:
    content = {media.JSON: {"schema": schema.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


def _for_table(
    schema: type[ReadOptions], status: int, result: type[BaseModel], offers: tuple[str, ...]
) -> dict[str, Any]:
    options = schema.model_json_schema()
    replies: dict[str, Any] = {offer: {"schema": _FILE} for offer in offers}
    replies[media.JSON] = {"examples": examples.REPLIES.get(result)}
    headers = (_VERSION if "model" in schema.model_fields else {}) | (
        _LOCATION if status == 201 else {}
    )
    return {
        "status_code": status,
        "response_model": result,
        "responses": {status: {"content": replies, "headers": headers}},
        "openapi_extra": {
            "parameters": _query(options),
            "requestBody": {"required": True, "content": _bodies(options, schema)},
        },
    }


def _query(options: dict[str, Any]) -> list[dict[str, Any]]:
    """No option is required here, since the body can carry it. Reading options come last."""
    required = options.get("required", [])
    return [
        {
            "name": name,
            "in": "query",
            "description": field["description"]
            + (" Required, here or in the body." if name in required else ""),
            # A default here would be sent by generated clients, and clash with the body's value.
            "schema": {
                key: value
                for key, value in field.get("anyOf", [field])[0].items()
                if key not in ("default", "description", "title")
            },
        }
        for name, field in sorted(
            options["properties"].items(), key=lambda item: item[0] in ReadOptions.model_fields
        )
    ]


def _bodies(options: dict[str, Any], schema: type[ReadOptions]) -> dict[str, Any]:
    request = {
        "title": schema.__name__.replace("Options", "Request"),
        "description": "Either `rows` or `columns`, and any options that the query does not give.",
        "type": "object",
        "properties": options["properties"] | _TABLE,
        "additionalProperties": False,
    }
    return {
        media.JSON: {"schema": request, "examples": examples.REQUESTS[schema]},
        media.FORM: {"schema": _FORM},
        **{kind: {"schema": _FILE} for kind in media.FILES},
    }


@cache
def document(app: FastAPI, needs_keys: bool) -> dict[str, Any]:
    found = app.openapi()
    components = found["components"]
    for name in ("HTTPValidationError", "ValidationError"):  # FastAPI's, which are never sent
        components["schemas"].pop(name, None)
    components["schemas"]["Problem"] = Problem.model_json_schema()
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    if needs_keys:
        found["security"] = [{"key": []}]
    for path, operations in found["paths"].items():
        for method, operation in operations.items():
            if access.is_open(path):
                operation["security"] = []
            operation["responses"] |= _errors(path, method, operation)
    return found


def _errors(path: str, method: str, operation: dict[str, Any]) -> dict[str, Any]:
    statuses = {403} if access.is_open(path) else {401, 403, 503}
    if "parameters" in operation:
        statuses |= {400, 404, 422}
    if "requestBody" in operation:
        statuses |= {413, 415, 429}
    if method == "delete" or path == "/train":
        statuses.add(409)
    content = {PROBLEM: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {
        str(status): {"description": kind.__doc__, "content": content}
        for kind, status in STATUS.items()
        if status in statuses
    }
