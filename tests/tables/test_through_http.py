import pytest

from tests.tables.forms import FORMS, REFUSED

TRAINING = {"target": "price", "method": "ols", "id": "id"}


def post(client, path, content, **options):
    return client.post(path, files={"file": ("table", content)}, params=options)


def numbers(reply):
    predictions = reply.json()["predictions"]
    if isinstance(predictions, dict):
        return list(zip(*predictions.values(), strict=True))
    return [tuple(row.values()) for row in predictions]


@pytest.fixture(scope="module")
def clean(client):
    card = post(client, "/train", FORMS["clean"], model="forms", **TRAINING).json()
    return card, numbers(post(client, "/predict", FORMS["clean"], model="forms"))


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_model_and_predictions(client, clean, form):
    card = post(client, "/train", FORMS[form], model="form", **TRAINING).json()
    assert card["rows"] == clean[0]["rows"] == {"received": 40, "used": 40}
    assert card["validation"]["rmse"] == clean[0]["validation"]["rmse"]
    assert numbers(post(client, "/predict", FORMS["clean"], model="form")) == clean[1]
    assert numbers(post(client, "/predict", FORMS[form], model="forms")) == clean[1]


@pytest.mark.parametrize("form", REFUSED)
def test_a_doubtful_form_gets_a_422_from_every_route(client, clean, form):
    content, code, _ = REFUSED[form]
    for reply in (
        post(client, "/train", content, model="doubtful", **TRAINING),
        post(client, "/predict", content, model="forms"),
        post(client, "/inspect", content),
    ):
        assert (reply.status_code, reply.json()["code"]) == (422, code)


def test_inspect_shows_types_gaps_and_the_first_rows(client):
    content = "No;ref;area;sold;size\n1;a;1.200,5;31.1.2024;1\n2;b;n/a;;2\n3;c;7;1.2.2024;XL\n"
    refusal = post(client, "/inspect", content).json()
    assert (refusal["column"], refusal["row"], refusal["value"]) == ("size", 2, "XL")

    result = post(client, "/inspect", content, categorical="size").json()
    assert result["rows"] == 3
    assert [tuple(column.values()) for column in result["columns"]] == [
        ("No", "number", 0, "row number"),
        ("ref", "category", 0, "identifier"),
        ("area", "number", 1, None),
        ("sold", "datetime", 1, None),
        ("size", "category", 0, None),
    ]
    assert [list(row.values()) for row in result["preview"][:2]] == [
        [1, "a", 1200.5, "2024-01-31", "1"],
        [2, "b", None, None, "2"],
    ]
