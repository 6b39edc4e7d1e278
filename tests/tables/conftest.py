import pytest

from tests.tables.forms import take_as_large


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """Runs a test again with files taken as large ones are: by Polars, or in pieces."""
    if request.param == "large":
        take_as_large(monkeypatch)
