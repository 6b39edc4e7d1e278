"""How text is read as a date or a time."""

import re
from datetime import date, datetime, time, timedelta, timezone

from app.tables.text import PADDING

EPOCH = datetime(1970, 1, 1)
_LONGEST = 80
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
# Hours east of UTC. Names that several zones share (CST, IST, BST) are left out.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_ZONES |= {"jst": 9, "kst": 9, "aest": 10, "aedt": 11}
_ZONES |= {"edt": -4, "est": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:|$)")
_CLOCK = re.compile(
    rf"""(?:^|(?<=\d)t|\ at\ |\ )
    (?P<hour>\d\d?)
    (?: :(?P<minute>\d\d) (?::(?P<second>\d\d(?:[.,]\d+)?))?
      | (?<=\ \d\d)\.(?P<dot_minute>\d\d)\.(?P<dot_second>\d\d)$
      | (?=\ ?[ap]\.?m\b) )
    (?:\ ?(?P<half>[ap])\.?m\b\.?)?
    (?:\ ?(?P<zone>{"|".join(_ZONES)})\b)?
    (?:\ ?(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?:\ ?[\[(].*[\])])?)?""",
    re.VERBOSE,
)
_WEEKDAYS = "mon|tue|wed|thu|fri|sat|sun"
_WEEKDAY = re.compile(rf"^(?:{_WEEKDAYS})[a-z]*\.?,? ")
_START = re.compile(rf"q?\d|{_WEEKDAYS}|{'|'.join(_MONTHS)}", re.IGNORECASE)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>[12]\d{3})"
_DAYS = [
    re.compile(pattern)
    for pattern in (
        rf"(?P<first>\d\d?)(?P<gap>[-/])(?P<second>\d\d?)(?P=gap){_YEAR}",
        rf"(?P<first>\d\d?)\. ?(?P<second>\d\d?)\. ?{_FULL_YEAR}",
        r"(?P<first>\d\d)\.(?P<second>\d\d)\.(?P<year>\d\d)",
        rf"{_FULL_YEAR}(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        rf"{_FULL_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{_FULL_YEAR}年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        rf"{_DAY}[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"{_FULL_YEAR}[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_NAME}[-/ ]{_FULL_YEAR}",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
        r"(?P<month>\d\d?)/(?P<year>(?:19|20)\d\d)",
        rf"{_FULL_YEAR}[- ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[- ]{_FULL_YEAR}",
    )
]


def read_date(text: str, day_first: bool) -> datetime | None:
    """The moment that `text` names, or None. A time alone falls on the day of `EPOCH`."""
    text = text.strip(PADDING)
    if len(text) > _LONGEST or not _START.match(text):
        return None
    if _ISO.match(text):
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass  # `10:00 PM` and `10:00 UTC` start the same way
    try:
        return _read_spelling(" ".join(text.lower().split()), day_first)
    except (KeyError, ValueError):
        return None


def looks_like_date(text: str) -> bool:
    """True also for a time in an unknown zone, so that it is refused and not made a label."""
    return bool(_ISO.match(text) or read_date(text, True) or read_date(text, False))


def to_seconds(moment: datetime, utc_offset: int) -> float:
    """Seconds since 1970 on a clock `utc_offset` ahead of UTC, which a zoneless moment is on."""
    offset = moment.utcoffset()
    if offset is None:
        return (moment - EPOCH).total_seconds()
    return (moment.replace(tzinfo=None) - EPOCH - offset).total_seconds() + utc_offset


def _read_spelling(text: str, day_first: bool) -> datetime | None:
    clock = _CLOCK.search(text)
    if clock:
        text = text[: clock.start()].rstrip(", ") + text[clock.end() :]
    day = EPOCH.date() if clock and not text else _read_day(_WEEKDAY.sub("", text), day_first)
    return datetime.combine(day, _read_clock(clock) if clock else time()) if day else None


def _read_day(text: str, day_first: bool) -> date | None:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DAYS)), None)
    if not match:
        return None
    parts = match.groupdict()
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        return date(year, second, first) if day_first else date(year, first, second)
    if "quarter" in parts:
        return date(year, 3 * int(parts["quarter"]) - 2, 1)
    month = _MONTHS[parts["name"]] if "name" in parts else int(parts["month"])
    return date(year, month, int(parts.get("day") or 1))


def _read_clock(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    minute = int(clock["minute"] or clock["dot_minute"] or 0)
    second = (clock["second"] or clock["dot_second"] or "00").replace(",", ".")
    zone = None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(-offset if clock["sign"] == "-" else offset)
    elif clock["zone"]:
        zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
    return time(hour, minute, int(second[:2]), int(second[3:9].ljust(6, "0")), zone)
