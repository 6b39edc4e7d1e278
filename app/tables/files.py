"""A file becomes a table. Each library is imported when a file first needs it."""

import codecs
import re
from contextlib import suppress
from pathlib import Path

from app.errors import Invalid, Unsupported
from app.schemas.options import ReadOptions
from app.tables.formats import Format
from app.tables.formats.delimited import read_delimited
from app.tables.formats.json import read_json, read_json_lines
from app.tables.table import Table
from app.tables.text import quoted

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_NOT_FOR_FILES = ("idna", "punycode")  # codecs whose time grows with the square of the length
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook. Save it as unencrypted xlsx",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"%PDF-": "a PDF. Send the table as CSV or xlsx",
}
_JSON_ARRAY = re.compile(rb"\s*\[\s*[{\[\]]")
_JSON_OBJECT = re.compile(rb'\s*\{\s*"(rows|columns)"\s*:\s*[\[{]')
_JSON_LINES = re.compile(rb'\s*\{\s*["}]')


def read_table(content: bytes | Path, format: Format | None, options: ReadOptions) -> Table:
    """What the content plainly is counts for more than the `format` that it is sent as."""
    data = content.read_bytes() if isinstance(content, Path) else content
    if format == "parquet" or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        from app.tables.formats.parquet import read_parquet

        return read_parquet(data, options)
    for start, cure in _OTHER_FILES.items():
        if data.startswith(start):
            raise Unsupported("unsupported_file", f"The file is {cure}.")
    if format == "xlsx" or data.startswith(b"PK\x03\x04"):
        from app.tables.formats.workbook import read_workbook

        return read_workbook(data, options)
    if options.encoding or not data.isascii() or b"\0" in data:  # else there is nothing to convert
        data = _as_utf8(data, options.encoding)
    if format == "json" or _JSON_ARRAY.match(data) or _JSON_OBJECT.match(data):
        return read_json(data, options)
    if format == "ndjson" or _JSON_LINES.match(data):
        return read_json_lines(data, options)
    return read_delimited(data, "\t" if format == "tsv" else None, options)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    import chardet

    name = (
        encoding
        or chardet.detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    )
    with suppress(LookupError, ValueError):
        if name and codecs.lookup(name).name not in _NOT_FOR_FILES:
            return data.decode(name).encode().removeprefix(codecs.BOM_UTF8)
    tried = quoted(encoding) if encoding else "UTF-8, UTF-16 or Windows-1252"
    raise Invalid(
        "unknown_encoding",
        f"The file is not text in {tried}. Save it as UTF-8, or set the option encoding "
        "to a name such as cp1251 or shift_jis.",
        option="encoding",
    )
