import pytest
from starlette.testclient import TestClient

from app.main import create_app
from app.settings import Settings
from tests.api.support import train


@pytest.fixture(scope="session")
def model(client):
    """The name of an `ols` model of `homes`, at version 1."""
    return train(client, "api-homes")["model"]


@pytest.fixture(scope="session")
def sibling(client):
    """Makes a client of an app with other settings, which shares the session's models and pools."""

    def connect(address="192.0.2.7", headers=None, **settings):
        app = create_app(Settings(**settings))
        caller = TestClient(app, "http://localhost", headers=headers, client=(address, 1))
        caller.app_state.update(client.app_state)
        caller.portal = client.portal
        return caller

    return connect
