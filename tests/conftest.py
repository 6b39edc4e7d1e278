import os
from pathlib import Path

import pytest

from tests.servers import in_process


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    """The real app, with a real registry and pool. It is shared: use distinct model names."""
    with in_process(tmp_path_factory.mktemp("models")) as client:
        yield client


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("PUBLIC_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PUBLIC_DATA does not name the folder of public data sets")
    return Path(folder)
