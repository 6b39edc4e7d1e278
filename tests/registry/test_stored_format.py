import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from app.errors import Conflict
from app.registry import open_registry
from app.schemas.methods import METHODS
from app.schemas.results import Card
from app.settings import Settings
from tests.registry.stored_format import EXPECTED, FOLDER, MODELS, predictions
from tests.registry.support import opened, refusal


@pytest.fixture
def settings(tmp_path):
    return Settings(models_dir=shutil.copytree(FOLDER, tmp_path / "models"))


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_predicts_as_it_did(settings, name):
    expected = json.loads(EXPECTED.read_text())[name]
    with opened(settings) as registry:
        assert Card(**registry.card(name)).method == MODELS[name]["method"]
        found = predictions(registry, name)
    assert found == {column: pytest.approx(values, rel=1e-6) for column, values in expected.items()}


def test_every_method_is_stored():
    assert {options["method"] for options in MODELS.values()} == set(METHODS)


def test_a_folder_of_a_newer_format_is_left_untouched(settings):
    def contents():
        return {path: path.read_bytes() for path in settings.models_dir.rglob("*.*")}

    with closing(sqlite3.connect(settings.models_dir / "catalog.sqlite")) as catalog, catalog:
        catalog.execute("UPDATE alembic_version SET version_num = '9999'")
    before = contents()
    assert refusal(Conflict, open_registry, settings) == "newer_format"
    assert contents() == before
