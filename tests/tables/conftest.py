import pytest

from app.tables.formats import delimited, parquet


@pytest.fixture(params=["small", "large"])
def either_size(request, monkeypatch):
    """Runs a test again with files taken as large ones are, through Polars."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE", 0)
        monkeypatch.setattr(parquet, "_FEW_ROWS", 0)
