"""A multipart form: the part `file` is the table, and the other parts are options."""

from collections.abc import Iterable
from pathlib import Path

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from app.api.bodies import append, pieces_of
from app.errors import Invalid, TooLarge, Unreadable
from app.settings import MB

TABLE_PART = "file"
MAX_PARTS = 10_000
MAX_OPTION_BYTES = 4 * MB
_CURE = "Send the table as the part 'file' (curl: -F file=@table.csv)."


def read_form(body: bytes | Path, boundary: bytes) -> tuple[list[tuple[str, str]], bytes | Path]:
    """The options and the table. The table of a body on disk is written beside it."""
    form = _Form(body.with_name("table") if isinstance(body, Path) else None)
    try:
        form.parse(pieces_of(body.open("rb")) if isinstance(body, Path) else [body], boundary)
    except (FormParserError, UnicodeDecodeError):
        raise _malformed() from None
    if not form.has_table:
        raise Invalid("invalid_table", f"The form has no part named '{TABLE_PART}'. {_CURE}")
    return form.options, form.file or b"".join(form.pieces)


class _Form:
    def __init__(self, file: Path | None) -> None:
        self.file = file
        self.pieces: list[bytes] = []  # of the table
        self.options: list[tuple[str, str]] = []
        self.has_table = self._has_ended = False
        self._header, self._value = bytearray(), bytearray()
        self._name: str | None = None
        self._option_bytes = 0

    def parse(self, chunks: Iterable[bytes], boundary: bytes) -> None:
        if not boundary:
            raise _malformed()
        parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._header.extend(data[start:end]),
                "on_header_value": lambda data, start, end: self._value.extend(data[start:end]),
                "on_header_end": self._end_header,
                "on_part_data": self._add_data,
                "on_part_end": self._end_part,
                "on_end": self._end,
            },
        )
        for chunk in chunks:
            parser.write(chunk)
            if self.file:
                append(self.file, self.pieces)
                self.pieces.clear()
        if not self._has_ended:  # else a form cut short would pass as a shorter table
            raise _malformed()

    def _end_header(self) -> None:
        if self._header.lower() == b"content-disposition":
            parameters = parse_options_header(bytes(self._value))[1]
            self._name = parameters[b"name"].decode() if b"name" in parameters else None
            if b"filename" in parameters and self._name not in (TABLE_PART, None):
                detail = f"The form has a file in the part {self._name!r:.100}. {_CURE}"
                raise Invalid("invalid_table", detail)
        self._header.clear()
        self._value.clear()

    def _add_data(self, data: bytes, start: int, end: int) -> None:
        if self._name == TABLE_PART:
            self.pieces.append(data[start:end])
            return
        self._option_bytes += end - start
        if self._option_bytes > MAX_OPTION_BYTES:
            raise _too_many_options()
        self._value.extend(data[start:end])

    def _end_part(self) -> None:
        if self._name is None:
            raise _malformed()
        if self._name != TABLE_PART:
            self.options.append((self._name, self._value.decode()))
        elif self.has_table:
            raise Invalid("invalid_table", "The form has two parts named 'file'. Send one.")
        else:
            self.has_table = True
        if len(self.options) > MAX_PARTS:
            raise _too_many_options()
        self._name = None
        self._value.clear()

    def _end(self) -> None:
        self._has_ended = True


def _malformed() -> Unreadable:
    return Unreadable(
        "invalid_form",
        "The body is not a whole multipart form with named parts and options in UTF-8. Let your "
        "HTTP client set Content-Type itself, so that it carries the boundary.",
    )


def _too_many_options() -> TooLarge:
    return TooLarge(
        "form_too_large",
        f"The form's options pass {MAX_PARTS:,} parts or {MAX_OPTION_BYTES // MB} MB. {_CURE}",
    )
