"""The compose file, as Docker Compose resolves it. Nothing is started."""

import json
import os
import subprocess

import pytest

from app.settings import Settings
from tests.deploy.journey import KEY, PROJECT, run

RESOLVE = ["docker-compose", f"--file={PROJECT}/docker-compose.yml", f"--env-file={os.devnull}"]
BARE = {"PATH": os.environ["PATH"]}
PASSWORD = "a-password-for-these-tests"


def resolve(*flags, **variables):
    env = BARE | {"GIVEORTAKE_ADMIN_KEYS": KEY} | variables
    return json.loads(run(*RESOLVE, *flags, "config", "--format=json", env=env))["services"]


@pytest.fixture(scope="module")
def services():
    return resolve("--profile=cluster", CLUSTER_PASSWORD=PASSWORD)


def test_it_asks_for_a_key():
    done = subprocess.run([*RESOLVE, "config"], env=BARE, capture_output=True, text=True)
    assert done.returncode != 0
    assert "GIVEORTAKE_ADMIN_KEYS" in done.stderr


def test_a_key_is_all_that_one_machine_needs():
    assert set(resolve()) == {"giveortake", "nginx"}


def test_only_gateways_are_published_and_only_on_loopback(services):
    published = {
        name: [port["host_ip"] for port in service["ports"]]
        for name, service in services.items()
        if "ports" in service
    }
    assert published == {"nginx": ["127.0.0.1"], "cluster-nginx": ["127.0.0.1"]}


@pytest.mark.parametrize("name", ["giveortake", "replica", "worker", "nginx", "cluster-nginx"])
def test_containers_are_confined(services, name):
    assert services[name]["read_only"]
    assert services[name]["cap_drop"] == ["ALL"]


def test_no_secret_has_a_default():
    secrets = [
        value
        for service in resolve("--profile=cluster").values()
        for name, value in service.get("environment", {}).items()
        if "PASSWORD" in name or "SECRET" in name or "PREDICT_KEYS" in name
    ]
    assert set(secrets) == {""}


@pytest.mark.parametrize("name", ["redis", "s3"])
def test_a_store_does_not_start_without_a_password(services, name):
    script = services[name]["command"][-1].replace("$$", "$")
    done = subprocess.run(["/bin/sh", "-c", script], env={"PATH": os.devnull}, capture_output=True)
    assert b"CLUSTER_PASSWORD" in done.stderr


@pytest.mark.parametrize("name", ["giveortake", "replica", "worker"])
def test_the_service_knows_and_accepts_its_settings(services, name, monkeypatch):
    for variable, value in services[name]["environment"].items():
        monkeypatch.setenv(variable, value)
        if variable.startswith("GIVEORTAKE_"):
            assert variable.removeprefix("GIVEORTAKE_").lower() in Settings.model_fields
    settings = Settings()
    assert settings.admin_keys == [KEY]
    assert bool(settings.broker_url) == (name != "giveortake")
