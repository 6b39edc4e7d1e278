"""The three ways of sending a table all become options and a table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from app.api import media
from app.api.forms import read_form
from app.api.keys import check_model
from app.errors import Invalid, TooLarge
from app.jobs import Upload
from app.schemas.options import PredictOptions, ReadOptions
from app.schemas.parsing import parse_options
from app.tables import Table, parse_json, read_table, table_from_json

Options = TypeVar("Options", bound=ReadOptions)

MAX_KEYS = 1000
_PACKED = (b"PAR1", b"PK\x03\x04")  # how Parquet and xlsx begin
_SHAPE = '{"rows": [{"area": 120}]} or {"columns": {"area": [120]}}'


class Call(NamedTuple):
    """A request as it arrived, fit to be sent to another process."""

    body: bytes | Path
    media: str
    parameters: dict[bytes, bytes]  # of the content type
    query: bytes
    models: frozenset[str] | None  # all that the caller may use


class Order(NamedTuple, Generic[Options]):
    options: Options
    upload: Upload
    parsed: Table | None  # a JSON body has been parsed already, for its options

    def table(self) -> Table:
        if self.parsed is not None:
            return self.parsed
        assert self.upload.format != "request"
        return read_table(self.upload.content, self.upload.format, self.options)

    def most_rows(self) -> int | None:
        """A bound that is cheap to find; None where the size of the file says nothing."""
        if self.parsed is not None:
            return len(self.parsed)
        content = self.upload.content
        is_packed = self.upload.format in ("parquet", "xlsx")
        if isinstance(content, Path) or is_packed or content.startswith(_PACKED):
            return None
        return 1 + max(content.count(mark) for mark in (b"\n", b"\r", b"{"))


def read_order(schema: type[Options], call: Call) -> Order[Options]:
    pairs = query_pairs(call.query)
    if call.media == media.JSON:
        order = _from_json(schema, call.body, pairs)
    elif call.media == media.FORM:
        parts, content = read_form(call.body, call.parameters.get(b"boundary", b""))
        order = Order(parse_options(schema, pairs=pairs + parts), Upload(content, None), None)
    else:
        options = parse_options(schema, pairs=pairs + _charset(call, pairs))
        order = Order(options, Upload(call.body, media.FILES[call.media]), None)
    if isinstance(order.options, PredictOptions):
        check_model(call.models, order.options.model)
    return order


def query_pairs(query: bytes) -> list[tuple[str, str]]:
    return parse_qsl(query.decode(errors="replace"), keep_blank_values=True) if query else []


def json_object(body: bytes | Path, shape: str) -> dict[str, Any]:
    keys = parse_json(body.read_bytes() if isinstance(body, Path) else body)
    if not isinstance(keys, dict):
        raise Invalid("not_an_object", f"The body must be a JSON object, such as {shape}.")
    if len(keys) > MAX_KEYS:
        raise TooLarge("too_many_options", f"The body has over {MAX_KEYS:,} keys. Send {shape}.")
    return keys


def _from_json(
    schema: type[Options], body: bytes | Path, pairs: Iterable[tuple[str, str]]
) -> Order[Options]:
    keys = json_object(body, _SHAPE)
    rows, columns = keys.pop("rows", None), keys.pop("columns", None)
    options = parse_options(schema, keys, pairs)
    return Order(options, Upload(body, "request"), table_from_json(options, rows, columns))


def _charset(call: Call, pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A declared charset stands in for `encoding`. Clients declare these ones without looking."""
    charset = call.parameters.get(b"charset", b"").decode("latin-1").lower()
    is_habit = charset in ("", "utf-8", "utf8", "us-ascii", "iso-8859-1")
    return [] if is_habit or "encoding" in dict(pairs) else [("encoding", charset)]
