import os
from pathlib import Path

import numpy as np
import pytest

from tests.calls import Calls
from tests.servers import in_process


@pytest.fixture(scope="session")
def shared_models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def client(shared_models):
    """The real app, with a real registry and pool. It is shared: use distinct model names."""
    with in_process(shared_models) as client:
        yield client


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("PUBLIC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PUBLIC_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture
def calls(client):
    return Calls(client)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
