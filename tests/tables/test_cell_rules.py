from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.tables.cells import ListedCells
from app.tables.dates import read_date, to_seconds
from app.tables.numbers import read_number
from app.tables.text import label

seeded = settings(derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize(
    ("text", "with_dot", "with_comma"),
    [
        ("12", 12, 12),
        (" -1.5e3 ", -1500, None),
        (".5", 0.5, None),
        ("5.", 5, None),
        ("1,5", None, 1.5),
        ("1,234", 1234, 1.234),
        ("1.234", 1.234, 1234),
        ("0,123", None, 0.123),
        ("1234,567", None, 1234.567),
        ("1,234,567", 1234567, None),
        ("1.234.567,8", None, 1234567.8),
        ("12,34,567.5", 1234567.5, None),
        ("1\xa0234,5", None, 1234.5),
        ("1’234.5", 1234.5, None),
        ("-$1,200.50", -1200.5, None),
        ("$-3", -3, -3),
        ("R$ 7,5", None, 7.5),
        ("7.5 EUR", 7.5, None),
        ("12.5%", 12.5, None),
        ("($3.5)", -3.5, None),
        ("3.5-", -3.5, None),
        ("−３.５", -3.5, None),
    ],
)
def test_numbers(text, with_dot, with_comma):
    assert (read_number(text, "."), read_number(text, ",")) == (with_dot, with_comma)


@pytest.mark.parametrize(
    "text",
    ["", "12O", "14.6 9", "1_000", "0x1F", "1,23,4", "1 234,567.8", "10²", "1-2", "-3-", "(3", "$"],
)
def test_what_is_no_number(text):
    assert (read_number(text, "."), read_number(text, ",")) == (None, None)


@seeded
@given(st.floats(-1e15, 1e15), st.sampled_from([",.", ".,", " ,", "'."]), st.integers(1, 6))
def test_a_formatted_number_is_read_back(value, marks, places):
    text = f"{value:,.{places}f}".translate(str.maketrans(",.", marks))
    assert read_number(text, marks[1]) == float(f"{value:.{places}f}")


@settings(seeded, max_examples=500)
@given(st.text("0123456789.,eE+-_ ", max_size=7), st.sampled_from(".,"))
def test_the_step_for_plain_numbers_agrees_with_the_rule(text, decimal):
    plain = ListedCells([text]).plain_numbers(decimal)
    if plain is not None and any(map(str.isdigit, text)):
        assert plain == [read_number(text, decimal)]


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-01-31", "2024-01-31"),
        ("2024/1/31", "2024-01-31"),
        ("20240131", "2024-01-31"),
        ("31.1.2024", "2024-01-31"),
        ("31-01-24", "2024-01-31"),
        ("31/01/70", "1970-01-31"),
        ("31 Jan 2024", "2024-01-31"),
        ("31-JAN-24", "2024-01-31"),
        ("31JAN2024", "2024-01-31"),
        ("Wednesday, January 31st, 2024", "2024-01-31"),
        ("2024年1月31日", "2024-01-31"),
        ("2024-03", "2024-03-01"),
        ("Sept 2024", "2024-09-01"),
        ("2024Q3", "2024-07-01"),
        ("2024-01-31T09:30:15.250Z", "2024-01-31T09:30:15.25+00:00"),
        ("2024-01-31 09:30:15 +0530", "2024-01-31T09:30:15+05:30"),
        ("2024-01-31 09:30:15 UTC", "2024-01-31T09:30:15+00:00"),
        ("2024-01-31T09:30+01:00[Europe/Paris]", "2024-01-31T09:30+01:00"),
        ("2024-01-31 12:05 AM", "2024-01-31T00:05"),
        ("2024-01-31 9:05", "2024-01-31T09:05"),
        ("31/01/2024 9:30:00 pm EST", "2024-01-31T21:30-05:00"),
        ("31/01/2024 18.00.00", "2024-01-31T18:00"),
        ("Jan 31, 2024 at 9 PM", "2024-01-31T21:00"),
        ("Wed, 31 Jan 2024 09:30:00 GMT", "2024-01-31T09:30+00:00"),
        ("Wed Jan 31 09:30:00 UTC 2024", "2024-01-31T09:30+00:00"),
        ("18:45", "1970-01-01T18:45"),
    ],
)
def test_dates(text, moment):
    assert read_date(text, day_first=True) == datetime.fromisoformat(moment)


@pytest.mark.parametrize(
    "text", ["May", "2024", "2024-02-30", "1.2.3", "10-20", "25:00", "2024-01-31 09:30 IST", "3/4"]
)
def test_what_is_no_date(text):
    assert read_date(text, True) is read_date(text, False) is None


@seeded
@given(st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)), st.integers(-48, 56))
def test_one_instant_has_one_value_in_every_zone_and_spelling(moment, quarters):
    moment = moment.replace(microsecond=0, tzinfo=UTC)
    local = moment.astimezone(timezone(timedelta(minutes=15 * quarters)))
    for text in (local.isoformat(), f"{local:%m/%d/%Y %I:%M:%S %p %z}", f"{local:%d %b %Y %T %z}"):
        assert to_seconds(read_date(text, day_first=False), 0) == moment.timestamp()


@pytest.mark.parametrize(
    ("cells", "spelling"),
    [
        ([1, 1.0, "1", " 1 ", "1.0", "1.00"], "1"),
        ([True, "true", "TRUE", " True"], "true"),
        ([None, float("nan"), "", " \xa0"], ""),
        (["Zürich", "Zu\u0308rich\0"], "Zürich"),
        (["007"], "007"),
        (["1.10"], "1.10"),
        ([2**63 + 1], "9223372036854775809"),
    ],
)
def test_a_label_has_one_spelling(cells, spelling):
    assert {label(cell) for cell in cells} == {spelling}
