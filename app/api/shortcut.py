"""A short way to the routes that read their own parameters."""

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.problems import refusal
from app.errors import Problem


class Shortcut:
    """Calls an endpoint that takes only the request, which is all that FastAPI would do for it.

    FastAPI's routing and its search for dependencies cost as much as a prediction.
    """

    def __init__(self, app: ASGIApp, router: APIRouter) -> None:
        self._app = app
        self._routes = {
            (method, route.path): route
            for route in router.routes
            if isinstance(route, APIRoute)
            for method in route.methods or ()
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and (
            route := self._routes.get((scope["method"], scope["path"]))
        ):
            scope["route"] = route
            try:
                app = await route.endpoint(Request(scope, receive))
            except Problem as problem:
                app = refusal(problem, scope["visit"])
        await app(scope, receive, send)
