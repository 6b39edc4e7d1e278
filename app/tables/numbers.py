"""How text is read as a number."""

import re

from app.tables.text import PADDING

MARKS = (".", ",")
_LONGEST = 400
_SAME_AS = str.maketrans("−–－＋．，％’\xa0\u2007\u2009\u202f", "---+.,%'    ")
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[¢£¥฿\u20a0-\u20c0￥円元]|kr\.?|zł|Kč|Rs\.?|Fr\."
    "|USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|ZAR)"
)
_INFINITE = re.compile(r"([-+]?)(?:inf|infinity|∞)", re.IGNORECASE)


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<bracket>\(\ ?)?
        (?:(?P<early>[-+])?\ ?(?:{_CURRENCY}|%)\ {{0,20}})?
        (?(early)|(?P<sign>[-+])?)
        (?=[{decimal}]?\d)
        (?P<whole>
            \d*
          | [1-9]\d{{0,2}} (?P<gap>[{thousands}\ ']) \d{{3}} (?:(?P=gap)\d{{3}})*
          | [1-9]\d? (?:,\d\d)+ ,\d{{3}} (?!,)  # lakhs and crores
        )
        (?:[{decimal}](?P<fraction>\d*))?
        (?P<power>[eE][-+]?\d+)?
        (?:\ ?(?:{_CURRENCY}|%))?
        (?(bracket)\ ?\)|(?P<late>-)?)""",
        re.VERBOSE,
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_UNGROUP = str.maketrans("", "", "., '")


def read_number(text: str, decimal: str) -> float | None:
    """The value of `1,234.5`, `$12`, `12.5%`, `(3)` and the like; None if it is no number."""
    text = text.strip(PADDING)
    if len(text) > _LONGEST:
        return None
    if not text.isascii():
        text = text.translate(_SAME_AS)
    if not (match := _PATTERNS[decimal].fullmatch(text)):
        infinite = _INFINITE.fullmatch(text)
        return float(f"{infinite[1]}inf") if infinite else None
    bracket, early, sign, whole, _, fraction, power, late = match.groups("")
    if decimal in whole or (late and (early or sign)):
        return None
    value = float(f"{whole.translate(_UNGROUP)}.{fraction}{power}")
    return -value if bracket or "-" in (early, sign, late) else value


def any_number(text: str) -> float | None:
    """The value under whichever decimal mark fits, the dot first."""
    value = read_number(text, ".")
    return read_number(text, ",") if value is None else value
