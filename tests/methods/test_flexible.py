"""Promises of the flexible methods that show only below the HTTP interface."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from app.schemas.options import ReadOptions, TrainOptions
from app.service.train import train
from app.tables import table_from_json

VARIANTS = {
    "auto": {},
    "gbm": {"method": "gbm"},
    "forest": {"method": "bootstrap", "learner": "forest", "resamples": 19},
}
COUNT_COMPILATIONS = """
import pickle, sys
import numpy as np
from numba.core import event
from app.fitted.model import Model
from app.fitted.questions import ask
from app.fitted.warmup import compile_kernels

compile_kernels()
with event.install_recorder("numba:compiler_lock") as recorder:
    for state in pickle.load(sys.stdin.buffer):
        model = Model(state)
        for count in (1, 3):
            model.answer(model.rows(np.ones((count, 2)), None, None), ask(0.9, (), (), (1.0,)))
print(len(recorder.buffer))
"""
COUNT_FITS_COMPILATIONS = """
from numba.core import event
from app.fitted.warmup import compile_kernels
from app.jobs.rehearsal import rehearsals
from tests.methods.test_flexible import trained

compile_kernels()
for rehearse in rehearsals():
    rehearse()
with event.install_recorder("numba:compiler_lock") as recorder:
    for method in "auto", "gbm", "quantile", "bootstrap":
        trained({"method": method}, threads=1)
print(len(recorder.buffer))
"""


def trained(options, threads, progress=lambda share: None):
    rng = np.random.default_rng(0)
    x = rng.random(150)
    columns = {"x": x.tolist(), "kind": ["a", "b", "c"] * 50, "y": rng.lognormal(x).tolist()}
    options = TrainOptions(model="m", target="y", level=0.9, **options)
    with threadpool_limits(1):
        return train(table_from_json(ReadOptions(), columns=columns), options, progress, threads)


@pytest.fixture(scope="module")
def drafts():
    return {variant: trained(options, threads=1) for variant, options in VARIANTS.items()}


@pytest.mark.parametrize("variant", VARIANTS)
def test_more_threads_give_the_same_model_quietly_and_report_progress(drafts, variant, capfd):
    shares = []
    draft = trained(VARIANTS[variant], 3, shares.append)
    np.testing.assert_equal(draft.state, drafts[variant].state)
    assert len(shares) >= 5
    assert shares == sorted(shares)
    assert capfd.readouterr() == ("", "")


def test_the_card_names_the_learners_and_their_weights(drafts):
    weights = {learner["name"]: learner["weight"] for learner in drafts["auto"].card["learners"]}
    assert {"boosting", "network"} <= set(weights)
    assert min(weights.values()) >= 0
    assert sum(weights.values()) == pytest.approx(1, abs=1e-3)


def test_no_request_waits_for_a_kernel_after_the_warm_up(drafts):
    states = pickle.dumps([draft.state for draft in drafts.values()])
    command = [sys.executable, "-c", COUNT_COMPILATIONS]
    assert subprocess.check_output(command, input=states).strip() == b"0"


def test_no_fit_waits_for_a_kernel_after_the_rehearsals():
    assert subprocess.check_output([sys.executable, "-c", COUNT_FITS_COMPILATIONS]).strip() == b"0"
