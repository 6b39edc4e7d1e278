"""How the program starts and ends: quickly, with one message, and with the user's files whole."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import BIN

PREDICT = "predict new_houses.csv --model houses"


def start(command, **streams):
    words = [BIN / "giveortake", *command.split()]
    return subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **streams)


def test_help_loads_no_numeric_library():
    command = [sys.executable, "-X", "importtime", BIN / "giveortake", "train", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "polars", "numba", "sqlalchemy", "matplotlib", "httpx"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict absent.csv --model houses", "absent.csv: No such file"),
        ("predict . --model houses", "Is a directory"),
        ("predict new_houses.csv --model absent", "absent"),
        ("inspect -", "[empty_file]"),
    ],
)
def test_a_failure_is_one_line(run, command, message):
    assert message in run(command).error


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("CACHE_MB", "lots", "GIVEORTAKE_CACHE_MB"),
        ("MODELS_DIR", "houses.csv/models", "houses.csv"),
    ],
)
def test_a_bad_setting_is_named(run, monkeypatch, name, value, message):
    monkeypatch.setenv(f"GIVEORTAKE_{name}", value)
    assert message in run("models").error


@pytest.mark.parametrize(
    ("output", "message"),
    [("a.txt", "extension"), ("absent/a.csv", "folder"), ("./new_houses.csv", "being read")],
)
def test_a_bad_output_is_refused_before_the_work(run, output, message):
    ran = run(f"{PREDICT} --output {output}")
    assert ran.status == 2
    assert message in ran.err


def test_an_unforeseen_failure_is_one_line_that_locates_it(run, monkeypatch):
    monkeypatch.setattr("app.cli.local.read_table", lambda *_: 1 / 0)
    error = run("inspect houses.csv").error
    assert "ZeroDivisionError" in error
    assert "test_endings.py:" in error


def test_a_failed_command_keeps_the_old_output(run, houses, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    Path("out.csv").write_text("old")
    before = set(Path().iterdir())
    assert "[missing_column]" in run("predict - --model houses -o out.csv", stdin=b"a,b\n1,2").error
    monkeypatch.setattr(Path, "replace", full_disk)
    assert "out.csv: No space left" in run(f"{PREDICT} -o out.csv").error
    assert Path("out.csv").read_text() == "old"
    assert set(Path().iterdir()) == before


def test_a_replaced_output_keeps_its_link_and_permissions(run, houses):
    Path("private.csv").touch(0o600)
    Path("link.csv").symlink_to("private.csv")
    run(f"{PREDICT} -o link.csv")
    assert Path("private.csv").read_text() == run(PREDICT).out
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("command", [PREDICT, "inspect houses.csv", "key"])
def test_a_closed_pipe_ends_it_quietly(houses, monkeypatch, command):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    with start(command, stdout=writer) as process:
        os.close(writer)
        assert process.stderr.read() == ""
    assert process.returncode == 1


def test_an_interrupt_ends_it_quietly(run):
    os.mkfifo("slow.csv")
    # Opening the pipe waits until the program has opened its other end.
    with start("inspect slow.csv") as process, Path("slow.csv").open("wb"):
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == ""
    assert process.returncode == 130
