import pytest

from app.errors import Invalid
from app.schemas.options import PredictOptions, TrainOptions
from app.schemas.parsing import parse_options

NEEDED = {"model": "m", "target": "y"}


def test_keys_and_pairs_are_one_set():
    pairs = [("level", "0.90"), ("levels", "0.5,0.8"), ("levels", "0.6"), ("missing", "a,b")]
    pairs.append(("missing", "-200,-999"))
    options = parse_options(PredictOptions, {"model": "m", "level": 0.9}, pairs)
    assert (options.level, options.levels) == (0.9, [0.5, 0.8, 0.6])
    assert options.missing == ["a,b", "-200", "-999"]


@pytest.mark.parametrize(
    ("keys", "pairs", "code", "hint"),
    [
        ({"alpha": 0.1}, [], "unknown_option", "'level'"),
        ({"featurs": ["a"]}, [], "unknown_option", "'features'"),
        ({}, [("level", "95")], "invalid_option", "0.95"),
        ({"level": "97.5%"}, [], "invalid_option", "0.975"),
        ({}, [("missing", "99,9")], "invalid_option", "one number, or two"),
        ({"seed": 1}, [("seed", "2")], "conflicting_options", "twice"),
        ({"transform": "log"}, [], "option_not_for_method", "ols"),
        ({"method": "gbm", "calibrate": False, "by": "a"}, [], "option_not_for_method", "gbm"),
        ({"method": "external"}, [], "missing_option", "prediction"),
        ({"model": "No Good"}, [], "invalid_option", "a-z"),
        ({"floor": False}, [], "invalid_option", "False. Give a number"),
        ({"floor": 2, "ceiling": 1}, [], "invalid_option", "below"),
    ],
)
def test_a_bad_option_is_explained(keys, pairs, code, hint):
    with pytest.raises(Invalid, match=hint) as refusal:
        parse_options(TrainOptions, NEEDED | keys, pairs)
    assert refusal.value.code == code
