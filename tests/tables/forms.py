"""One small table, and the many ways that people save it."""

import csv
import io
from datetime import date, datetime, timedelta

import numpy as np
import orjson
import polars as pl
import xlsxwriter

from app.schemas.options import ReadOptions
from app.tables import read_table, show
from app.tables.formats import delimited, json, json_large, records
from app.tables.formats import parquet as parquet_files

NAMES = ["id", "area", "rate", "sold", "zip", "garage", "town", "price"]
TOWNS = ["Ames", "São Paulo", "Boone, IA", "Zürich"]


def _records(count=40):
    random = np.random.default_rng(3)
    for number in range(count):
        area = round(float(random.uniform(60, 2400)), 1)
        yield [
            f"H{number:03}",
            area,
            None if number == 7 else round(float(random.normal()), 2),
            date(2020, 1, 14) + timedelta(days=11 * number),
            ["02134", "50010"][random.integers(2)],
            bool(random.integers(2)),
            TOWNS[random.integers(4)],
            round(90 * area + float(random.normal(50_000, 9000)), 2),
        ]


RECORDS = list(_records())
EXPECTED = [
    {
        name: str(cell).lower() if type(cell) in (bool, date) else cell
        for name, cell in zip(NAMES, record, strict=True)
    }
    for record in RECORDS
]


def read(content, format=None, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(content, format, ReadOptions(**options))


def take_as_large(monkeypatch):
    monkeypatch.setattr(delimited, "LARGE", 0)
    monkeypatch.setattr(parquet_files, "_FEW_ROWS", 0)
    monkeypatch.setattr(json, "LARGE", 0)
    monkeypatch.setattr(json_large, "_FIRST_PIECE", 0)
    for module in (json_large, records):
        monkeypatch.setattr(module, "BATCH_BYTES", 30)
    monkeypatch.setattr(records, "_BYTES_PER_KEY", 0)


def learn(table, names=None):
    return [table.infer(name) for name in names or table.names]


def shown(table, columns=None):
    """The rows as they are understood, by a model's `columns` or else as training would."""
    learned = learn(table) if columns is None else columns
    return [
        {column.name: show(column, value) for column, value in zip(learned, row, strict=True)}
        for row in table.values(learned, absent_is_missing=columns is None)
    ]


def lines(separator=",", number=str, day=str, gap="", pad="", names=NAMES, **dialect):
    def spell(cell):
        speller = {float: number, date: day}.get(type(cell), str)
        return pad + (gap if cell is None else speller(cell)) + pad

    file = io.StringIO()
    rows = [names, *([spell(cell) for cell in record] for record in RECORDS)]
    csv.writer(file, delimiter=separator, **dialect).writerows(rows)
    return file.getvalue().splitlines()


def text(rows=None, end="\n", encoding="utf-8", **how):
    return (end.join(rows or lines(**how)) + end).encode(encoding)


def marks(thousands, decimal):
    return lambda value: f"{value:,.2f}".translate({ord(","): thousands, ord("."): decimal})


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.set_properties({"created": datetime(2024, 1, 1)})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def parquet(frame):
    frame.write_parquet(file := io.BytesIO())
    return file.getvalue()


HEAD, *BODY = CLEAN = lines()
_ROWS = [dict(zip(NAMES, record, strict=True)) for record in RECORDS]
_FRAME = pl.DataFrame(_ROWS)
_SUMS = [sum(record[place] for record in RECORDS) for place in (1, 7)]
_NOTES = [["Read me"], ["Prices are in dollars."]]

FORMS = {
    "clean": text(),
    "semicolons": text(separator=";"),
    "tabs": text(separator="\t"),
    "bars": text(separator="|"),
    "separator line": text(["sep=;", *lines(";")]),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "byte-order mark": text(encoding="utf-8-sig"),
    "UTF-16": text(encoding="utf-16", separator="\t", end="\r\n"),
    "UTF-16 without a mark": text(encoding="utf-16-le"),
    "Windows-1252": text(encoding="cp1252"),
    "Windows-1252 with euros": text(encoding="cp1252", number=lambda value: f"{value} €"),
    "accents apart": text().replace("ü".encode(), "u\u0308".encode()),
    "Windows line ends": text(end="\r\n"),
    "old Mac line ends": text(end="\r"),
    "mixed line ends": text(CLEAN[:9], "\r\n") + text(CLEAN[9:20], "\r") + text(CLEAN[20:]),
    "no last line end": text().rstrip(),
    "decimal commas": text(separator=";", number=marks("", ",")),
    "quoted decimal commas": text(number=marks("", ",")),
    "thousands commas": text(number=marks(",", ".")),
    "thousands points": text(separator=";", number=marks(".", ",")),
    "thousands spaces": text(separator=";", number=marks("\u202f", ",")),
    "thousands apostrophes": text(number=marks("'", ".")),
    "dollars": text(number=lambda value: f"${value:,.2f}"),
    "percent": text(number=lambda value: f"{value}%"),
    "accounting": text(number=lambda value: f"({-value})" if value < 0 else f"{value}"),
    "exponents": text(number=lambda value: f"{value:.10E}"),
    "padded cells": text(pad="  ", names=[f" {name} " for name in NAMES]),
    "padded quotes": text([row.replace('","', '" , "') for row in lines(quoting=csv.QUOTE_ALL)]),
    "capital names": text(names=[name.upper() for name in NAMES]),
    "day first": text(day=lambda day: f"{day:%d/%m/%Y}"),
    "month first": text(day=lambda day: f"{day.month}/{day.day}/{day:%y}"),
    "month names": text(day=lambda day: f"{day:%b %d, %Y}"),
    **{f"missing as {gap}": text(gap=gap) for gap in ("NA", "n/a", "NULL", "NaN", "?", "#N/A")},
    "empty rows": text(["", HEAD, "", *BODY[:5], ",,,,,,,", "  ", *BODY[5:], ",,,,,,,", ""]),
    "empty columns": text([f",{row},," for row in CLEAN]),
    "separator after each row": text([HEAD, *(f"{row}," for row in BODY)]),
    "titles": text(["Sales, 2020", "Prepared for the board,,,,,,,", "", *CLEAN]),
    "export details": text(["# Exported: 2024-01-31", "Rows,40", *CLEAN]),
    "group names": text(["Key,Size,,Time,Place,,,Money", *CLEAN]),
    "footer": text([*CLEAN, "", "County office, sales register, April 2021"]),
    "padded footer": text([*CLEAN, "Source: the county,,,,,,,"]),
    "code fence": text(["```csv", *CLEAN, "```"]),
    "totals": text([*CLEAN, f"Total,{_SUMS[0]:.1f},,,,,,{_SUMS[1]:.2f}"]),
    "bare totals": text([*CLEAN, f",{_SUMS[0]:.1f},,,,,,{_SUMS[1]:.2f}"]),
    "averages": text([*CLEAN, f"Average,{_SUMS[0] / 40:.1f},,,,,,{_SUMS[1] / 40:.2f}"]),
    "repeated header": text([HEAD, *BODY[:20], HEAD, *BODY[20:]]),
    "second title": text(["North", HEAD, *BODY[:20], "South,,,,,,,", HEAD.upper(), *BODY[20:]]),
    "JSON": orjson.dumps(_ROWS),
    "JSON columns": orjson.dumps({"columns": _FRAME.to_dict(as_series=False)}),
    "JSON Lines": b"\r\n".join(map(orjson.dumps, _ROWS)) + b"\n\n",
    "Parquet": parquet(_FRAME),
    "Parquet of other types": parquet(
        _FRAME.cast({"town": pl.Categorical, "price": pl.Decimal(12, 2), "sold": pl.Datetime})
    ),
    "xlsx": workbook(Sales=[NAMES, *RECORDS]),
    "xlsx with titles": workbook(
        Notes=_NOTES,
        Sales=[
            [],
            [None, "Sales"],
            [],
            *([None, *row] for row in [NAMES, *RECORDS]),
            [],
            [None, "Total", 1],
        ],
    ),
}

# Saved forms that cannot be read for sure: the code of the refusal, and a word of its cure.
REFUSED = {
    "no header": (text(BODY), "no_header", "header"),
    "only thousands": (
        text(number=lambda value: f"{value + 5000:,.0f}"),
        "ambiguous_number",
        "decimal",
    ),
    "no day above 12": (text(day=lambda day: f"{day:03/%m/%Y}"), "ambiguous_date", "day_first"),
    "serial dates": (text([*CLEAN, "H9,1,1,43845,02134,true,Ames,1"]), "not_a_date", "43845"),
    "stray cell": (text([*CLEAN, "H9,12O,1,2020-01-01,02134,true,Ames,1"]), "not_a_number", "12O"),
    "units row": (text([HEAD, ",m²,,,,,,", *BODY]), "not_a_number", "units"),
    "units in cells": (text(number=lambda value: f"{value} kg"), "not_a_number", "kg"),
    "bare comma": (text().replace(b'"', b""), "ragged_row", "quotes"),
    "cut short": (text([*CLEAN, "H9,120"]), "ragged_row", "separators"),
    "name twice": (
        text([f"{HEAD},area", *(f"{row},1" for row in BODY)]),
        "duplicate_column",
        "Rename",
    ),
    "two sheets": (workbook(A=[NAMES, *RECORDS], B=[NAMES, *RECORDS]), "ambiguous_sheet", "'B'"),
}

# The wild files, with the options that each needs.
WILD = {
    "AirQualityUCI.csv": {"missing": ["-200"]},
    "Algerian_forest_fires.csv": {"missing": ["14.6 9"]},
    "Consumo_cerveja.csv": {"decimal": ","},
    "SeoulBikeData.csv": {},
    "auto_imports.csv": {"header": False},
    "gdp_per_capita.csv": {},
    "mpg.csv": {},
    "real_estate_valuation.xlsx": {},
}
