import pytest

from app.settings import Settings


@pytest.fixture(scope="session")
def new_settings(tmp_path_factory):
    """Makes the settings of an empty registry."""
    return lambda **values: Settings(models_dir=tmp_path_factory.mktemp("registry"), **values)
