import json

import numpy as np
import pytest

from app.errors import Invalid
from tests.tables.forms import EXPECTED, FORMS, NAMES, REFUSED, WILD, learn, read, shown

pytestmark = pytest.mark.usefixtures("either_size")


@pytest.mark.parametrize("form", FORMS)
def test_training_reads_each_form_as_the_clean_file(form):
    rows = shown(read(FORMS[form]))
    assert [{name.lower(): cell for name, cell in row.items()} for row in rows] == EXPECTED


@pytest.mark.parametrize("form", FORMS)
def test_a_model_of_the_clean_file_reads_each_form(form):
    table = read(FORMS[form])
    assert shown(table, learn(read(FORMS["clean"]))) == EXPECTED
    assert table.cells("id") == [row["id"] for row in EXPECTED]


@pytest.mark.parametrize("form", FORMS)
def test_a_model_of_each_form_reads_the_clean_file(form):
    rows = shown(read(FORMS["clean"]), learn(read(FORMS[form]), NAMES))
    assert [list(row.values()) for row in rows] == [list(row.values()) for row in EXPECTED]


@pytest.mark.parametrize("form", REFUSED)
@pytest.mark.parametrize("has_model", [False, True])
def test_a_doubtful_form_is_refused_with_its_cure(form, has_model):
    content, code, cure = REFUSED[form]
    columns = learn(read(FORMS["clean"]), ["area", "sold"]) if has_model else None
    with pytest.raises(Invalid) as refusal:
        shown(read(content), columns)
    assert refusal.value.code == code
    assert cure in refusal.value.detail


@pytest.mark.parametrize("name", WILD)
def test_wild_files_give_their_true_count_and_mean(public_data, name):
    truth = json.loads((public_data / "wild/truth.json").read_text())[name]
    table = read(public_data / "wild" / name, **WILD[name])
    target = table.values(learn(table))[:, table.names.index(truth["target"])]
    assert len(table) == truth["rows"]
    assert np.isfinite(target).sum() == truth["rows_with_target"]
    assert np.nanmean(target) == pytest.approx(truth["mean"], rel=1e-12)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Algerian_forest_fires.csv", "'14.6 9'"),
        ("Consumo_cerveja.csv", "option decimal"),
        ("auto_imports.csv", "header to false"),
    ],
)
def test_wild_files_are_refused_without_their_option(public_data, name, cause):
    with pytest.raises(Invalid, match=cause):
        learn(read(public_data / "wild" / name))
