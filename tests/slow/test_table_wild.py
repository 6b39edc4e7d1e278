import json

import pytest

from tests.tables.forms import WILD


@pytest.mark.parametrize("name", WILD)
def test_the_default_method_trains_on_a_wild_file_and_predicts_it(client, public_data, name):
    truth = json.loads((public_data / "wild/truth.json").read_text())[name]
    files = {"file": (name, (public_data / "wild" / name).read_bytes())}
    options = {"model": "wild", "target": truth["target"], "level": 0.9} | WILD[name]
    card = client.post("/train", files=files, data=options).json()
    assert card["rows"] == {"received": truth["rows"], "used": truth["rows_with_target"]}
    assert card["target"]["mean"] == pytest.approx(truth["mean"], rel=1e-12)

    # The model remembers every reading option but this one.
    options = {"model": "wild", "header": WILD[name].get("header", True)}
    reply = client.post("/predict", files=files, data=options).json()
    assert len(reply["predictions"]) == truth["rows"]
