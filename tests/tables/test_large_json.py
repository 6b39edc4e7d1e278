"""JSON that is parsed in pieces."""

import tracemalloc

import numpy as np
import orjson
import pytest

from app.errors import Problem
from app.tables import Column
from app.tables.formats import json, json_large, records
from tests.tables.forms import read

COUNT = 1000
LONG = 1234567.25
X = Column("x", "number")
LAYOUTS = {
    "rows": lambda cells: orjson.dumps({"rows": [{"x": cell} for cell in cells], "model": "m"}),
    "array": lambda cells: orjson.dumps([{"x": cell} for cell in cells]) + b"\n",
    "columns": lambda cells: orjson.dumps({"columns": {"x": cells}}),
    "lines": lambda cells: b"\n".join(orjson.dumps({"x": cell}) for cell in cells),
}
each_layout = pytest.mark.parametrize("write", LAYOUTS.values(), ids=LAYOUTS)


@pytest.fixture(autouse=True)
def short_pieces(monkeypatch):
    monkeypatch.setattr(json, "LARGE", 0)
    for module in (json_large, records):
        monkeypatch.setattr(module, "BATCH_BYTES", 4000)


def refusal(content):
    with pytest.raises(Problem) as caught:
        read(content).values([X])
    return caught.value


@each_layout
@pytest.mark.parametrize("usual", [LONG, 'a},{"x":1, "'])
@pytest.mark.parametrize("late", [2**53 + 1, True, "007", None])
def test_a_late_cell_of_another_kind_is_kept_as_given(write, usual, late):
    cells = [*[usual] * COUNT, late, usual]
    echoed = read(write(cells)).cells("x")
    assert echoed == cells
    assert type(echoed[COUNT]) is type(late)


@each_layout
@pytest.mark.parametrize(("late", "code"), [(True, "not_a_number"), ([1], "nested_value")])
def test_a_late_bad_cell_is_refused_with_its_row(write, late, code):
    problem = refusal(write([*[LONG] * COUNT, late]))
    assert (problem.code, problem.facts["row"]) == (code, COUNT)


@each_layout
@pytest.mark.parametrize("fault", [b"1e999", b"NaN", b"7,"])
def test_a_late_fault_is_refused_with_its_place(write, fault):
    content = write([*[LONG] * COUNT, 9]).replace(b"9", fault)
    problem = refusal(content)
    line = content.count(b"\n", 0, -3) + 1
    assert problem.code == "invalid_json"
    assert f"line {line}," in problem.detail


def test_keys_may_come_late_go_and_change_their_case():
    rows = [{"x": 1, "y": 2}] * COUNT + [{"z": 5, "X": 3}] * COUNT
    table = read(orjson.dumps(rows))
    columns = [Column(name, "number") for name in table.names]
    expected = np.repeat([[1, 2, np.nan], [3, np.nan, 5]], COUNT, axis=0)
    assert np.array_equal(table.values(columns, absent_is_missing=True), expected, equal_nan=True)
    with pytest.raises(Problem, match=f"Row {COUNT} has no key 'y'"):
        table.values(columns)


@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_a_table_never_exists_as_objects_whole(layout):
    content = LAYOUTS[layout]([LONG] * 20_000)
    tracemalloc.start()
    try:
        table = read(content)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 24 * len(table)  # the size of a float object alone
