"""Jobs on any back end. tests/cluster runs these again on Celery, PostgreSQL and S3."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

import psutil
import pytest

from app.errors import Busy, Conflict, Invalid, NotFound, Unavailable
from app.jobs import Jobs, Upload, fitter, records
from app.schemas.options import TrainOptions
from tests.jobs.scripted import PROGRAM, SECRET, Gate
from tests.registry.support import OPTIONS, eventually, opened, refusal, stored, table


class Service(NamedTuple):
    registry: Any
    jobs: Any

    def submit(self, model, key=None, content=None, format="csv", **options):
        upload = Upload(content or table(), format)
        return self.jobs.submit(upload, TrainOptions(model=model, **OPTIONS | options), key)

    def outcome(self, job):
        return asyncio.run(self.jobs.outcome(job))

    def files(self):
        """The model files, once no upload is left."""
        eventually(lambda: not stored(self.registry, "uploads"))
        return stored(self.registry, "versions")


@pytest.fixture(scope="module")
def start(working):
    @contextmanager
    def start(settings):
        with (
            opened(settings) as registry,
            closing(Jobs(settings, registry)) as jobs,
            working(settings),
        ):
            yield Service(registry, jobs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitter, "PROGRAM", PROGRAM)
        yield start


@pytest.fixture(scope="module")
def service(start, new_settings):
    with start(new_settings(train_workers=1, max_queued_jobs=2)) as service:
        yield service


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path / "gate")


def test_a_job_shows_its_progress_and_then_its_card(service, gate):
    job = service.submit("shown", sheet=gate.sheet)
    process = psutil.Process(gate.reached())
    eventually(lambda: service.jobs.get(job)["progress"] == 0.5)
    assert service.jobs.get(job)["status"] == "running"
    assert process.nice() == min(psutil.Process().nice() + fitter.NICENESS, 19)
    gate.open()
    card = service.outcome(job)
    assert card == service.registry.card("shown@1")
    done = {"job": job, "status": "succeeded", "progress": 1, "result": card, "error": None}
    assert service.jobs.cancel(job) == done


def test_a_table_can_be_a_file_or_a_json_request(service, tmp_path):
    path = tmp_path / "spooled"
    numbers = list(range(30))
    path.write_text(f'{{"model": "x", "columns": {{"x": {numbers}, "y": {numbers[::-1]}}}}}')
    job = service.submit("spooled", content=path, format="request")
    path.unlink()
    assert service.outcome(job)["rows"]["used"] == 30


def test_a_problem_keeps_its_class_code_and_facts_and_leaves_nothing(service):
    before = service.files()
    job = service.submit("failed", content=table() + b"\n41,12O")
    with pytest.raises(Invalid) as caught:
        service.outcome(job)
    assert caught.value.code == "not_a_number"
    assert caught.value.facts.items() >= {"column": "y", "row": 40}.items()
    assert service.jobs.get(job)["status"] == "failed"
    assert service.files() == before
    assert service.outcome(service.submit("failed"))["version"] == 1


@pytest.mark.parametrize(
    ("sheet", "code"),
    [("raise:memory", "out_of_memory"), ("raise:bug", "fit_failed"), ("die", "fit_crashed")],
)
def test_a_broken_fit_fails_its_own_job_only(service, sheet, code, caplog):
    broken, next_one = service.submit("broken", sheet=sheet), service.submit("next")
    assert refusal(Unavailable, service.outcome, broken) == code
    assert SECRET not in service.jobs.get(broken)["error"].detail + caplog.text
    assert service.outcome(next_one)["model"] == "next"


def test_the_queue_is_bounded_and_a_cancelled_fit_really_stops(service, gate):
    before = service.files()
    running = service.submit("cancelled", sheet=gate.sheet)
    process = gate.reached()
    waiting = [service.submit("cancelled", key) for key in ("first", "second")]
    assert refusal(Busy, service.submit, "cancelled") == "queue_full"
    assert service.submit("cancelled", "first") == waiting[0]
    assert service.jobs.counts().items() >= {"queued": 2, "running": 1}.items()
    for job in [*waiting, running]:
        assert service.jobs.cancel(job)["status"] == "cancelled"
    assert refusal(Conflict, service.outcome, running) == "job_cancelled"
    eventually(lambda: not psutil.pid_exists(process))
    assert service.files() == before


def test_one_idempotency_key_gives_one_version(service):
    with ThreadPoolExecutor(4) as threads:
        [job] = set(threads.map(lambda _: service.submit("once", "key"), range(4)))
    assert service.outcome(job)["version"] == 1
    assert service.submit("once", "key", wait=False) == job
    for change in ({"seed": 1}, {"content": table(1)}):
        assert refusal(Conflict, service.submit, "once", "key", **change) == "idempotency_conflict"
    assert service.files() and service.registry.card("once")["version"] == 1


def test_a_run_that_was_given_up_for_lost_cannot_add_a_version(service, gate):
    job = service.submit("twice", sheet=gate.sheet)
    first = gate.reached()
    catalog = records.Records(service.registry)
    [lost] = catalog.unfinished()
    assert catalog.claim(job) is None
    catalog.lose(lost.run, records.worker_lost())
    gate.reached(after=first)
    assert not catalog.succeed(records.Run(lost.run, job, "", None), {}, None)
    gate.open()
    assert service.outcome(job)["version"] == service.registry.card("twice")["version"] == 1


def test_old_records_go_and_unfinished_jobs_stay(service, gate, monkeypatch):
    finished = service.submit("old")
    service.outcome(finished)
    unfinished = service.submit("old", sheet=gate.sheet)
    gate.reached()
    monkeypatch.setattr(records, "KEPT_SECONDS", -60)
    monkeypatch.setattr("app.registry.files.GRACE_SECONDS", -60)
    service.jobs.tidy()
    assert len(stored(service.registry, "uploads")) == 1
    for job in (finished, "no\0such"):
        assert refusal(NotFound, service.jobs.get, job) == "job_not_found"
    gate.open()
    assert service.outcome(unfinished)["version"] == 2


def test_a_fit_past_its_time_limit_is_killed(start, new_settings, gate):
    with start(new_settings(train_timeout=0.2, train_workers=1)) as service:
        job = service.submit("slow", sheet=gate.sheet)
        assert refusal(Invalid, service.outcome, job) == "train_timeout"
        assert service.files() == []


def test_a_job_that_a_shutdown_interrupts_runs_after_the_next_start(start, new_settings, gate):
    settings = new_settings(train_workers=1)
    with start(settings) as service:
        job = service.submit("resumed", sheet=gate.sheet)
        first = gate.reached()
    assert not psutil.pid_exists(first)
    with start(settings) as service:
        gate.reached(after=first)
        gate.open()
        assert service.outcome(job)["version"] == 1
