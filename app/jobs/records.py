"""Job records. They, and not any queue or process, say what is to be done and what came of it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from sqlalchemy import ColumnElement, Connection, Row, case, func, select

from app import errors
from app.errors import Busy, Conflict, NotFound, Problem, Unavailable
from app.registry import Registry, catalog
from app.registry.catalog import Json
from app.registry.schema import UNFINISHED, jobs
from app.registry.store import File

STATUSES = (*UNFINISHED, "succeeded", "failed", "cancelled")
MOST_LOSSES = 3
KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Request:
    """What a job was asked to do. Equal requests may share an idempotency key."""

    checksum: str = field(compare=False)  # of the stored upload
    fingerprint: str  # of the table in it
    format: str | None
    options: Json


@dataclass(frozen=True)
class Run:
    """One try at a job. Once the record names another run, or none, this one changes nothing."""

    id: str
    job: str
    upload: str
    request: Request


class Records:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._reading = registry.database.reading
        self._writing = registry.database.writing

    def admit(self, request: Request, key: str | None, room: int) -> str | None:
        """The job that an earlier request with this key made. Refuses as `add` would."""
        with self._reading() as connection:
            return _admit(connection, request, key, room)

    def add(self, job: str, upload: str, request: Request, key: str | None, room: int) -> str:
        """Queue the job, unless its key has one already. Returns whichever it is."""
        row = {"id": job, "file": upload, "idempotency_key": key, "beats": 0, "losses": 0}
        with self._writing() as connection:
            if earlier := _admit(connection, request, key, room):
                return earlier
            connection.execute(jobs.insert(), row | vars(request) | _becomes("queued", progress=0))
        return job

    def withdraw(self, job: str) -> bool:
        """Forget a job that has not started."""
        with self._writing() as connection:
            return bool(connection.execute(jobs.delete().where(_queued(job))).rowcount)

    def get(self, job: str) -> Json:
        query = select(*jobs.c["status", "progress", "result", "error"]).where(jobs.c.id == job)
        with self._reading() as connection:
            row = connection.execute(query).first() if job.isalnum() else None
        if row is None:
            raise NotFound(
                "job_not_found",
                f"There is no job {job[:64]!r}. Check its id; finished jobs are kept for a week.",
            )
        return {"job": job, **row._asdict(), "error": row.error and _restored(row.error)}

    def counts(self) -> dict[str, int]:
        query = select(jobs.c.status, func.count()).group_by(jobs.c.status)
        with self._reading() as connection:
            return dict.fromkeys(STATUSES, 0) | {
                row[0]: row[1] for row in connection.execute(query)
            }

    def unfinished(self) -> list[Row[Any]]:
        query = select(*jobs.c["id", "run", "beats"]).where(jobs.c.status.in_(UNFINISHED))
        with self._reading() as connection:
            return list(connection.execute(query.order_by(jobs.c.updated_at)))

    def claim(self, job: str) -> Run | None:
        """Start a run, if the job is still waiting for one."""
        run = uuid4().hex
        with self._writing() as connection:
            row = _change(connection, _queued(job), _becomes("running", run=run))
        return row and Run(run, job, row.file, _request(row))

    def beat(self, progress: Mapping[str, float]) -> set[str]:
        """Note that these runs live, and how far they are. Returns those still wanted."""
        change = (
            jobs.update()
            .where(jobs.c.status == "running", jobs.c.run.in_(progress))
            .values(beats=jobs.c.beats + 1, progress=case(dict(progress), value=jobs.c.run))
        )
        with self._writing() as connection:
            return set(connection.scalars(change.returning(jobs.c.run)))

    def succeed(self, run: Run, card: Json, file: File) -> bool:
        """The version and the outcome are one commit, so a job gives at most one version."""
        with self._registry.changing() as connection:
            if not connection.scalar(select(jobs.c.id).where(_running(run.id))):
                return False
            card = catalog.add_version(connection, run.request.options["model"], card, file)
            _change(connection, _running(run.id), _becomes("succeeded", progress=1, result=card))
        return True

    def fail(self, run: str, problem: Problem) -> None:
        self._end(_running(run), "failed", error=_stored(problem))

    def abandon(self, job: str, problem: Problem) -> None:
        """Fail the job, whichever run has it."""
        self._end(_unfinished(job), "failed", error=_stored(problem))

    def cancel(self, job: str) -> None:
        self._end(_unfinished(job), "cancelled")

    def hand_back(self, run: str) -> None:
        """Queue the job again, through no fault of its own."""
        with self._writing() as connection:
            _change(connection, _running(run), _becomes("queued", progress=0))

    def lose(self, run: str, problem: Problem) -> None:
        """Queue the job again, or fail it if this keeps happening."""
        again = _running(run) & (jobs.c.losses < MOST_LOSSES - 1)
        with self._writing() as connection:
            _change(connection, again, _becomes("queued", progress=0, losses=jobs.c.losses + 1))
        self.fail(run, problem)

    def prune(self) -> None:
        old = jobs.c.updated_at < time.time() - KEPT_SECONDS
        with self._writing() as connection:
            connection.execute(jobs.delete().where(old, jobs.c.status.not_in(UNFINISHED)))

    def _end(self, which: ColumnElement[bool], status: str, **values: Any) -> None:
        with self._writing() as connection:
            row = _change(connection, which, _becomes(status, **values))
        if row:
            self._registry.files.discard(row.file)


def worker_lost() -> Unavailable:
    return Unavailable(
        "worker_lost",
        f"The process that ran this job died, {MOST_LOSSES} times. It may have run out of "
        "memory: train on fewer rows or features, or give it more.",
    )


def _admit(connection: Connection, request: Request, key: str | None, room: int) -> str | None:
    if key and (row := connection.execute(jobs.select().filter_by(idempotency_key=key)).first()):
        if _request(row) != request:
            raise Conflict(
                "idempotency_conflict",
                "This Idempotency-Key was used with another table or other options. "
                "Send a new key with each new request.",
            )
        return str(row.id)
    waiting = connection.execute(select(func.count()).where(jobs.c.status == "queued"))
    if waiting.scalar_one() >= room:
        raise Busy("queue_full", f"{room} trainings are waiting already. Try again shortly.")
    return None


def _change(connection: Connection, which: ColumnElement[bool], values: Json) -> Row[Any] | None:
    change = jobs.update().where(which).values(values)
    returned = jobs.c["file", "checksum", "fingerprint", "format", "options"]
    return connection.execute(change.returning(*returned)).first()


def _becomes(status: str, **values: Any) -> Json:
    return {"status": status, "run": None, "updated_at": time.time()} | values


def _queued(job: str) -> ColumnElement[bool]:
    return (jobs.c.id == job) & (jobs.c.status == "queued")


def _unfinished(job: str) -> ColumnElement[bool]:
    return (jobs.c.id == job) & jobs.c.status.in_(UNFINISHED)


def _running(run: str) -> ColumnElement[bool]:
    return (jobs.c.status == "running") & (jobs.c.run == run)


def _request(row: Row[Any]) -> Request:
    return Request(row.checksum, row.fingerprint, row.format, row.options)


def _stored(problem: Problem) -> Json:
    kind = next(kind for kind in type(problem).__mro__ if kind.__module__ == errors.__name__)
    return {"kind": kind.__name__, **vars(problem)}


def _restored(error: Json) -> Problem:
    problem: Problem = getattr(errors, error["kind"])(error["code"], error["detail"])
    problem.facts = error["facts"]
    return problem
