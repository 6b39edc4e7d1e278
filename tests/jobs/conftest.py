from contextlib import nullcontext

import pytest

from tests.registry.conftest import new_settings  # noqa: F401


@pytest.fixture(scope="session")
def working():
    """Provides whatever runs the jobs. On one machine, that is the service itself."""
    return nullcontext
