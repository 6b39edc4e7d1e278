import pytest
from typer.main import get_command

from app.cli.program import program


def parsed(command, words):
    return get_command(program).commands[command].make_context(command, words.split())


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("t.csv --day-first", {"day_first": True}),
        ("--day_first t.csv", {"day_first": True}),
        ("--day-first False t.csv", {"day_first": False}),
        ("t.csv --no-header --day-first=no", {"header": False, "day_first": False}),
        ("t.csv --levels 0.5,0.8 --levels=0.9", {"levels": [0.5, 0.8, 0.9]}),
        ("t.csv --thresholds -5 --missing -200", {"thresholds": [-5], "missing": ["-200"]}),
        ("t.csv --missing a,b --missing -- --missing=--x", {"missing": ["a,b", "--", "--x"]}),
        ("--key --level --decimal , -- t.csv", {"decimal": ","}),
    ],
)
def test_ways_to_write_options(words, expected):
    context = parsed("predict", f"--model m {words}")
    assert context.obj.model_dump(exclude_unset=True) == {"model": "m"} | expected
    assert context.params["table"] == "t.csv"


@pytest.mark.parametrize("command", ["train", "predict", "evaluate", "recalibrate", "inspect"])
def test_every_option_of_the_schema_is_in_the_help_and_reaches_the_schema(run, command):
    help_text = run(f"{command} --help").out
    for name in get_command(program).commands[command].schema.model_fields:
        flag = f"--{name.replace('_', '-')}"
        assert f"{flag} " in help_text
        assert run(f"{command} absent.csv {flag}=1").status == 1, "2 means that Typer took it"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--alpha 0.1", "Did you mean 'level'?"),
        ("--level 95", "did you mean 0.95?"),
        ("--level 0.9 --level 0.8", "[conflicting_options]"),
        ("--level --json", "'level' needs a value"),
        ("--method ols --calibrate false", "[option_not_for_method]"),
        ("--wait false", "Add --url"),
    ],
)
def test_a_bad_option_gets_the_message_of_the_api(run, words, message):
    assert message in run(f"train houses.csv --model m --target price {words}").error


def test_a_misspelt_option_of_the_command_gets_the_near_name(run):
    ran = run("predict new_houses.csv --model m --ouput a.csv")
    assert ran.status == 2
    assert "--output" in ran.err
