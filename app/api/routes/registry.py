"""Stored models, their aliases, and training jobs."""

from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from app.api import media, openapi, problems
from app.api.bodies import TINY, Spool
from app.api.orders import json_object
from app.api.replies import JSONReply
from app.api.resources import resources_of
from app.api.visit import visit_of
from app.errors import TooLarge
from app.schemas import results
from app.schemas.parsing import parse_options

MAX_PAGE = 1000
LAST_VERSION = 999_999_999

Name = Annotated[str, Path(examples=["houses"])]
Model = Annotated[str, Path(examples=["houses@3"], description="`name`, `name@3` or `name@alias`.")]
Alias = Annotated[str, Path(examples=["production"])]
JobId = Annotated[str, Path(description="As `/train` gave it.")]


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Paging(_Options):
    limit: int = Field(100, ge=1, le=MAX_PAGE, description="Entries on a page.")


class ModelPaging(_Paging):
    after: str | None = Field(None, description="The `next` of the page before.")


class VersionPaging(_Paging):
    after: int | None = Field(None, ge=0, le=LAST_VERSION, description="The last page's `next`.")


class Deletion(_Options):
    all: bool = Field(False, description="Delete every version of a name.")


class AliasTarget(_Options):
    version: int = Field(
        ge=1, le=LAST_VERSION, strict=True, examples=[3], description="The version to point to."
    )


class Pointer(BaseModel):
    model: str
    alias: str
    version: int


router = APIRouter()


@router.get("/models", tags=["Models"], response_model=results.ModelPage)
def list_models(request: Request, paging: Annotated[ModelPaging, Query()]) -> Response:
    """Each model's newest version, by name."""
    return JSONReply(resources_of(request).registry.models(paging.limit, paging.after))


@router.get("/models/{model}", tags=["Models"], response_model=results.Card)
def get_card(request: Request, model: Model) -> Response:
    """What a version was trained on, how well it did, and what it guarantees."""
    return JSONReply(resources_of(request).registry.card(model))


@router.delete("/models/{model}", tags=["Models"], status_code=204)
def delete_model(request: Request, model: Model, deletion: Annotated[Deletion, Query()]) -> None:
    """Delete `name@version`, or every version of `name` with `all=true`."""
    resources_of(request).registry.delete(model, deletion.all)


@router.get("/models/{name}/versions", tags=["Models"], response_model=results.VersionPage)
def list_versions(
    request: Request, name: Name, paging: Annotated[VersionPaging, Query()]
) -> Response:
    """The versions of one model."""
    return JSONReply(resources_of(request).registry.versions(name, paging.limit, paging.after))


@router.put(
    "/models/{name}/aliases/{alias}",
    tags=["Models"],
    response_model=Pointer,
    openapi_extra=openapi.json_body(AliasTarget),
)
async def set_alias(request: Request, name: Name, alias: Alias) -> Response:
    """Point an alias at a version: promote it, or roll back to it."""
    resources, visit = resources_of(request), visit_of(request)
    media.content_type(visit.headers.get(b"content-type", b""), (media.JSON,))
    async with Spool(resources.intake) as spool:
        body = await spool.read(visit, request.receive)
    if not isinstance(body, bytes) or len(body) > TINY:
        raise TooLarge("body_too_large", 'The body is too large. Send only {"version": 3}.')
    version = parse_options(AliasTarget, json_object(body, '{"version": 3}')).version
    return JSONReply(await run_in_threadpool(resources.registry.set_alias, name, alias, version))


@router.delete("/models/{name}/aliases/{alias}", tags=["Models"], status_code=204)
def delete_alias(request: Request, name: Name, alias: Alias) -> None:
    """Remove an alias. The version stays."""
    resources_of(request).registry.delete_alias(name, alias)


@router.get("/jobs/{id}", tags=["Jobs"], response_model=results.Job)
def get_job(request: Request, id: JobId) -> Response:
    """A training's status and progress, and in the end its card or its error."""
    return _job(resources_of(request).jobs.get(id))


@router.delete("/jobs/{id}", tags=["Jobs"], response_model=results.Job)
def cancel_job(request: Request, id: JobId) -> Response:
    """Stop a training."""
    return _job(resources_of(request).jobs.cancel(id))


def _job(job: dict[str, Any]) -> Response:
    error = job["error"] and orjson.Fragment(problems.render(job["error"]))
    return JSONReply(job | {"error": error})
