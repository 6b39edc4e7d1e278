"""The path prefix at a gateway, which may pass it on or strip it."""

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class PrefixRemover:
    """Later layers see paths without the prefix, so that guards and routes cannot disagree."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app = app
        self._prefix = prefix

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and (prefix := self._prefix or scope.get("root_path")):
            path = scope["path"]
            if path == prefix:  # the page's relative URLs need the slash
                app = RedirectResponse(f"{prefix}/")
            elif path.startswith(f"{prefix}/"):
                scope["path"] = path.removeprefix(prefix)
            scope["root_path"] = ""
            scope["visit"].prefix = prefix
        await app(scope, receive, send)
