"""The manual names every setting, option and code that the source has, and no others."""

import ast
import re

import pytest
from typer.main import get_command

from app.api.problems import STATUS
from app.cli.program import program
from app.schemas import options
from app.settings import Settings
from tests.docs.pages import PAGES, ROOT, read

STATUS_OF = {kind.__name__: str(status) for kind, status in STATUS.items()}
STATUS_OF |= {"Problem": "500", "Notice": "warning"}


def codes_in_source():
    """Each code with its status. One passed on as `code=` is an error of status 422."""
    for path in (ROOT / "app").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if not isinstance(call, ast.Call):
                continue
            status = STATUS_OF.get(ast.unparse(call.func).rpartition(".")[2])
            given = [keyword.value for keyword in call.keywords if keyword.arg == "code"]
            for code in call.args[:1] if status and call.args else given:
                if isinstance(code, ast.Constant) and isinstance(code.value, str):
                    yield code.value, status or "422"


def codes_in_manual():
    errors, warnings = read("docs/errors.md").split("\n## Warnings\n")
    yield from re.findall(r"^\| `(\w+)` \| (\d{3}) \|", errors, re.MULTILINE)
    yield from ((code, "warning") for code in re.findall(r"^\| `(\w+)` \|", warnings, re.MULTILINE))


def commands(group, prefix="giveortake"):
    for name, command in getattr(group, "commands", {}).items():
        yield f"{prefix} {name}", command
        yield from commands(command, f"{prefix} {name}")


def test_error_and_warning_codes():
    assert sorted(codes_in_manual()) == sorted(set(codes_in_source()))


def test_settings():
    settings = {f"GIVEORTAKE_{name.upper()}" for name in Settings.model_fields}
    parameters = [each for _, command in commands(get_command(program)) for each in command.params]
    settings |= {parameter.envvar for parameter in parameters if parameter.envvar}
    assert set(re.findall(r"GIVEORTAKE_[A-Z_]+", "\n".join(map(read, PAGES)))) == settings


@pytest.mark.parametrize("schema", options.ReadOptions.__subclasses__())
def test_options_of_the_api(schema):
    page = read("docs/api.md")
    assert [name for name in schema.model_fields if not re.search(f"`{name}[`=]", page)] == []


def test_commands_and_their_own_options():
    page = read("docs/cli.md")
    for name, command in commands(get_command(program)):
        flags = [flag for each in command.params for flag in each.opts if flag.startswith("--")]
        assert [word for word in (name, *flags) if not re.search(rf"{word}\b", page)] == []
