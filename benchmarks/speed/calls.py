"""A table as a request, in each interface."""

import io
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import orjson
import polars as pl

from benchmarks.harness import JSON, Load, wrk


class Body(NamedTuple):
    content: bytes
    media_type: str = JSON


def as_rows(table: pl.DataFrame) -> Body:
    return Body(b'{"rows":%s}' % table.write_json().encode())


def as_columns(table: pl.DataFrame) -> Body:
    return Body(orjson.dumps({"columns": table.to_dict(as_series=False)}))


def as_csv(table: pl.DataFrame) -> Body:
    return Body(table.write_csv().encode(), "text/csv")


def as_parquet(table: pl.DataFrame) -> Body:
    table.write_parquet(file := io.BytesIO())
    return Body(file.getvalue(), "application/vnd.apache.parquet")


def as_tensors(table: pl.DataFrame) -> Body:
    """The Open Inference Protocol, which MLServer speaks."""
    number = {"datatype": "FP64"}
    text = {"datatype": "BYTES", "parameters": {"content_type": "str"}}
    inputs = [
        {"name": column.name, "shape": [len(column), 1], "data": column.to_list()}
        | (number if column.dtype.is_numeric() else text)
        for column in table
    ]
    return Body(orjson.dumps({"inputs": inputs}))


INTERFACES: dict[str, Callable[[pl.DataFrame], Body]] = {
    "JSON rows": as_rows,
    "JSON columns": as_columns,
    "CSV": as_csv,
    "Parquet": as_parquet,
}


class Call(NamedTuple):
    url: str
    body: Body
    accept: str = JSON

    @property
    def headers(self) -> dict[str, str]:
        return {"Content-Type": self.body.media_type, "Accept": self.accept}

    def send(self) -> bytes:
        """Through the standard library's client, which adds the least time of its own."""
        address = urlsplit(self.url)
        with closing(HTTPConnection(address.netloc, timeout=600)) as connection:
            path = self.url.partition(address.netloc)[2]
            connection.request("POST", path, self.body.content, self.headers)
            reply = connection.getresponse()
            content = reply.read()
        if reply.status >= 300:
            raise RuntimeError(f"{self.url} answered {reply.status}: {content[:500]!r}")
        return content

    def load(self, connections: int, seconds: int) -> Load:
        self.send()  # loads the model
        return wrk(
            self.url, *self.body, accept=self.accept, connections=connections, seconds=seconds
        )


def call(url: str, operation: str, body: Body, **options: str) -> Call:
    """A request to giveortake. Predictions come back in the format that was sent."""
    if body.media_type == JSON:  # the options join the table's object
        content = b"%b,%b" % (orjson.dumps(options)[:-1], memoryview(body.content)[1:])
        return Call(f"{url}/{operation}", Body(content))
    accept = body.media_type if operation == "predict" else JSON
    return Call(f"{url}/{operation}?{urlencode(options)}", body, accept)
