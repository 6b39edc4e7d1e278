"""What a serving process opens at its start and closes at its end."""

import asyncio
import logging.config
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, closing
from dataclasses import dataclass

from starlette.requests import Request
from threadpoolctl import threadpool_limits

from app.api import logs, memory
from app.api.bodies import Intake, remove_stale_spools
from app.api.dispatch import Dispatcher
from app.api.metrics import Metrics
from app.fitted.warmup import compile_kernels
from app.jobs import Jobs
from app.registry import Registry, open_registry
from app.settings import Settings


@dataclass(frozen=True, slots=True)
class Resources:
    registry: Registry
    jobs: Jobs
    intake: Intake
    dispatcher: Dispatcher
    metrics: Metrics
    request_log: logs.RequestLog


def resources_of(request: Request) -> Resources:
    resources: Resources = request.scope["state"]["resources"]
    return resources


@asynccontextmanager
async def open_resources(settings: Settings) -> AsyncIterator[dict[str, Resources]]:
    """No request is taken before this yields, so a service that answers is ready."""
    logging.config.dictConfig(logs.configuration(settings.log_level))
    remove_stale_spools()
    with ExitStack() as stack:
        if trimming := memory.keep_heap_small():
            stack.callback(trimming.stop)
        request_log = stack.enter_context(closing(logs.RequestLog(settings.log_level)))
        metrics = stack.enter_context(closing(Metrics()))
        registry = stack.enter_context(closing(open_registry(settings)))
        compile_kernels()
        stack.enter_context(threadpool_limits(1))  # requests, not one product, share the cores
        jobs = stack.enter_context(closing(Jobs(settings, registry)))
        dispatcher = stack.enter_context(closing(Dispatcher(settings, registry)))
        stack.callback(asyncio.create_task(_watch_cache(registry, metrics)).cancel)
        memory.calm_collector()
        yield {
            "resources": Resources(
                registry, jobs, Intake(settings), dispatcher, metrics, request_log
            )
        }


async def _watch_cache(registry: Registry, metrics: Metrics) -> None:
    """Each worker has its own cache, and a scrape reaches only one of them."""
    while True:
        metrics.note_cache(registry.cache_stats())
        await asyncio.sleep(1)
