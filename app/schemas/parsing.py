"""Options as callers give them (JSON keys, query and form pairs) become a checked schema."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from app.errors import Invalid

Options = TypeVar("Options", bound=BaseModel)

# What other libraries call our options.
_SYNONYMS = {
    "alpha": "level",
    "confidence": "level",
    "confidence_level": "level",
    "coverage": "level",
    "name": "model",
    "model_name": "model",
    "model_id": "model",
    "y": "target",
    "label": "target",
    "random_state": "seed",
    "n_bootstrap": "resamples",
    "sample_weight": "weight",
    "data": "rows",
    "instances": "rows",
}
_SHARES = ("level", "levels", "quantiles", "tolerance")
_NUMBER = r" ?-?\d+(\.\d+)?"
_NAME_RULE = "1 to 64 of a-z, 0-9, '_' and '-', starting with a letter or digit"


def parse_options(
    schema: type[Options],
    keys: Mapping[str, Any] | None = None,
    pairs: Iterable[tuple[str, str]] = (),
) -> Options:
    """Check the `keys` of a JSON object and the text `pairs` of a query or form as one set."""
    lists = _lists(schema)
    given = {
        name: [value] if name in lists and not isinstance(value, list) else value
        for name, value in (keys or {}).items()
        if value is not None or name not in schema.model_fields
    }
    listed: dict[str, list[str]] = {}
    repeats: list[tuple[str, Any]] = []
    for name, text in pairs:
        if name in lists:
            listed.setdefault(name, []).extend(text.split(",") if lists[name] else [text])
        else:
            repeats.append((name, text))
    if "missing" in listed:
        decimal = given.get("decimal") or dict(repeats).get("decimal")
        listed["missing"] = [each for text in listed["missing"] for each in _markers(text, decimal)]
    repeats += listed.items()
    for name, value in repeats:
        given.setdefault(name, value)

    options = _validate(schema, given)
    for name, value in repeats:
        if value != given[name] and _validate(schema, given | {name: value}) != options:
            raise Invalid(
                "conflicting_options",
                f"Option '{name}' is given twice with different values. Give it once.",
                option=name,
            )
    return options


def _markers(text: str, decimal: Any) -> list[str]:
    """Markers that are numbers may be comma-separated, as other lists of numbers may."""
    if decimal == "," or not re.fullmatch(f"{_NUMBER}(,{_NUMBER})+", text):
        return [text]
    if decimal != "." and re.fullmatch(r"-?\d+,\d+", text):
        raise Invalid(
            "invalid_option",
            f"Option 'missing' is {reprlib.repr(text)}: one number, or two? For two, give the "
            "option twice; for one, set 'decimal' to a comma.",
            option="missing",
        )
    return text.split(",")


@cache
def _lists(schema: type[BaseModel]) -> dict[str, bool]:
    """The options that are lists, and for each whether it holds numbers."""
    return {
        name: choice["items"].get("type") == "number"
        for name, field in schema.model_json_schema()["properties"].items()
        for choice in field.get("anyOf", [field])
        if choice.get("type") == "array"
    }


def _validate(schema: type[Options], given: dict[str, Any]) -> Options:
    try:
        return schema.model_validate(given)
    except ValidationError as failure:
        # A misspelt option is the likely cause of a missing one, so it is reported first.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _explain(schema, error) from None


def _explain(schema: type[BaseModel], error: Mapping[str, Any]) -> Invalid:
    name = str(error["loc"][0])[:100] if error["loc"] else ""
    known = list(schema.model_fields)
    if error["type"] == "extra_forbidden":
        near = _SYNONYMS.get(name) or next(iter(get_close_matches(name.lower(), known)), None)
        cure = f"Did you mean '{near}'?" if near else f"The options are: {', '.join(known)}."
        if name == "alpha":
            cure += " It is 1 − alpha."
        return Invalid("unknown_option", f"There is no option '{name}'. {cure}", option=name)
    if error["type"] == "missing":
        meaning = schema.model_fields[name].description
        return Invalid("missing_option", f"Option '{name}' is required. {meaning}", option=name)
    shown = reprlib.repr(error["input"])
    return Invalid("invalid_option", f"Option '{name}' is {shown}. {_cure(error)}", option=name)


def _cure(error: Mapping[str, Any]) -> str:
    if error["type"] == "string_pattern_mismatch":
        return f"A model's name is {_NAME_RULE}; an existing one may add @version or @alias."
    percent = re.fullmatch(r"'?(\d\d?(?:\.\d+)?) ?%?'?", reprlib.repr(error["input"]))
    if percent and error["loc"][0] in _SHARES and float(percent[1]) > 1:
        return f"It is a share between 0 and 1: did you mean {float(percent[1]) / 100:g}?"
    return f"{error['msg'].removeprefix('Value error, ')}."
