"""How a cell is read as a label, and which spellings mean that it is missing."""

import re
from typing import Any
from unicodedata import normalize

# Missing among numbers and dates. Among labels they are labels: NA is also Namibia.
MISSING_WORDS = frozenset(
    {"", "?", "-", "--", "---", "–", "—", ".", "..", "...", "(blank)", "(null)", "missing"}
    | {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "nil", "none", "null", r"\n"}
    | {"#n/a", "#na", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
)
TRUTHS = {"false": 0.0, "true": 1.0}
PADDING = " \t\r\n\0\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
_WHOLE_WITH_POINT = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")


def label(cell: Any) -> str:
    """One spelling for a cell, whatever format it came in. Empty for an empty cell."""
    if type(cell) is str:
        text = cell.strip(PADDING)
        if text.endswith("0") and (whole := _WHOLE_WITH_POINT.fullmatch(text)):
            return whole[1]
        lower = text.lower()
        return lower if lower in TRUTHS else normalize("NFC", text).replace("\r\n", "\n")
    if cell is None or cell != cell:
        return ""
    if type(cell) is float and cell.is_integer() and abs(cell) < 2**63:
        return str(int(cell))
    return str(cell).lower()


def is_missing(cell: Any) -> bool:
    return label(cell).lower() in MISSING_WORDS


def fold(name: str) -> str:
    """A name without the differences that people do not mean: letter case and spacing."""
    return " ".join(normalize("NFC", name).strip(PADDING).casefold().split())


def quoted(cell: Any) -> str:
    """A cell as a message shows it."""
    text = cell.strip(PADDING) if type(cell) is str else label(cell)
    return f"'{text[:60]}…'" if len(text) > 60 else f"'{text}'"
