"""The three ways of sending a table all become options and a table."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import parse_qsl

from app.api import media
from app.api.forms import read_form
from app.api.keys import check_model
from app.api.replies import to_json
from app.errors import Invalid, TooLarge
from app.jobs import Upload
from app.schemas.options import PredictOptions, ReadOptions, TrainOptions
from app.schemas.parsing import parse_options
from app.tables import Table, parse_json, read_table, table_from_json
from app.tables.formats.parquet_size import unpacked

Options = TypeVar("Options", bound=ReadOptions)

MAX_KEYS = 1000
SMALL_PARQUET = 64 * 1024  # bytes; Python takes long to walk the pages of a larger file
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

    def extent(self) -> tuple[int, int] | None:
        """Bounds on the table's rows and bytes; None where they are not cheap to find."""
        content = self.upload.content
        if isinstance(content, Path):
            return None
        if self.parsed is not None:
            return len(self.parsed), len(content)
        if self.upload.format in ("parquet", "xlsx") or content.startswith(_PACKED):
            return _parquet_extent(content)
        return 1 + max(map(content.count, (b"\n", b"\r", b"{"))), len(content)


def read_order(schema: type[Options], call: Call) -> Order[Options]:
    query = call.query.decode(errors="replace")
    pairs = parse_qsl(query, keep_blank_values=True) if query else []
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


def read_training(call: Call, is_keyed: bool) -> tuple[TrainOptions, Upload]:
    """A repeat under an idempotency key may write its JSON differently."""
    options, upload, parsed = read_order(TrainOptions, call)
    if is_keyed and parsed is not None:
        upload = replace(upload, fingerprint=_fingerprint(parsed))
    return options, upload


def _fingerprint(table: Table) -> str:
    digest = hashlib.sha256()
    for name in sorted(table.names):
        with suppress(Invalid):  # it holds lists or objects, which no fit reads
            digest.update(to_json([name, table.cells(name)]))
    return digest.hexdigest()


def _parquet_extent(content: bytes) -> tuple[int, int] | None:
    if len(content) <= SMALL_PARQUET and content.startswith(b"PAR1"):
        with suppress(ValueError):  # reading it will say what is wrong
            return unpacked(content)
    return None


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
