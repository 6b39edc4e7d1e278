"""Responses, and the JSON in them."""

from functools import cache
from pathlib import Path
from typing import Any

import orjson
from starlette.responses import Response, StreamingResponse

from app.api.bodies import pieces_of
from app.api.media import JSON

Header = tuple[bytes, bytes]


def to_json(content: Any) -> bytes:
    return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


@cache
def type_header(media_type: str) -> Header:
    charset = "; charset=utf-8" if media_type.startswith("text/") else ""
    return b"content-type", (media_type + charset).encode()


class Reply(Response):
    """Takes its headers as they are sent: converting them is slow beside a prediction."""

    background = None

    def __init__(self, body: bytes, status: int, headers: list[Header]) -> None:
        self.body, self.status_code = body, status
        self.raw_headers = [*headers, (b"content-length", b"%d" % len(body))]


class FileReply(StreamingResponse):
    """Opens the file at once, so that it may be removed before it has been sent."""

    def __init__(self, file: Path, status: int, headers: list[Header]) -> None:
        super().__init__(pieces_of(file.open("rb")), status)
        self.raw_headers = [*headers, (b"content-length", b"%d" % file.stat().st_size)]


class JSONReply(Response):
    media_type = JSON

    def render(self, content: Any) -> bytes:
        # SQLAlchemy names columns with a subclass of str.
        return orjson.dumps(content, option=orjson.OPT_NON_STR_KEYS)
