"""Each default limit at its real size, on a server with a cap on each process's memory."""

import io
import zipfile

import httpx
import polars as pl
import pytest

from app.schemas.options import MAX_NAMES_LISTED, MAX_RESAMPLES
from app.service.predict import MAX_REPLY_NUMBERS
from app.settings import MB
from app.tables.limits import MAX_CELLS, MAX_COLUMNS, MAX_LABELS, MAX_ROWS, MAX_UNPACKED_MB
from tests.api.support import CSV, JSON, PARQUET, XLSX, as_file, homes, problem, train, training
from tests.servers import BIN, serving

MEMORY_CAP = 6 * 1024 * MB
SECONDS_TO_ANSWER, SECONDS_TO_REFUSE = 180, 30
PREDICT = "/predict?model=area"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    command = ["prlimit", f"--data={MEMORY_CAP}", BIN / "giveortake", "serve"]
    with (
        serving(tmp_path_factory.mktemp("models"), command=command, answer_workers=1) as server,
        httpx.Client(base_url=server.url, timeout=SECONDS_TO_ANSWER) as client,
    ):
        train(client, "area", features=["area"])
        yield client


def predicting(content, query=""):
    return {"url": PREDICT + query, "content": content, "headers": CSV | {"Accept": PARQUET}}


def ones(rows, columns):
    header = ",".join(["area", *(f"c{number}" for number in range(1, columns))]).encode()
    return header + b"\n" + (b"1," * (columns - 1) + b"1\n") * rows


def body_size(extra):
    header, row = b"area,note\n", b"100," + b"n" * 1019 + b"\n"
    content = header + row * (512 * MB // len(row) - 1)
    return predicting(content + b"100,".ljust(512 * MB - len(content) + extra, b"n"))


def chunked_body_size(extra):
    request = body_size(extra)
    whole = request["content"]
    return request | {"content": (whole[at : at + MB] for at in range(0, len(whole), MB))}


def rows(extra):
    return predicting(ones(MAX_ROWS + extra, 1))


def columns(extra):
    return predicting(ones(2, MAX_COLUMNS + extra))


def cells(extra):
    return predicting(ones(MAX_CELLS // 100 + extra, 100))


def labels(extra):
    names = b"".join(b"%d,k%d\n" % (number % 7, number) for number in range(MAX_LABELS + extra))
    url = "/train?model=labels&target=y&method=ols&categorical=key&features=key"
    return {"url": url, "content": b"y,key\n" + names, "headers": CSV}


def reply_size(extra):
    thresholds = ",".join(map(str, range(95)))
    return predicting(ones(MAX_REPLY_NUMBERS // 100 + extra, 1), f"&thresholds={thresholds}")


def unpacked_parquet(extra):
    count = MAX_UNPACKED_MB * 16 + (160 if extra else -160)  # 1% to either side
    notes = pl.int_range(count).cast(pl.String).str.pad_end(MB // 16, "n")
    frame = pl.select(area=pl.repeat(100, count), note=notes)
    return predicting(as_file(frame, "parquet")) | {"headers": {"Content-Type": PARQUET}}


def unpacked_xlsx(extra):
    file = io.BytesIO(as_file(homes(), "xlsx"))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        size = MAX_UNPACKED_MB * MB - sum(member.file_size for member in archive.infolist())
        archive.writestr("xl/media/image1.bmp", bytes(size + extra))
    return predicting(file.getvalue()) | {"headers": {"Content-Type": XLSX}}


def nesting(extra):
    depth = 1024 - 3 + extra
    content = b'{"rows": [{"area": 1, "note": %b}]}' % (b"[" * depth + b"]" * depth)
    return {"url": PREDICT, "content": content, "headers": JSON}


def resamples(extra):
    body = training("resampled", method="bootstrap", resamples=MAX_RESAMPLES + extra)
    return {"url": "/train", "json": body}


def names_listed(extra):
    body = training("listed", exclude=["town"] * (MAX_NAMES_LISTED + extra))
    return {"url": "/train", "json": body}


@pytest.mark.parametrize(
    ("request_at", "status", "code"),
    [
        (body_size, 413, "body_too_large"),
        (chunked_body_size, 413, "body_too_large"),
        (rows, 413, "too_many_rows"),
        (columns, 413, "too_many_columns"),
        (cells, 413, "too_many_cells"),
        (reply_size, 413, "reply_too_large"),
        (unpacked_parquet, 413, "unpacks_too_large"),
        (unpacked_xlsx, 413, "unpacks_too_large"),
        (nesting, 400, "invalid_json"),
        (resamples, 422, "invalid_option"),
        (names_listed, 422, "invalid_option"),
    ],
)
def test_works_at_the_limit_and_refuses_past_it(service, request_at, status, code):
    reply = service.post(**request_at(0))
    assert reply.is_success, reply.text
    problem(service.post(**request_at(1), timeout=SECONDS_TO_REFUSE), status, code)


def test_labels_are_read_up_to_their_limit(service):
    # The table is read; it is the linear method that has no use for so many.
    problem(service.post(**labels(0)), 422)
    problem(service.post(**labels(1), timeout=SECONDS_TO_REFUSE), 413, "too_many_labels")
