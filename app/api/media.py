"""Media types: what a body is, and which kind of reply the caller prefers."""

from functools import lru_cache

from python_multipart.multipart import parse_options_header

from app.errors import Unsupported
from app.tables import Format

JSON = "application/json"
FORM = "multipart/form-data"
CSV = "text/csv"
PARQUET = "application/vnd.apache.parquet"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
PNG = "image/png"
SVG = "image/svg+xml"

FILES: dict[str, Format] = {
    CSV: "csv",
    "text/tab-separated-values": "tsv",
    "application/x-ndjson": "ndjson",
    PARQUET: "parquet",
    XLSX: "xlsx",
}
TABLE_TYPES = (JSON, FORM, *FILES)


@lru_cache(maxsize=64)
def content_type(header: bytes, known: tuple[str, ...]) -> tuple[str, dict[bytes, bytes]]:
    """The type that a Content-Type header names, and its parameters."""
    media = header.decode("latin-1").partition(";")[0].strip().lower()
    if media not in known:
        sent = f"'{media[:100]}'" if media else "missing"
        others = f" A table can also be: {', '.join(known[1:])}." if known[1:] else ""
        raise Unsupported(
            "unsupported_media_type",
            f"The content type is {sent}. For JSON, send the header 'Content-Type: {JSON}' "
            f"(curl: --json in place of -d).{others}",
        )
    return media, parse_options_header(header)[1]


@lru_cache(maxsize=64)
def negotiate(accept: bytes, offers: tuple[str, ...]) -> str:
    """The offer that an Accept header likes best; the first, if it likes none."""
    wishes: dict[str, tuple[float, int]] = {}
    for place, wish in enumerate(accept.decode("latin-1").lower().split(",")):
        media, *parameters = (part.strip() for part in wish.split(";"))
        wishes.setdefault(media, (_quality(parameters), -place))

    def liking(offer: str) -> tuple[float, ...]:
        for vagueness, name in enumerate((offer, f"{offer.partition('/')[0]}/*", "*/*")):
            if name in wishes:
                quality, earliness = wishes[name]
                return (quality, -vagueness, earliness) if quality > 0 else ()
        return ()

    return max(offers, key=liking)


def _quality(parameters: list[str]) -> float:
    try:
        return next((float(part[2:]) for part in parameters if part.startswith("q=")), 1.0)
    except ValueError:
        return 0.0
