"""What a training column holds, and whether it can be a feature."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.schemas.results import ColumnType
from app.tables.cells import NESTED, Cells
from app.tables.columns import Column
from app.tables.dates import looks_like_date, read_date
from app.tables.limits import check_labels
from app.tables.numbers import MARKS, any_number
from app.tables.text import MISSING_WORDS, label
from app.tables.values import ValueReader, is_clock

_SAMPLE = 2000
_MANY = 20
_PADDED_CODE = re.compile(r"0\d{3,}")
_WITH_UNIT = re.compile(r"-?\d[\d.,]*( ?[^\W\d]{1,8}[23]?(?:/\w{1,3})?| ?°\w?)")
_COUNTER_NAME = re.compile(
    r"(|unnamed ?\d*|n|no|nr|num|number|id|idx|index|order|rownames"
    r"|(row|line|record|obs|observation|case|serial|seq|s|sl|sr) ?(no|nr|num|number|id|index)"
    r"|row|line|record|obs|observation|case|serial|seq|instant|.+ id)"
)
_KEY_NAME = re.compile(r"(.+ )?(id|uuid|guid|pid)")


def column_type(cells: Cells, markers: frozenset[str]) -> ColumnType | None:
    """What most of the cells that are not missing are. None if all are missing."""
    plain = (values for values in map(cells.plain_numbers, MARKS) if values is not None)
    if not markers and (values := next(plain, None)) is not None:
        if all(np.isnan(np.asarray(part, np.float64)).all() for part in (values[:9], values)):
            return None
        return "category" if cells.is_text and _are_codes(_sample(cells)) else "number"
    sample = _sample(cells)
    kinds = _kinds(sample, markers)
    if len(cells) > _SAMPLE and not _is_clear(kinds):
        kinds = _kinds(cells.tally(), markers)
    if not kinds:
        return None
    kind, count = kinds.most_common(1)[0]
    if kind != "category" and 2 * count > kinds.total() and not _are_codes(sample):
        return kind
    # Measures such as `12 kg` are refused as numbers, not passed off as labels.
    return "number" if _are_measures(sample) else "category"


def _sample(cells: Cells) -> Counter[Any]:
    if len(cells) <= _SAMPLE:
        return Counter(cells.take(range(len(cells))))
    rows = np.random.default_rng(0).choice(len(cells), _SAMPLE, replace=False)
    return Counter(cells.take(np.sort(rows).tolist()))


def _kinds(tally: dict[Any, int], markers: frozenset[str]) -> Counter[ColumnType]:
    kinds: Counter[ColumnType] = Counter()
    for cell, count in tally.items():
        text = label(cell)
        if text.lower() in MISSING_WORDS or text.lower() in markers:
            continue
        if any_number(text) is not None:
            kinds["number"] += count
        else:
            kinds["datetime" if looks_like_date(text) else "category"] += count
    return kinds


def _is_clear(kinds: Counter[ColumnType]) -> bool:
    """Whether a sample leaves no doubt about the majority."""
    return kinds.total() >= _SAMPLE / 10 and max(kinds.values()) > 0.75 * kinds.total()


def _are_codes(sample: Counter[Any]) -> bool:
    """Digits of one length, some with a zero in front: postcodes and the like."""
    if not any(type(cell) is str and _PADDED_CODE.fullmatch(cell.strip()) for cell in sample):
        return False
    texts = [text for text in map(label, sample) if text.lower() not in MISSING_WORDS]
    return all(text.isdigit() for text in texts) and len(set(map(len, texts))) == 1


def _are_measures(sample: Counter[Any]) -> bool:
    units = Counter(match[1] for cell in sample if (match := _WITH_UNIT.fullmatch(label(cell))))
    return max(units.values(), default=0) > max(_MANY, 0.9 * len(sample))


def describe(cells: Cells, name: str, kind: ColumnType, reader: ValueReader) -> Column:
    """The column as a model will remember it."""
    column = Column(name, kind, missing=reader.options.missing or [])
    if kind == "category":
        markers = reader.markers(column)
        labels = {label(cell) for cell in cells.distinct() if cell is not NESTED}
        categories = [text for text in labels if text and text.lower() not in markers]
        check_labels(name, len(categories))
        return replace(column, categories=sorted(categories))
    if kind == "datetime":
        return _describe_dates(cells, replace(column, day_first=reader.day_first(cells, column)))
    if not (decimal := reader.decimal(cells, column)):
        return column
    other = "," if decimal == "." else "."
    thousands = bool(reader.options.decimal) or (
        cells.has(other) and any(map(any_number, cells.containing(other)))
    )
    return replace(column, decimal=decimal, thousands=thousands)


def _describe_dates(cells: Cells, column: Column) -> Column:
    offsets: Counter[int] = Counter()
    clocks = 0
    for cell, count in _sample(cells).items():
        if moment := read_date(label(cell), bool(column.day_first)):
            clocks += count if is_clock(label(cell)) else -count
            if (offset := moment.utcoffset()) is not None:
                offsets[int(offset.total_seconds())] += count
    commonest = max(sorted(offsets), key=offsets.__getitem__, default=0)
    return replace(column, utc_offset=commonest, clock_only=clocks > 0)


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def may_number_rows(name: str) -> bool:
    return bool(_COUNTER_NAME.fullmatch(words := _words(name)) or _KEY_NAME.fullmatch(words))


def unusable_numbers(name: str, values: NDArray[Any]) -> str | None:
    """Why numbers whose name `may_number_rows` are no feature, if they are not."""
    if len(values) < 3 or not np.isfinite(values).all() or (values % 1).any():
        return None
    steps = np.diff(np.sort(values))
    if (steps == 1).all():
        return "row number"
    # Small numbers under a bare `id` may well mean something.
    words = _words(name)
    is_key = _KEY_NAME.fullmatch(words) and (words != "id" or values.min() >= 1000)
    return "identifier" if is_key and len(values) >= _MANY and steps.all() else None


def unusable_labels(name: str, cells: Cells) -> str | None:
    """Why labels are no feature, if they are not."""
    sample = _sample(cells)
    if NESTED in sample:
        return None  # to be refused, not passed over
    counts = [(label(cell), count) for cell, count in sample.items()]
    sampled = sum(count for text, count in counts if text)
    filled = len(cells) * sampled / sample.total()
    if (distinct := cells.count_distinct()) <= _SAMPLE:
        distinct = len(set(map(label, cells.distinct())) - {""})
    words = sum(len(text.split()) * count for text, count in counts) / max(sampled, 1)
    if words > 2 and distinct >= _MANY and distinct > filled / 2:
        return "free text"
    # A key still is one when the table was pasted twice.
    share = 0.5 if distinct >= _MANY and _KEY_NAME.fullmatch(_words(name)) else 0.9
    mostly_distinct = distinct >= share * (filled if filled >= _MANY else len(cells))
    return "identifier" if mostly_distinct and distinct > 2 else None
