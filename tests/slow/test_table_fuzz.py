"""Damaged files give a table or a refusal, and which one does not depend on their size."""

import io
import random
import re
from zipfile import ZipFile

import orjson
import pytest

from app.errors import Problem
from app.schemas.options import InspectOptions
from app.service.inspect import inspect
from app.tables import read_table, write_table
from tests.tables.forms import FORMS, learn, read, shown, take_as_large

RUNS = 1500
PIECES = [
    *(piece.encode() for piece in ',,,;\t|"""\n\n\r \0.-%$é_:/[]{}\ufeff\xa0'),
    *(b"1 0 7 1.5 1,5 1,234 1.234 007 1e999 nan inf NA true Total Mean Source: # a b".split()),
    *(b"2020-01-31 03/04/2020 13/04/20 0001-01-01T00:00+14:00 9999-12-31 9:30 null".split()),
    *(b"\r\n", b"\n\n", b",,,,,,,\n", b"\xff", b"-200", b', "'),
]
JSON_CELLS = [
    *(0, 1, 7, -200, 2.5, 1e300, 2**53 + 1, 2**64 - 1, None, None, True, False),
    *("", "NA", "1,5", "007", "Ames", "},{", "2020-01-31", [], [{"a": 1}, {"a": 2}]),
]
OPTIONS = [{}, {}, {}, {"decimal": ","}, {"header": False}, {"header": True}, {"missing": ["-200"]}]
PARQUET = [FORMS["Parquet"], FORMS["Parquet of other types"]]
MODEL = learn(read(FORMS["clean"]))


def spoil(chance, content):
    at = chance.randrange(len(content))
    piece = chance.choice([*PIECES, chance.randbytes(1)])
    return content[:at] + piece + content[at + chance.choice([0, len(piece), 30]) :]


def damaged(chance):
    return spoil(chance, FORMS[chance.choice(list(FORMS))])


def damaged_parquet(chance):
    content = bytearray(chance.choice(PARQUET))
    for _ in range(chance.randint(1, 2)):
        content[chance.randrange(len(content))] = chance.randrange(256)
    return bytes(content)


def damaged_workbook(chance):
    """The archive is sound; a part within it is not."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(FORMS["xlsx"])) as source, ZipFile(file, "w") as copy:
        parts = ["worksheets/sheet1", "sharedStrings", "styles", "workbook"]
        chosen = f"xl/{chance.choice(parts)}.xml"
        for part in source.infolist():
            content = source.read(part)
            if part.filename == chosen:
                start, end = chance.choice(list(re.finditer(rb"\d+", content))).span()
                number = chance.choice([b"", b"-1", b"0", b"1e308", b"9" * chance.randint(1, 22)])
                renumbered = content[:start] + number + content[end:]
                content = chance.choice([renumbered, spoil(chance, content)])
            copy.writestr(part, content)
    return file.getvalue()


def jumbled(chance):
    return b"".join(chance.choices(PIECES, k=chance.randint(1, 40)))


def gridded(chance):
    width, separator = chance.randint(1, 4), chance.choice([b",", b";"])
    usual = [chance.choices([*PIECES, b"", b"1", b"2.5", b"x"], k=2) for _ in range(width)]
    rows = [[b"a", b"b", b"c", b"d"][:width]] + [
        [chance.choice(PIECES if chance.random() < 0.1 else [*cells, b""]) for cells in usual]
        for _ in range(chance.randint(0, 8))
    ]
    return b"\n".join(map(separator.join, rows))


def footed(chance):
    notes = [b"", b"Source: a survey", b"word", b'"Note: one\ntwo"', b"# x", b"a;b", b"a,b", b"1;2"]
    return b"\n".join([gridded(chance), *chance.choices(notes, k=chance.randint(1, 4))])


def json_table(chance):
    keys = chance.sample(["area", "Area", "town", "é", 'a"b', "rows"], chance.randint(1, 3))
    usual = {key: chance.choices(JSON_CELLS, k=2) for key in keys}
    rows = [
        {
            key: chance.choice(JSON_CELLS if chance.random() < 0.05 else cells)
            for key, cells in usual.items()
            if chance.random() < 0.95
        }
        for _ in range(chance.randint(0, 20))
    ]
    columns = {key: [row.get(key) for row in rows] for key in keys}
    document = chance.choice([rows, {"rows": rows, "more": [{}, {}]}, {"columns": columns}])
    content = orjson.dumps(document, option=chance.choice([0, orjson.OPT_INDENT_2]))
    if chance.random() < 0.2:
        return b"\n".join(map(orjson.dumps, rows))
    return spoil(chance, content) if chance.random() < 0.2 else content


def outcome(work):
    try:
        return orjson.loads(orjson.dumps(work()))
    except Problem as problem:
        assert problem.detail.encode()
        return problem.code


def outcomes(content, options):
    def table():
        return read_table(content, None, options)

    def echoed(table):
        return write_table({name: table.cells(name) for name in table.names}, "csv").decode()

    return [
        outcome(lambda: inspect(table(), options)),
        outcome(lambda: shown(table(), MODEL)),
        outcome(lambda: echoed(table())),
    ]


@pytest.mark.parametrize(
    "make", [damaged, damaged_parquet, damaged_workbook, jumbled, gridded, footed, json_table]
)
def test_no_file_crashes_or_depends_on_its_size(monkeypatch, make):
    accepted = 0
    for seed in range(RUNS):
        chance = random.Random(seed)
        content, options = make(chance), InspectOptions(**chance.choice(OPTIONS))
        small = outcomes(content, options)
        with monkeypatch.context() as patch:
            take_as_large(patch)
            assert outcomes(content, options) == small, (seed, content, options)
        accepted += isinstance(small[0], dict)
    assert RUNS / 20 < accepted < RUNS
