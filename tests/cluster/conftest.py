import subprocess
from contextlib import contextmanager

import pytest

from app.settings import Settings
from tests.cluster import services
from tests.jobs.scripted import COMMAND
from tests.registry.support import environment


@pytest.fixture(scope="session")
def cluster():
    with services.cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def new_settings(cluster, tmp_path_factory):
    """Makes the settings of an empty registry, which must not need its models folder."""
    unused = tmp_path_factory.mktemp("cluster") / "models"
    yield lambda **values: Settings(models_dir=unused, **cluster.new_urls(), **values)
    assert not unused.exists()


@pytest.fixture(scope="session")
def working():
    """Provides a `giveortake worker`."""

    @contextmanager
    def working(settings):
        with subprocess.Popen([*COMMAND, "worker"], env=environment(settings)) as worker:
            try:
                yield worker
                worker.terminate()
                worker.wait(60)
            finally:
                worker.kill()

    return working
