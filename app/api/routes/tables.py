"""The routes that take a table."""

from pathlib import Path

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from app.api import answers, media, openapi
from app.api.answers import Summary, UseCase
from app.api.bodies import Spool
from app.api.orders import Call
from app.api.replies import FileReply, JSONReply, Reply, to_json, type_header
from app.api.resources import resources_of
from app.api.visit import Visit, visit_of
from app.errors import Invalid
from app.schemas import results

router = APIRouter(tags=["Tables"])


@router.post("/predict", **openapi.for_use_case(answers.PREDICT, 200, results.Predictions))
async def predict(request: Request) -> Response:
    """A mean, its confidence interval and a prediction interval for each row, in order."""
    return await _answer(request, answers.PREDICT)


@router.post("/train", **openapi.for_training())
async def train(request: Request) -> Response:
    """Fit a model to the table and save it as the next version of its name."""
    resources, visit = resources_of(request), visit_of(request)
    key = _idempotency_key(visit.header(b"idempotency-key"))
    async with Spool(resources.intake) as spool:  # given back before the long wait
        call = await _receive(request, visit, spool)
        options, upload = await resources.dispatcher.read_training(call, key is not None)
        visit.job = job = await run_in_threadpool(resources.jobs.submit, upload, options, key)
    del call, upload
    if not options.wait:
        return JSONReply({"job": job}, 202, {"Location": f"{visit.prefix}/jobs/{job}"})
    card = await resources.jobs.outcome(job)
    summary = answers.summarise(card, card["rows"]["received"])
    return _reply(visit, summary, to_json(card), media.JSON, 201)


@router.post("/evaluate", **openapi.for_use_case(answers.EVALUATE, 200, results.Evaluation))
async def evaluate(request: Request) -> Response:
    """How well a model's intervals hold on a table with known outcomes, as figures or a picture."""
    return await _answer(request, answers.EVALUATE)


@router.post("/recalibrate", **openapi.for_use_case(answers.RECALIBRATE, 201, results.Card))
async def recalibrate(request: Request) -> Response:
    """A new version with the same fit, its bias and widths set from fresh outcomes."""
    return await _answer(request, answers.RECALIBRATE, 201)


@router.post("/inspect", **openapi.for_use_case(answers.INSPECT, 200, results.Inspection))
async def inspect(request: Request) -> Response:
    """Each column's type and the first rows, as they are read. Nothing is stored."""
    return await _answer(request, answers.INSPECT)


async def _answer(request: Request, case: UseCase, status: int = 200) -> Response:
    resources, visit = resources_of(request), visit_of(request)
    accept = media.negotiate(visit.headers.get(b"accept", b""), case.offers)
    async with Spool(resources.intake) as spool:
        call = await _receive(request, visit, spool)
        summary, body = await resources.dispatcher.answer(case, call, accept, spool)
        return _reply(visit, summary, body, accept, status)


async def _receive(request: Request, visit: Visit, spool: Spool) -> Call:
    declared = visit.headers.get(b"content-type", b"")
    kind, parameters = media.content_type(declared, media.TABLE_TYPES)
    body = await spool.read(visit, request.receive)
    return Call(body, kind, parameters, request.scope["query_string"], visit.models)


def _reply(
    visit: Visit, summary: Summary, body: bytes | Path, media_type: str, status: int
) -> Response:
    visit.rows, name, version, visit.warnings = summary
    headers = [type_header(media_type)]
    if name:
        visit.model = f"{name}@{version}"
        headers.append((b"model-version", b"%d" % version))
    if status == 201:
        headers.append((b"location", f"{visit.prefix}/models/{visit.model}".encode()))
    if isinstance(body, bytes):
        return Reply(body, status, headers)
    return FileReply(body, status, headers)


def _idempotency_key(header: str) -> str | None:
    if len(header) > openapi.MAX_IDEMPOTENCY_KEY:
        raise Invalid(
            "invalid_option",
            f"Idempotency-Key is over {openapi.MAX_IDEMPOTENCY_KEY} characters. Send a UUID.",
            option="Idempotency-Key",
        )
    return header or None
