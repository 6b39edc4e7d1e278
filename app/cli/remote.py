"""The use cases, through a running service."""

import io
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import BaseModel

from app.cli.backend import Predicted, Result
from app.cli.files import Source
from app.cli.terminal import Progress
from app.errors import Invalid, Problem, Unavailable
from app.schemas.options import (
    EvaluateOptions,
    InspectOptions,
    PredictOptions,
    RecalibrateOptions,
    TrainOptions,
)

JSON = "application/json"
PARQUET = "application/vnd.apache.parquet"
PICTURES = {"png": "image/png", "svg": "image/svg+xml"}
TIMEOUT = httpx.Timeout(600, connect=10)
FIRST_PAUSE, LONGEST_PAUSE = 0.02, 1.0


class Remote:
    def __init__(self, url: str, key: str | None) -> None:
        self._url = _service_url(url)
        self._address = self._url.copy_with(userinfo=b"")  # as messages show it
        headers = {b"Authorization": f"Bearer {key.strip()}".encode()} if key else {}
        # Loading the root certificates takes longer than a small request does.
        verify = self._url.scheme == "https"
        self._client = httpx.Client(
            base_url=self._url, headers=headers, timeout=TIMEOUT, verify=verify
        )

    def close(self) -> None:
        self._client.close()

    def submit(self, table: Source, options: TrainOptions) -> Result:
        """Start a training job."""
        job: Result = self._post("train", table, options.model_copy(update={"wait": False})).json()
        return job

    def train(self, table: Source, options: TrainOptions, progress: Progress) -> Result:
        job = self.submit(table, options)["job"]
        path = _path("jobs", job)
        try:
            return self._follow(path, progress)
        except Unavailable as lost:
            raise Unavailable(lost.code, f"{lost.detail} Job {job} may still finish.") from None
        except KeyboardInterrupt:
            with suppress(Problem):
                self._call("DELETE", path, timeout=5)
            raise

    def predict(self, table: Source, options: PredictOptions) -> Predicted:
        import polars

        content = self._post("predict", table, options, PARQUET).content
        frame = polars.read_parquet(content)
        columns = {
            column.name: column.to_numpy() if column.dtype.is_float() else column.to_list()
            for column in frame
        }
        notes = polars.read_parquet_metadata(content)
        return Predicted(columns, json.loads(notes["warnings"]))

    def evaluate(self, table: Source, options: EvaluateOptions) -> Result:
        return dict(self._post("evaluate", table, options).json())

    def picture(self, table: Source, options: EvaluateOptions, format: str) -> bytes:
        return self._post("evaluate", table, options, PICTURES[format]).content

    def recalibrate(self, table: Source, options: RecalibrateOptions) -> Result:
        return dict(self._post("recalibrate", table, options).json())

    def inspect(self, table: Source, options: InspectOptions) -> Result:
        return dict(self._post("inspect", table, options).json())

    def models(self, limit: int, after: str | None) -> Result:
        return self._get("models", limit=limit, after=after)

    def versions(self, name: str, limit: int, after: int | None) -> Result:
        return self._get(_path("models", name, "versions"), limit=limit, after=after)

    def card(self, reference: str) -> Result:
        return self._get(_path("models", reference))

    def set_alias(self, name: str, alias: str, version: int) -> Result:
        path = _path("models", name, "aliases", alias)
        return dict(self._call("PUT", path, JSON, json={"version": version}).json())

    def delete_alias(self, name: str, alias: str) -> None:
        self._call("DELETE", _path("models", name, "aliases", alias))

    def delete(self, reference: str, all: bool) -> None:
        self._call("DELETE", _path("models", reference), params={"all": all})

    def _follow(self, path: str, progress: Progress) -> Result:
        for pause in _pauses():
            job = self._get(path)
            if job["status"] not in ("queued", "running"):
                break
            progress(job["progress"])
            time.sleep(pause)
        if job["status"] == "succeeded":
            return dict(job["result"])
        if job["error"]:
            raise Problem(job["error"]["code"], job["error"]["detail"])
        raise ConnectionAbortedError(f"Job {job['job']} was cancelled on the service.")

    def _get(self, path: str, **query: Any) -> Result:
        given = {name: value for name, value in query.items() if value is not None}
        return dict(self._call("GET", path, JSON, params=given).json())

    def _post(
        self, path: str, table: Source, options: BaseModel, accept: str = JSON
    ) -> httpx.Response:
        given = options.model_dump(exclude_unset=True, exclude_none=True)
        with table.open("rb") if isinstance(table, Path) else io.BytesIO(table) as file:
            return self._call("POST", path, accept, data=given, files={"file": ("table", file)})

    def _call(self, method: str, path: str, accept: str = "", **request: Any) -> httpx.Response:
        try:
            reply = self._client.request(
                method, path, headers={"Accept": accept or "*/*"}, **request
            )
        except httpx.HTTPError as error:
            raise Unavailable(
                "service_unreachable",
                f"No answer from {self._address}: {error}. Is the service running there?",
            ) from None
        media_type = reply.headers.get("Content-Type", "")
        if reply.is_success and media_type.startswith(accept):
            return reply
        if media_type.startswith("application/problem+json") and "code" in reply.json():
            cure = " Here, use --key or GIVEORTAKE_KEY." if reply.status_code == 401 else ""
            raise Problem(reply.json()["code"], reply.json()["detail"] + cure)
        moved = f" to {reply.headers['Location']}" if reply.has_redirect_location else ""
        raise Unavailable(
            "service_unreachable",
            f"{self._address} answered {reply.status_code} {reply.reason_phrase}{moved}, not as "
            "giveortake does. Check the URL with its path prefix, and any gateway in between.",
        )


def _service_url(text: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host:
            return url
    raise Invalid("invalid_option", "Option 'url' must look like http://localhost:8000.")


def _path(*parts: str) -> str:
    return "/".join(quote(part, safe="@") for part in parts)


def _pauses() -> Iterator[float]:
    pause = FIRST_PAUSE
    while True:
        yield pause
        pause = min(1.2 * pause, LONGEST_PAUSE)
