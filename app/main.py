"""The application, wired: `uvicorn app.main:app`."""

from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware

from app.api import problems
from app.api.access import Checks, Guard
from app.api.observer import Observer
from app.api.prefix import PrefixRemover
from app.api.resources import open_resources
from app.api.routes import operations, pages, registry, tables
from app.api.shortcut import Shortcut
from app.settings import Settings


def create_app(settings: Settings) -> FastAPI:
    app = FastAPI(
        title="giveortake",
        summary="A mean, a confidence interval and a prediction interval for each row of a table.",
        version=version("giveortake"),
        routes=[
            route for part in (tables, registry, operations, pages) for route in part.router.routes
        ],
        exception_handlers=problems.HANDLERS,
        lifespan=lambda _: open_resources(settings),
        openapi_url=None,  # `pages` serves the document and the docs, with no outside host
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.settings = settings
    # Around FastAPI's own layers, not among them, so that the shortcut passes those by too.
    stack = app.build_middleware_stack()
    for layer, arguments, keywords in reversed(_layers(settings)):
        stack = layer(stack, *arguments, **keywords)
    app.middleware_stack = stack
    return app


def _layers(settings: Settings) -> list[Middleware]:
    """Outermost first. CORS comes before keys, since a browser's preflight carries none."""
    checks = Checks(settings)
    callers = [checks.loopback, checks.origin] if settings.is_local else [checks.origin]
    layers = [
        Middleware(Observer),
        Middleware(PrefixRemover, settings.root_path),
        Middleware(Guard, *callers),
    ]
    if settings.cors_origins:
        layers.append(
            Middleware(
                CORSMiddleware,
                allow_origins=settings.cors_origins,
                allow_methods=["*"],
                allow_headers=["*"],
                allow_private_network=True,
                expose_headers=["Location", "Model-Version", "Retry-After", "X-Request-ID"],
            )
        )
    if settings.needs_keys:
        layers.append(Middleware(Guard, checks.key))
    return [*layers, Middleware(Shortcut, tables.router)]


app = create_app(Settings())
