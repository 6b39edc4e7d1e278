"""`giveortake models`: what the registry holds."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from typer import Argument, BadParameter, Option, Typer
from typer.core import TyperGroup

from app.cli import reports
from app.cli.backend import Key, Result, Url, connect
from app.cli.reports import AsJson
from app.schemas.options import ALIAS, NAME

PAGE = 100


class _ListByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """`models` is `models list`, and `models houses` is `models show houses`."""
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        elif args[0] not in (*self.commands, *ctx.help_option_names):
            args = ["show", *args]
        return super().parse_args(ctx, args)


def _matching(pattern: str, example: str) -> Callable[[str], str]:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise BadParameter(f"use a-z, 0-9, '_' and '-', as in {example}.")
        return value

    return check


Name = Annotated[str, Argument(help="The model's name.", callback=_matching(NAME, "houses"))]
Alias = Annotated[
    str, Argument(help="A name such as production.", callback=_matching(ALIAS, "production"))
]
Model = Annotated[
    str,
    Argument(
        help="houses, houses@3 or houses@production.",
        callback=_matching(f"{NAME}(@{NAME})?", "houses@3"),
    ),
]

commands = Typer(cls=_ListByDefault, help="List models; show, promote or delete versions.")


@commands.command("list")
def list_models(as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """Each model's newest version. This is the default."""
    with connect(url, key) as backend:
        reports.show(_every("models", backend.models), reports.models, as_json)


@commands.command()
def show(model: Model, as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """A version's card."""
    with connect(url, key) as backend:
        reports.show(backend.card(model), reports.card, as_json)


@commands.command()
def versions(name: Name, as_json: AsJson = False, url: Url = None, key: Key = None) -> None:
    """Every version of a model."""
    with connect(url, key) as backend:
        reports.show(_every("versions", partial(backend.versions, name)), reports.versions, as_json)


@commands.command()
def alias(
    name: Name,
    alias: Alias,
    version: Annotated[int, Argument(min=1, max=10**9 - 1, help="The version to point at.")],
    as_json: AsJson = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Point an alias at a version, to promote or roll back."""
    with connect(url, key) as backend:
        result = backend.set_alias(name, alias, version)
    reports.show(result, lambda _: [f"{name}@{alias} is now {name}@{version}."], as_json)


@commands.command()
def unalias(name: Name, alias: Alias, url: Url = None, key: Key = None) -> None:
    """Remove an alias. Its version stays."""
    with connect(url, key) as backend:
        backend.delete_alias(name, alias)


@commands.command()
def delete(
    model: Model,
    all: Annotated[bool, Option("--all", help="Delete every version of the model.")] = False,
    url: Url = None,
    key: Key = None,
) -> None:
    """Delete a version (houses@3), or with --all a model."""
    with connect(url, key) as backend:
        backend.delete(model, all)


def _every(kind: str, page_after: Callable[[int, Any], Result]) -> Result:
    """All pages as one."""
    page = page_after(PAGE, None)
    entries = list(page[kind])
    while page["next"] is not None:
        page = page_after(PAGE, page["next"])
        entries += page[kind]
    return {kind: entries, "next": None}
