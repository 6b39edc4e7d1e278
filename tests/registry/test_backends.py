import subprocess
import sys

import pytest

from app.errors import Invalid
from app.jobs.cluster import run_worker
from app.registry import backends, open_registry
from tests.registry.support import opened

DATABASE = {"database_url": "postgresql://127.0.0.1/unused"}
STORE = {"store_url": "s3://unused"}
BROKER = {"broker_url": "redis://127.0.0.1"}


@pytest.mark.parametrize(
    ("mix", "reason"),
    [
        (BROKER, "BROKER_URL needs GIVEORTAKE_DATABASE_URL"),
        (BROKER | STORE, "BROKER_URL needs GIVEORTAKE_DATABASE_URL"),
        (DATABASE, "DATABASE_URL needs GIVEORTAKE_STORE_URL"),
        ({"store_url": "/mnt/models"}, "must start with s3://"),
        ({"database_url": "mysql://127.0.0.1"} | STORE, "must start with postgresql://"),
    ],
)
def test_a_mix_that_cannot_work_is_refused_with_its_reason(new_settings, mix, reason):
    with pytest.raises(Invalid, match=reason):
        backends.check_backends(new_settings(**mix))


def test_a_worker_needs_a_broker(new_settings):
    with pytest.raises(Invalid, match="BROKER_URL"):
        run_worker(new_settings())


def test_a_cluster_setting_without_the_extra_names_the_extra(new_settings, monkeypatch):
    monkeypatch.setattr(backends, "find_spec", lambda module: None)
    with pytest.raises(Invalid, match=r"giveortake\[cluster\]"):
        open_registry(new_settings(**STORE))


def test_one_machine_imports_no_cluster_migration_or_fitting_library(new_settings):
    settings = new_settings()
    with opened(settings):
        pass
    program = """
import sys
from app.jobs import Jobs
from app.registry import open_registry
from app.settings import Settings
settings = Settings(models_dir=sys.argv[1])
Jobs(settings, open_registry(settings)).close()
print(*sys.modules)
"""
    loaded = subprocess.check_output(
        [sys.executable, "-c", program, settings.models_dir], text=True
    )
    unwanted = {"alembic", "celery", "obstore", "psycopg", "redis", "sklearn", "statsmodels"}
    assert "sqlalchemy" in loaded.split()
    assert not unwanted & set(loaded.split())
