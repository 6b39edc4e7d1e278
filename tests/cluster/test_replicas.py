"""Two replicas and their workers as real processes, with parts of the cluster taken away."""

import json
import shutil
import subprocess
from base64 import b64decode
from threading import get_ident

import psutil
import pytest
import redis
from sqlalchemy import event

from app.jobs.records import MOST_LOSSES
from app.settings import Settings
from tests.jobs.caller import calling, check_twenty_at_once, problem_of
from tests.jobs.scripted import COMMAND, Gate
from tests.registry.stored_format import FOLDER, MODELS, predictions
from tests.registry.support import environment, eventually, has_ended, opened, publish, stored

UNAVAILABLE = 503, "storage_unavailable"


@pytest.fixture(scope="module")
def settings(new_settings):
    return new_settings()


@pytest.fixture(scope="module")
def replicas(settings):
    given = settings.model_dump(exclude_unset=True)
    with calling(**given) as one, calling(**given) as other:
        yield one, other


@pytest.fixture
def registry(settings):
    with opened(settings) as registry:
        yield registry


@pytest.fixture
def broker(settings):
    with redis.Redis.from_url(settings.broker_url) as broker:
        broker.flushall()
        yield broker


def test_what_one_replica_trains_the_other_serves(replicas, settings, working):
    one, other = replicas
    with working(settings), working(settings):
        for version in (1, 2):
            one.train("shared", seed=version)
            assert other.numbers(f"shared@{version}") == one.numbers("shared")
            one.promote("shared", version)
            eventually(lambda: other.numbers("shared@live") == one.numbers("shared@live"))
        check_twenty_at_once(replicas)


def test_a_job_waits_for_a_worker_and_outlasts_an_empty_redis(
    replicas, settings, working, cluster, broker
):
    def messages():
        return [
            json.loads(raw)
            for key in broker.scan_iter(_type="list")
            for raw in broker.lrange(key, 0, -1)
        ]

    job = replicas[0].submit("patient")
    message = messages()[0]
    assert message["content-type"] == "application/json"
    assert json.loads(b64decode(message["body"]))[:2] == [[job], {}]
    with cluster.redis.stopped():
        assert replicas[1].job(job)["status"] == "queued"
    eventually(messages)
    [queue] = broker.scan_iter(_type="list")
    broker.lpush(queue, json.dumps(message))  # and is delivered twice
    with working(settings):
        assert replicas[1].ended(job)["status"] == "succeeded"
        eventually(lambda: not messages())
    assert replicas[0].versions("patient") == [1]


def test_the_job_of_a_killed_worker_finishes_on_another(replicas, settings, working, tmp_path):
    gate = Gate(tmp_path / "gate")
    with working(settings) as worker:
        job = replicas[0].submit("moved", sheet=gate.sheet)
        fit = psutil.Process(gate.reached())
        worker.kill()
        eventually(lambda: has_ended(fit))
    with working(settings):
        gate.reached(after=fit.pid)
        gate.open()
        assert replicas[1].ended(job)["status"] == "succeeded"
    assert replicas[0].versions("moved") == [1]


def test_a_job_that_kills_every_worker_fails(replicas, settings, working, tmp_path):
    gate, fit = Gate(tmp_path / "gate"), None
    job = replicas[0].submit("fatal", sheet=gate.sheet)
    for _ in range(MOST_LOSSES):
        with working(settings) as worker:
            fit = gate.reached(after=fit)
            worker.kill()
    ended = replicas[1].ended(job)
    assert (ended["status"], ended["error"]["code"]) == ("failed", "worker_lost")


class TestOutages:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def worker(settings, working):
        with working(settings):
            yield

    @pytest.mark.parametrize(
        ("part", "how"),
        [
            ("postgres", "stopped"),
            ("postgres", "frozen"),
            ("redis", "stopped"),
            ("redis", "frozen"),
            ("s3", "frozen"),  # stopped, moto's server would forget its files
        ],
    )
    def test_loaded_models_go_on_and_the_rest_recovers(self, replicas, cluster, part, how):
        one, name = replicas[0], f"{part}-{how}"
        one.train(name), one.train(name, seed=1)
        before = one.numbers(name)
        with getattr(getattr(cluster, part), how)():
            assert problem_of(one.train(name)) == UNAVAILABLE
            if part == "postgres":
                assert problem_of(one.get("/models")) == UNAVAILABLE
            if part == "s3":
                assert problem_of(one.predict(f"{name}@1")) == UNAVAILABLE
            assert one.numbers(name) == one.numbers(f"{name}@2") == before
            assert one.get("/health/ready").status_code == 200
        eventually(lambda: one.get("/models").is_success)
        assert one.train(name).json()["version"] == 3
        assert one.numbers(f"{name}@1") == one.numbers(name)

    def test_a_fit_that_ends_while_postgres_is_down_is_not_lost(
        self, replicas, registry, cluster, tmp_path
    ):
        one, gate = replicas[0], Gate(tmp_path / "gate")
        job = one.submit("kept", sheet=gate.sheet)
        gate.reached()
        before = stored(registry, "versions")
        with cluster.postgres.stopped():
            gate.open()
            eventually(lambda: stored(registry, "versions") != before)
            assert problem_of(one.get(f"/jobs/{job}")) == UNAVAILABLE
        eventually(lambda: one.job(job).get("status") == "succeeded")
        assert one.versions("kept") == [1]


def test_a_loaded_model_needs_no_query(registry):
    publish(registry, "hot")
    registry.load("hot")
    asking = []
    event.listen(registry.database.engine, "checkout", lambda *_: asking.append(get_ident()))
    for _ in range(1000):
        registry.load("hot")
    assert get_ident() not in asking
    registry.card("hot")
    assert get_ident() in asking


def test_the_copy_command_keeps_every_methods_card_and_predictions(new_settings, tmp_path):
    there, origin, back = new_settings(), tmp_path / "origin", tmp_path / "back"
    shutil.copytree(FOLDER, origin)
    for flags in (["--from", origin], ["--to", back]):
        subprocess.run([*COMMAND, "copy", *flags], env=environment(there), check=True)
    found = []
    for settings in (Settings(models_dir=origin), there, Settings(models_dir=back)):
        with opened(settings) as registry:
            found.append([(registry.card(name), predictions(registry, name)) for name in MODELS])
    assert found[0] == found[1] == found[2]
