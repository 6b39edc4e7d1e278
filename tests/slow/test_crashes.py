"""A real server on one machine loses nothing that it has acknowledged."""

import random
import subprocess
from contextlib import suppress
from threading import Timer

import httpx
import psutil
import pytest

from tests.jobs.caller import Caller, calling, check_twenty_at_once, problem_of
from tests.jobs.scripted import Gate
from tests.registry.support import eventually, has_ended
from tests.servers import serving

KILLS = 50
TABLES = 5


class Ledger:
    """Makes random changes to one model, and remembers what was acknowledged."""

    def __init__(self, numbers):
        self.numbers = numbers  # what a model of each table predicts
        self.kept, self.deleted, self.jobs = {}, set(), {}
        self.live = {None}  # an unanswered change may have been made, or not
        self.random = random.Random(0)

    def change(self, caller):
        self.random.choice([self.train, self.submit, self.promote, self.delete])(caller)

    def train(self, caller):
        seed = self.random.randrange(TABLES)
        self.keep(caller.train("m", seed).raise_for_status().json()["version"], seed)

    def submit(self, caller):
        seed = self.random.randrange(TABLES)
        self.jobs[caller.submit("later", seed=seed)] = seed

    def keep(self, version, seed):
        assert version not in self.kept and version not in self.deleted
        self.kept[version] = seed

    def promote(self, caller):
        version = self.random.choice(list(self.kept))
        self.live.add(version)
        caller.promote("m", version).raise_for_status()
        self.live = {version}

    def delete(self, caller):
        if spare := sorted(set(self.kept) - self.live)[1:]:
            version = self.random.choice(spare)
            del self.kept[version]
            caller.delete(f"/models/m@{version}").raise_for_status()
            self.deleted.add(version)

    def check(self, caller):
        listed = caller.versions("m")
        assert set(self.kept) <= set(listed) and not self.deleted & set(listed)
        for version in listed:
            seeds = [self.kept[version]] if version in self.kept else range(TABLES)
            assert caller.numbers(f"m@{version}") in [self.numbers[seed] for seed in seeds]
        assert caller.predict("m@live").json().get("version") in self.live


def test_kill_9_at_random_moments(tmp_path):
    with calling(tmp_path) as caller:
        for seed in range(TABLES):
            caller.train("reference", seed)
        ledger = Ledger([caller.numbers(f"reference@{seed + 1}") for seed in range(TABLES)])
    moments = random.Random(1)
    for _ in range(KILLS):
        with calling(tmp_path, train_workers=1, max_queued_jobs=1000) as caller:
            ledger.check(caller)
            ledger.train(caller)  # the fitting process is warm from here on
            Timer(moments.uniform(0, 0.3), caller.server.process.kill).start()
            with suppress(httpx.TransportError):
                while True:
                    ledger.change(caller)
    with calling(tmp_path) as caller:
        for job, seed in ledger.jobs.items():
            if card := caller.ended(job)["result"]:
                assert caller.numbers(f"later@{card['version']}") == ledger.numbers[seed]
            else:  # it was running at three of the kills
                assert caller.job(job)["error"]["code"] == "worker_lost"
        eventually(lambda: 'giveortake_jobs{status="running"} 0' in caller.get("/metrics").text)
        ledger.check(caller)
        assert ledger.deleted and caller.versions("later")


def test_a_fit_ends_with_its_killed_server_and_runs_again_after_a_restart(tmp_path):
    gate = Gate(tmp_path / "gate")
    with calling(tmp_path) as caller:
        job = caller.submit("m", sheet=gate.sheet, key="key")
        fit = psutil.Process(gate.reached())
        caller.server.process.kill()
        eventually(lambda: has_ended(fit))
    with calling(tmp_path) as caller:
        gate.reached(after=fit.pid)
        gate.open()
        assert caller.train("m", sheet=gate.sheet, key="key").json() == caller.job(job)["result"]
        assert caller.versions("m") == [1]


def test_a_fitting_process_killed_while_idle_is_replaced(tmp_path):
    gate = Gate(tmp_path / "gate")
    with calling(tmp_path, train_workers=1) as caller:
        job = caller.submit("m", sheet=gate.sheet)
        fit = psutil.Process(gate.reached())
        gate.open()
        caller.ended(job)
        fit.kill()
        eventually(lambda: has_ended(fit))
        assert caller.train("m").status_code == 201


def test_twenty_trainings_at_once_on_two_workers(tmp_path):
    with serving(tmp_path, workers=2) as server, Caller(server) as caller:
        check_twenty_at_once([caller])
        for version in range(1, 21):
            caller.promote("crowd", version)
            assert {caller.predict("crowd@live").json()["version"] for _ in range(5)} == {version}


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", tmp_path]).returncode:
        pytest.skip("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_fails_writes_and_nothing_else(small_disk, tmp_path_factory):
    def fill():
        with suppress(OSError), (small_disk / "filler").open("ab", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))

    gate = Gate(tmp_path_factory.mktemp("gate") / "gate")
    with calling(small_disk) as caller:
        caller.train("m"), caller.train("m")
        job = caller.submit("m", sheet=gate.sheet)
        gate.reached()
        fill()
        gate.open()
        assert caller.ended(job)["error"]["code"] == "storage_unavailable"
        fill()
        refused = caller.train("m")
        assert problem_of(refused) == (503, "storage_unavailable")
        assert "No space left" in refused.json()["detail"]
        assert caller.numbers("m@1") == caller.numbers("m")
        assert caller.get("/health/ready").is_success
        (small_disk / "filler").unlink()
        assert caller.train("m").json()["version"] == 3
        eventually(lambda: not list(small_disk.glob("uploads/*")))
        assert caller.job(job)["status"] == "failed"
        assert len(list(small_disk.glob("versions/*"))) == 3
