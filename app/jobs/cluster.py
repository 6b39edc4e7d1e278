"""A training worker. Celery hands it job ids; the same runner as on one machine does the rest."""

from contextlib import closing

from app.errors import Invalid
from app.jobs.runner import Runner
from app.registry import open_registry
from app.settings import Settings


def run_worker(settings: Settings) -> None:
    if settings.broker_url is None:
        raise Invalid(
            "invalid_setting",
            "A worker needs GIVEORTAKE_BROKER_URL. Without a broker, the service trains by itself.",
        )
    with (
        closing(open_registry(settings)) as registry,
        closing(Runner(settings, registry, on_end=lambda job: None)) as runner,
    ):
        # Only now: opening the registry has checked that the extra is installed.
        from celery import signals

        from app.jobs.broker import TASK, celery_app

        def train(job: str) -> None:
            runner.run(job)

        def hand_back(**_: object) -> None:
            runner.close()  # Celery would wait for the fits, which can take an hour

        def keep_logging(**_: object) -> None:
            """While this signal has a receiver, Celery leaves the caller's set-up alone."""

        app = celery_app(settings, registry)
        app.task(train, name=TASK, shared=False)
        signals.setup_logging.connect(keep_logging)
        signals.worker_shutting_down.connect(hand_back)
        # The threads only wait: each fit has a process of its own, which can be killed.
        app.Worker(
            pool_cls="threads",
            concurrency=settings.train_workers,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
            quiet=True,
        ).start()
