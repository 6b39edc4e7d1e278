import io
import json
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from app.cli import main
from app.settings import ONE_NATIVE_THREAD
from tests.servers import serving

EXAMPLES = Path(__file__).parents[2] / "examples"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a command that failed."""
        assert (self.status, self.out) == (1, "")
        [line] = self.err.splitlines()
        return line


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """Runs the program in this process, in a folder that holds the example tables."""
    for table in EXAMPLES.glob("*.csv"):
        (tmp_path / table.name).write_bytes(table.read_bytes())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it
    for name, value in ONE_NATIVE_THREAD.items():
        monkeypatch.setenv(name, value)  # as the program will, but undone afterwards
    for name in ("URL", "KEY", "MODELS_DIR"):
        monkeypatch.delenv(f"GIVEORTAKE_{name}", raising=False)

    def run(command, *words, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["giveortake", *command.split(), *words])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def houses(run):
    """The card of a model in the local folder."""
    return run("train houses.csv --model houses --target price --method ols --id id --json").json


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with serving(
        tmp_path_factory.mktemp("models"), admin_keys="--secret", train_workers=1
    ) as server:
        yield server.url


@pytest.fixture
def remote(service, run, monkeypatch):
    monkeypatch.setenv("GIVEORTAKE_URL", service)
    monkeypatch.setenv("GIVEORTAKE_KEY", "--secret")
    return service
