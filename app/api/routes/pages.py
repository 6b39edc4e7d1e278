"""The web page and the interactive docs. Nothing on them comes from another host."""

from html import escape
from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles

from app.api import openapi
from app.api.replies import JSONReply
from app.api.visit import visit_of

_APP = Path(__file__).parents[2]
_PAGE = StaticFiles(directory=_APP / "web", check_dir=False)
_ASSETS = StaticFiles(directory=_APP / "web" / "assets", check_dir=False)
_SWAGGER = StaticFiles(directory=str(files("fastapi_swagger") / "resources"))

_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
_DOCS = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>giveortake API</title>
<link rel="icon" href="{base}/docs/favicon-32x32.png">
<link rel="stylesheet" href="{base}/docs/swagger-ui.css">
<div id="docs" data-url="{base}/openapi.json"></div>
<script src="{base}/docs/swagger-ui-bundle.js"></script>
<script src="{base}/docs/start.js"></script>
</html>
"""
_START = """const domNode = document.getElementById("docs");
SwaggerUIBundle({ domNode, url: domNode.dataset.url, validatorUrl: null, deepLinking: true });
"""

router = APIRouter(include_in_schema=False)


@router.get("/")
async def page(request: Request) -> Response:
    return await _file(_PAGE, "index.html", request)


@router.get("/assets/{name:path}")
async def asset(request: Request, name: str) -> Response:
    return await _file(_ASSETS, name, request)


@router.get("/docs")
async def docs(request: Request) -> Response:
    html = _DOCS.format(base=escape(visit_of(request).prefix or "."))
    policy = f"{_POLICY}; style-src 'self' 'unsafe-inline'"  # Swagger UI styles its own elements
    return HTMLResponse(html, headers={"Content-Security-Policy": policy})


@router.get("/docs/start.js")
async def docs_script() -> Response:
    return Response(_START, media_type="text/javascript")


@router.get("/docs/{name}")
async def docs_asset(request: Request, name: str) -> Response:
    return await _file(_SWAGGER, name, request)


@router.get("/openapi.json")
def document(request: Request) -> Response:
    server = {"url": visit_of(request).prefix or "/"}
    found = openapi.document(request.app, request.app.state.settings.needs_keys)
    return JSONReply(found | {"servers": [server]})


async def _file(folder: StaticFiles, name: str, request: Request) -> Response:
    response = await folder.get_response(name, request.scope)
    response.headers.update({"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"})
    return response
