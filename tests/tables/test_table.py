from dataclasses import asdict

import numpy as np
import pytest

from app.errors import Invalid
from app.schemas.options import ReadOptions
from app.tables import UNSEEN, Column, table_from_json
from tests.tables.forms import learn, read, shown

X, TOWN = Column("x", "number"), Column("town", "category", ["Ames", "Boone"])


def rows(*given, **options):
    return table_from_json(ReadOptions(**options), rows=list(given))


def column(*cells, name="x", **options):
    return table_from_json(ReadOptions(**options), columns={name: list(cells)})


def stored(table, name="x", as_type=None):
    """The column as a model gets it back from its file."""
    return Column(**asdict(table.infer(name, as_type)))


def flat(table, columns=None):
    return [cell for row in shown(table, columns and [columns]) for cell in row.values()]


def refusal(work, *arguments):
    with pytest.raises(Invalid) as caught:
        work(*arguments)
    facts = {name: fact for name, fact in caught.value.facts.items() if name in ("column", "row")}
    return {"code": caught.value.code, **facts}, caught.value.detail


def test_columns_are_matched_by_name_and_the_others_are_not_read():
    table = rows({"junk": [1, {}], " TOWN ": "Boone", "x": 2}, {"X": "30.5", "town": "Paris"})
    values = table.values([X, TOWN])
    assert values.tolist() == [[2, 1], [30.5, UNSEEN]]
    assert values.flags.c_contiguous


def test_an_exact_name_wins_and_no_column_serves_two_features():
    upper = Column("X", "number")
    assert rows({"X": 1, "x": 2}).values([X, upper]).tolist() == [[2, 1]]
    assert refusal(rows({"x": 2}).values, [X, upper])[0]["code"] == "missing_column"
    assert refusal(rows({"X": 1, "x ": 2}).values, [X])[0]["code"] == "duplicate_column"


def test_an_absent_column_suggests_the_near_name():
    facts, detail = refusal(rows({"prise": 1}).require, "price", "the target")
    assert facts == {"code": "missing_column", "column": "price"}
    assert "'prise'" in detail


def test_an_absent_key_is_missing_only_in_training():
    table = rows({"x": 1}, {"y": 2}, {"x": None})
    assert refusal(table.values, [X])[0] == {"code": "missing_column", "column": "x", "row": 1}
    assert np.isnan(table.values([X], absent_is_missing=True)[1:]).all()


def test_an_empty_table_needs_no_columns():
    for table in (rows(), column(), read("other\n")):
        assert table.values([X, TOWN]).shape == (0, 2)


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("12O", "not_a_number"),
        ("1_0", "not_a_number"),
        (True, "not_a_number"),
        ([1], "nested_value"),
        ({"a": 1}, "nested_value"),
        (1e308, "number_too_large"),
        (-1.1e100, "number_too_large"),
        ("1e999", "number_too_large"),
        ("-inf", "number_too_large"),
    ],
)
def test_a_bad_cell_is_named_in_training_and_in_predicting(cell, code):
    table = column(1e100, None, 3, cell, 2**63)
    expected = {"code": code, "column": "x", "row": 3}
    assert refusal(table.infer, "x")[0] == refusal(table.values, [X])[0] == expected


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({}, "invalid_table"),
        ({"rows": [], "columns": {}}, "invalid_table"),
        ({"rows": {"x": 1}}, "invalid_table"),
        ({"rows": [{"x": 1}, [1]]}, "invalid_table"),
        ({"columns": [1]}, "invalid_table"),
        ({"columns": {"x": "12"}}, "invalid_table"),
        ({"columns": {"x": [1], "y": [1, 2]}}, "ragged_columns"),
    ],
)
def test_json_of_the_wrong_shape(body, code):
    assert refusal(lambda: table_from_json(ReadOptions(), **body))[0]["code"] == code


def test_na_is_missing_among_numbers_and_a_label_among_labels():
    assert flat(column("1", "NA", "NA", "NA")) == [1, None, None, None]
    assert flat(column("EU", "NA", "None", "", "7")) == ["EU", "NA", "None", None, "7"]


def test_a_model_remembers_its_missing_markers():
    model = stored(column("1,5", "-200", "-200,0", "tbd", missing=["-200", "TBD"]))
    assert flat(column(-200, "-200.0", "tbd", 4), model) == [None, None, None, 4]
    labels = stored(column("a", "TBD", "b", missing=["TBD"]))
    assert labels.categories == ["a", "b"]


def test_labels_match_whatever_their_type():
    model = stored(column("1", "2.50", "007", "7", "TRUE"), as_type="category")
    cells = column(1.0, 2.5, "2,5", "007", 7, True, "07")
    assert cells.values([model])[:, 0].tolist() == [1, 2, 2, 0, 3, 4, UNSEEN]


def test_true_and_false_stand_for_one_and_zero_in_a_column_of_only_those():
    assert flat(column(True, "FALSE", 1), stored(column(0, 1, None))) == [1, 0, 1]
    assert flat(column(1, 0), stored(column(True, False))) == ["true", "false"]


def test_codes_keep_their_zeros_and_padded_numbers_stay_numbers():
    assert flat(column("02134", "50010")) == ["02134", "50010"]
    assert flat(column("01", "12")) == [1, 12]


@pytest.mark.usefixtures("either_size")
@pytest.mark.parametrize(
    ("trained", "options", "file", "value"),
    [
        ("1.5", {}, "1.234;7", 1.234),
        ("1.5", {}, "1,5;7", 1.5),
        ("1.5", {}, "1,234;7,5", 1.234),
        ("1.5", {}, "1,234;7", None),
        ("1.5", {}, "1.234;7,5", None),
        ("1,234.5", {}, "1,234;7", 1234),
        ("1,234", {"decimal": "."}, "1,234;7", 1234),
        ("1,5", {}, "1,234;7", 1.234),
        ("1,5", {}, "2.5;7", 2.5),
        ("1,5", {}, "1.234;7.5", 1.234),
        ("1,5", {}, "1.234;7", None),
        ("1.234", {"decimal": ","}, "1.234;7", 1234),
        ("1.234", {"decimal": ","}, "1.234;7.5", 1.234),
    ],
)
def test_the_decimal_mark_of_one_new_row(trained, options, file, value):
    model, table = stored(column(trained, **options)), read(f"x;other\n{file}\n")
    if value is None:
        assert refusal(table.values, [model])[0]["code"] == "ambiguous_number"
    else:
        assert flat(table, model) == [value]


def test_mixed_decimal_marks_name_the_odd_cell():
    facts, detail = refusal(column("1,5", "2.5", "3.5").infer, "x")
    assert facts["row"] == 0
    assert "decimal mark" in detail


def test_a_model_remembers_its_date_order_unless_the_file_or_an_option_says_otherwise():
    model = stored(column("13/04/2020", "03/04/2020"))
    assert flat(column("03/04/2020"), model) == ["2020-04-03"]
    assert flat(column("03/04/2020", day_first=False), model) == ["2020-03-04"]
    assert flat(column("03/14/2020"), model) == ["2020-03-14"]
    mixed = column("13/04/2020", "14/04/2020", "04/15/2020")
    assert refusal(mixed.infer, "x")[0] == {"code": "not_a_date", "column": "x", "row": 2}


@pytest.mark.parametrize(
    ("trained", "cells", "code"),
    [
        (
            "13/04/2020",
            [*(f"03/{day}/2020" for day in range(13, 30)), "03/04/2020"],
            "ambiguous_date",
        ),
        ("1.234,5", ["25.461", "27.5"], "ambiguous_number"),
    ],
)
def test_other_rows_never_change_how_a_row_is_read(trained, cells, code):
    assert refusal(column(*cells).values, [stored(column(trained))])[0]["code"] == code


def test_moments_are_counted_on_the_usual_clock_of_the_training_rows():
    model = stored(column("2024-01-01T09:00-05:00", "2024-01-02T09:00-05:00", "2024-01-03T09:00Z"))
    same = column("2024-01-01T09:00-05:00", "2024-01-01T14:00Z", "2024-01-01 09:00")
    assert (same.values([model]) % 86400 == 9 * 3600).all()
    assert set(flat(same, model)) == {"2024-01-01T09:00:00-05:00"}


def test_a_time_of_day_is_not_taken_for_a_date():
    assert flat(column("9:30 PM", "00:00")) == ["21:30:00", "00:00:00"]
    assert refusal(column("09:30").values, [Column("x", "datetime")])[0]["code"] == "not_a_date"


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Order", range(1, 31), "row number"),
        ("Unnamed: 0", reversed(range(30)), "row number"),
        ("year", range(1990, 2020), None),
        ("x", range(30), None),
        ("order", [1, 2, 3] * 10, None),
        ("id", range(0, 90, 3), None),
        ("customerId", range(0, 90, 3), "identifier"),
        ("paid", range(5000, 5090, 3), None),
        ("ref", [f"A{n}" for n in range(30)], "identifier"),
        ("id", [f"A{n}" for n in range(30)] * 2, "identifier"),
        ("town", [f"T{n}" for n in range(30)] * 2, None),
        ("remark", [f"seen on visit {n % 24}" for n in range(30)], "free text"),
        ("plan", ["the very best plan", "the plan that is cheap"] * 15, None),
        ("blank", [None, "", "NA"], "empty"),
    ],
)
def test_columns_that_training_leaves_out(name, cells, reason):
    assert column(*cells, name=name).unusable(name) == reason


@pytest.mark.usefixtures("either_size")
def test_the_type_of_a_long_column_follows_all_its_cells():
    numbers = [f"{n},NA,{'7' if n % 100 < 49 else 'a'}" for n in range(5000)]
    table = read("\n".join(["x,sparse,close", *numbers, "12O,5,a"]))
    assert [table.type_of(name) for name in table.names] == ["number", "number", "category"]
    assert refusal(learn, table)[0] == {"code": "not_a_number", "column": "x", "row": 5000}


def test_cells_are_echoed_as_given():
    assert column(7, "007", True, None, 1.5).cells("x") == [7, "007", True, None, 1.5]
    assert refusal(column(1, []).cells, "x")[0]["code"] == "nested_value"
