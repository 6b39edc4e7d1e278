"""A schema's options on the command line: `--day-first true` is the query's `day_first=true`."""

from collections import deque
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, ClassVar

from pydantic import BaseModel
from typer.core import TyperCommand

from app.errors import Invalid
from app.schemas.parsing import parse_options

_TRUTH_WORDS = {"true", "false", "yes", "no", "on", "off", "1", "0"}
_PLACEHOLDERS = {"boolean": "[true|false]", "number": "NUMBER", "integer": "INTEGER"}


class SchemaCommand(TyperCommand):
    """Takes the schema's options beside its own, and leaves them, checked, in `context.obj`."""

    schema: ClassVar[type[BaseModel]]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        own_words, pairs = self._split(ctx, deque(args))
        rest = super().parse_args(ctx, own_words)
        for name, value in pairs:
            if value is None and name in self.schema.model_fields:
                raise Invalid("invalid_option", f"Option '{name}' needs a value.", option=name)
        ctx.obj = parse_options(self.schema, pairs=[(name, text or "") for name, text in pairs])
        return rest

    def format_options(self, ctx: Any, formatter: Any) -> None:
        super().format_options(ctx, formatter)
        with formatter.section("Options shared with the API (repeat one that ends in ...)"):
            formatter.write_dl(list(_help_rows(self.schema)))

    def _split(self, ctx: Any, words: deque[str]) -> tuple[list[str], list[tuple[str, str | None]]]:
        """The words that Typer should parse, and the schema's names with their values."""
        takes_value = {
            flag: not getattr(parameter, "is_flag", False)
            for parameter in self.get_params(ctx)
            for flag in parameter.opts
            if flag.startswith("-")
        }
        own_words, pairs = [], []
        while words and words[0] != "--":
            word = words.popleft()
            flag = word.partition("=")[0]
            # A misspelt option of the command's own goes to Typer, which suggests the right one.
            if word.startswith("--") and not get_close_matches(flag, takes_value, cutoff=0.85):
                pairs.append(self._pair(word, words))
            else:
                own_words.append(word)
                if takes_value.get(word) and words:
                    own_words.append(words.popleft())
        return [*own_words, *words], pairs

    def _pair(self, word: str, following: deque[str]) -> tuple[str, str | None]:
        flag, equals, value = word.partition("=")
        name = flag.removeprefix("--").replace("-", "_")
        if equals:
            return name, value
        if self._is_switch(name):
            spelt_out = following and following[0].lower() in _TRUTH_WORDS
            return name, following.popleft() if spelt_out else "true"
        if self._is_switch(name.removeprefix("no_")):
            return name.removeprefix("no_"), "false"
        return name, following.popleft() if following and not _is_flag(following[0]) else None

    def _is_switch(self, name: str) -> bool:
        field = self.schema.model_fields.get(name)
        return field is not None and field.annotation in (bool, bool | None)


def taking(options: type[BaseModel]) -> type[SchemaCommand]:
    class Command(SchemaCommand):
        schema = options

    return Command


def _is_flag(word: str) -> bool:
    return word.startswith("--") and word[2:3].isalpha()


def _help_rows(schema: type[BaseModel]) -> Iterator[tuple[str, str]]:
    properties = schema.model_json_schema()["properties"]
    own_first = sorted(properties, key=lambda name: name not in schema.__annotations__)
    for name in own_first:
        field = schema.model_fields[name]
        meaning = field.description or ""
        if field.is_required():
            meaning += "  [required]"
        elif field.default is not None:
            meaning += f"  [default: {str(field.default).lower()}]"
        yield f"--{name.replace('_', '-')} {_placeholder(properties[name])}", meaning


def _placeholder(described: dict[str, Any]) -> str:
    kind = described.get("anyOf", [described])[0]
    if kind["type"] == "array":
        return f"{_placeholder(kind['items'])}..."
    choices = kind.get("enum", [kind["const"]] if "const" in kind else [])
    return "|".join(choices) or _PLACEHOLDERS.get(kind["type"], "TEXT")
