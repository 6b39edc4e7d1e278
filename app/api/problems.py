"""Every error becomes a problem response (RFC 9457)."""

import json
from math import isfinite
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from app import errors
from app.api.visit import Visit, visit_of
from app.errors import Invalid, NotFound, Problem

PROBLEM = "application/problem+json"


class WrongMethod(Problem):
    """The path exists, with other methods."""


STATUS: dict[type[Problem], int] = {
    errors.Unreadable: 400,
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    WrongMethod: 405,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Unsupported: 415,
    errors.Invalid: 422,
    errors.Busy: 429,
    errors.Unavailable: 503,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "5"},
}


def status_of(problem: Problem) -> int:
    return next((STATUS[kind] for kind in type(problem).__mro__ if kind in STATUS), 500)


def render(problem: Problem) -> str:
    content = {
        "title": problem.title,
        "status": status_of(problem),
        "code": problem.code,
        "detail": problem.detail,
    }
    for name, fact in problem.facts.items():
        content.setdefault(name, None if isinstance(fact, float) and not isfinite(fact) else fact)
    # Unlike orjson, json takes any text and any integer that a bad input may have put here.
    return json.dumps(content, default=str)


def refusal(problem: Problem, visit: Visit) -> Response:
    visit.problem, status = problem.code, status_of(problem)
    response = Response(render(problem), status, _HEADERS.get(status), PROBLEM)
    if isinstance(problem, WrongMethod):
        response.headers["Allow"] = ", ".join(problem.facts["allowed"])
    if problem.code == "body_too_large" and b"content-length" not in visit.headers:
        response.headers["Connection"] = "close"  # such a body need never end
    return response


def apology(visit: Visit) -> Response:
    detail = f"This is a fault of the service. Its log has it under id {visit.id}."
    return refusal(Problem("internal_error", detail), visit)


async def _on_fault(request: Request, error: Exception) -> Response:
    return apology(visit_of(request))


async def _on_problem(request: Request, error: Problem) -> Response:
    return refusal(error, visit_of(request))


async def _on_bad_parameter(request: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    name = str(fault["loc"][-1])[:100]
    if fault["type"] == "extra_forbidden":
        problem = Invalid("unknown_option", f"There is no option '{name}'. Drop it.", option=name)
    else:
        detail = f"'{name}' is {repr(fault['input'])[:100]}. {fault['msg']}."
        problem = Invalid("invalid_option", detail, option=name)
    return refusal(problem, visit_of(request))


async def _on_no_route(request: Request, error: HTTPException) -> Response:
    problem: Problem = NotFound("no_such_path", "Nothing is here. /docs lists the paths.")
    if error.status_code == 405:
        routes: list[Route] = request.app.routes
        here = [route for route in routes if route.path_regex.match(request.scope["path"])]
        allowed = sorted({method for route in here for method in route.methods or ()})
        detail = f"This path does not take {request.method}. Use {' or '.join(allowed)}."
        problem = WrongMethod("method_not_allowed", detail, allowed=allowed)
    return refusal(problem, visit_of(request))


HANDLERS: dict[Any, Any] = {
    Exception: _on_fault,
    Problem: _on_problem,
    RequestValidationError: _on_bad_parameter,
    HTTPException: _on_no_route,
}
