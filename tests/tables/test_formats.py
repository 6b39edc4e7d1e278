from datetime import UTC, datetime, time

import polars as pl
import pytest

from app.errors import Invalid, Problem, Unreadable
from app.tables import Column, parse_json
from tests.tables.forms import FORMS, parquet, read, shown, workbook

pytestmark = pytest.mark.usefixtures("either_size")


def lists(content, **options):
    table = read(content, **options)
    return [table.names, *(list(row.values()) for row in shown(table))]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1\n\n3\n\n\n", [["x"], [1], [None], [3]]),
        ('x\n1\n""\n', [["x"], [1], [None]]),
        ("x\n1,5\n2\n", [["x"], [1.5], [2]]),
        ("Report\n\nx\n1\n2\n", [["x"], [1], [2]]),
        ("a\na\nb\n", [["a"], ["a"], ["b"]]),
        ("a;b\n1,5;2,5\n", [["a", "b"], [1.5, 2.5]]),
        ("a,b\n1,x;y;z\n2,x;y;z\n", [["a", "b"], [1, "x;y;z"], [2, "x;y;z"]]),
        ('a,b\n1,5" pipe\n2,"x\ny"\n', [["a", "b"], [1, '5" pipe'], [2, "x\ny"]]),
        ("a,b\n", [["a", "b"]]),
        ("a;b\n,;1\n,;2\n", [["a", "b"], [",", 1], [",", 2]]),
        ("a;b\n" + "1,5;1\n" * 70 + "1,5;2.5\n", [["a", "b"], *[[1.5, 1]] * 70, [1.5, 2.5]]),
        ("a,b\n$,-\n1,2\n", [["a", "b"], [1, 2]]),
        ("Title\n\nSubtitle\na,b\nx,y\n", [["a", "b"], ["x", "y"]]),
        ("Rows,2\nSource,survey\n\na,b\n1,2\n", [["a", "b"], [1, 2]]),
        (",x\nA,foo\n", [["unnamed_1", "x"], ["A", "foo"]]),
        ("land,2015,2016\nA,1,2\n", [["land", "2015", "2016"], ["A", 1, 2]]),
        ("0,1,2\n5,6,7\n", [["0", "1", "2"], [5, 6, 7]]),
        ("id,a,b\nH1,1,2\nH2,,\n", [["id", "a", "b"], ["H1", 1, 2], ["H2", None, None]]),
        ("t,x\nA,1\nNew York,\n", [["t", "x"], ["A", 1], ["New York", None]]),
        ("t,x\nA,1\n\nB,2\n", [["t", "x"], ["A", 1], ["B", 2]]),
        ("x,y\n1,2\nNA,\n", [["x", "y"], [1, 2], [None, None]]),
        ("x,y\n1,2\n# checked\n3,4\n(2 rows)\n", [["x", "y"], [1, 2], [3, 4]]),
        ("q,x\nA,1\nB,2\nAverage,7\n", [["q", "x"], ["A", 1], ["B", 2], ["Average", 7]]),
        ("q,x\nTotal,1\nB,2\nTotal,3\n", [["q", "x"], ["Total", 1], ["B", 2], ["Total", 3]]),
        ("q,x\nA,1\nB,2\nTotal,3\nMean,1.5\n", [["q", "x"], ["A", 1], ["B", 2]]),
    ],
)
def test_small_sheets(content, expected):
    assert lists(content) == expected


def test_without_a_header_every_row_is_data():
    expected = [["column_1", "column_2", "column_3"], [1, None, None], [2, 3, None]]
    assert lists("My title\n1,,\n2,3,\n", header=False) == expected
    assert lists("1,2\n3,4\n", header=True) == [["1", "2"], [3, 4]]


@pytest.mark.parametrize(
    ("content", "format", "code"),
    [
        (b"", "csv", "empty_file"),
        (b"1,2,3\n", "csv", "no_header"),
        (b"Ames,1995\nBoone,2003\n", "csv", "no_header"),
        (b"town\nAmes, IA\n", "csv", "ragged_row"),
        (b"a,b,c\n1,2,3\n4,5\n6,7,8\n", "csv", "ragged_row"),
        (b"q,x\nA,1\nA total,1\nB,2\nTotal,3\n", "csv", "ambiguous_total"),
        (b"q,x\nA,1\nB,2\nTotal,9\n", "csv", "ambiguous_total"),
        (b'a,b\n1,"x\n2,y\n', "csv", "invalid_csv"),
        (b'a,b\n1,"x\n2,y\n3,"z\n', "csv", "invalid_csv"),
        (bytes(range(1, 256)), "csv", "unknown_encoding"),
        (b"\xd0\xcf\x11\xe0", None, "unsupported_file"),
        (b'{"a": 1}\n{"a": NaN}', "ndjson", "invalid_json"),
        (b"[1, 2]", "json", "invalid_table"),
        (b"a,b\n1,2\n", "xlsx", "invalid_xlsx"),
        (FORMS["xlsx"][:2000], None, "invalid_xlsx"),
        (b"a,b\n1,2\n", "parquet", "invalid_parquet"),
        (FORMS["Parquet"][:2000], "parquet", "invalid_parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files(content, format, code):
    with pytest.raises(Problem) as refusal:
        read(content, format)
    assert refusal.value.code == code


@pytest.mark.parametrize("body", [b"[NaN]", b"[1e999]", b"[1,]", b"", b'"\xff"'])
def test_json_is_strict(body):
    with pytest.raises(Unreadable):
        parse_json(body)


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "UTF-8", "utf-8-sig", "shift_jis"])
def test_another_encoding_is_read_when_it_is_named(encoding):
    content = "город,x\nМосква,1\n".encode(encoding)
    assert lists(content, encoding=encoding) == [["город", "x"], ["Москва", 1]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "Ñuñoa", "Œuvre", "±5 °C", "Straße", "“€”", "ÅÄÖ", "½"])
def test_short_files_with_accents_need_no_option(word, encoding):
    assert lists(f"a,b\n{word},1\n".encode(encoding))[1] == [word, 1]


@pytest.mark.parametrize("encoding", ["ascii", "no such thing", "rot13", "punycode"])
def test_an_encoding_that_does_not_fit_is_refused(encoding):
    with pytest.raises(Invalid, match="option encoding"):
        read("a,b\né,1\n", encoding=encoding)


def test_a_fault_in_a_column_that_is_not_used_does_no_harm():
    table = read('x,y,y,day,n\n1,2,3,03/04/2020,"1,234"\n')
    assert table.values([Column("x", "number")]).tolist() == [[1]]


def test_text_survives_in_a_column_that_starts_with_plain_numbers():
    table = read("code,x\n" + "7,1\n" * 100 + "007,1\n9007199254740993,1\n")
    assert table.infer("code", "category").categories == ["007", "7", "9007199254740993"]
    assert table.cells("code")[-2:] == ["007", "9007199254740993"]


def test_a_late_point_among_decimal_commas_is_not_taken_for_one():
    table = read("x;y\n" + "1,5;1\n2,5;1\n" * 50 + "1.234;1\n")
    assert table.values([table.infer("x")])[-1, 0] == 1234


def test_a_workbook_keeps_every_digit_and_is_not_subject_to_a_decimal_mark():
    rows = [["a", 2015, "b"], [1 / 3, 1.234, "1,5"], [1e-12, "n/a", "2,5"]]
    expected = [["a", "2015", "b"], [1 / 3, 1.234, 1.5], [1e-12, None, 2.5]]
    assert lists(workbook(S=[["Title"], *rows]), decimal=",") == expected


def test_a_sheet_is_chosen_by_name():
    content = workbook(Old=[["x", "y"], [1, 2]], New=[["x", "y"], [3, 4]])
    assert lists(content, sheet="new")[1] == [3, 4]
    with pytest.raises(Invalid, match="'Old', 'New'"):
        read(content, sheet="Newer")


def test_a_parquet_column_may_have_any_name():
    frame = pl.DataFrame({"*": ["a", "b"], "^x$": ["1,5", "2"]})
    assert lists(parquet(frame)) == [["*", "^x$"], ["a", 1.5], ["b", 2]]


def test_parquet_types():
    noon = pl.Series([datetime(2024, 7, 1, 10, tzinfo=UTC)]).dt.convert_time_zone("Europe/Paris")
    frame = pl.DataFrame({"nan": [float("nan")], "zoned": noon, "clock": [time(9, 30)]})
    frame = frame.with_columns(span=pl.duration(minutes=2), bytes=pl.lit(b"a"), none=None)
    assert lists(parquet(frame))[1] == [
        None,
        "2024-07-01T12:00:00+02:00",
        "09:30:00",
        120,
        "a",
        None,
    ]


@pytest.mark.parametrize(
    ("cells", "code"), [([1, float("inf")], "number_too_large"), ([[1], [2]], "nested_value")]
)
def test_parquet_cells_that_have_no_value(cells, code):
    table = read(parquet(pl.DataFrame({"x": [1, 2], "bad": cells}, strict=False)))
    assert table.values([Column("x", "number")]).tolist() == [[1], [2]]
    with pytest.raises(Invalid) as refusal:
        table.infer("bad")
    assert refusal.value.code == code
