"""Health checks and metrics."""

from typing import Literal

from fastapi import APIRouter, Request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Gauge, generate_latest
from pydantic import BaseModel
from starlette.responses import PlainTextResponse, Response

from app.api.resources import resources_of
from app.errors import Unavailable
from app.jobs import Jobs


class Health(BaseModel):
    status: Literal["live", "ready"]


router = APIRouter(tags=["Operations"])


@router.get("/health/live")
async def live() -> Health:
    """The process answers."""
    return Health(status="live")


@router.get("/health/ready")
async def ready() -> Health:
    """The catalog has been opened and the kernels are compiled. A later outage does not show."""
    return Health(status="ready")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """Counts of all workers, in Prometheus' text format."""
    resources = resources_of(request)
    resources.metrics.note_cache(resources.registry.cache_stats())
    text = resources.metrics.expose() + _catalog_metrics(resources.jobs)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _catalog_metrics(jobs: Jobs) -> bytes:
    registry = CollectorRegistry()
    up = Gauge("giveortake_catalog_up", "Whether the catalog answers.", registry=registry)
    counts = Gauge("giveortake_jobs", "Job records, by status.", ["status"], registry=registry)
    try:
        for status, count in jobs.counts().items():
            counts.labels(status).set(count)
        up.set(1)
    except Unavailable:
        up.set(0)
    return generate_latest(registry)
