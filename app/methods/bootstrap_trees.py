"""The bootstrap of a forest or of boosting, with out-of-bag residuals."""

from typing import Any, NamedTuple

import numpy as np

from app.errors import Invalid
from app.fitted.flexible.refitted import RefittedTrees
from app.fitted.flexible.trees import Tree, pack_sums, walk
from app.fitted.laws import observed
from app.methods.base import Fit, Sample
from app.methods.draws import draw_counts, draw_scores, spread_residuals
from app.methods.flexible import boosting
from app.methods.flexible.reach import finished_frames
from app.methods.flexible.views import MOST_SCORED, Encoded, Examples, View, Views
from app.methods.held_out import by_fold
from app.schemas.options import TrainOptions
from app.stats.arrays import Floats, State

RESAMPLES = 100
FOLD_RESAMPLES = 10  # a fold's refits only serve validation, and take turns to make its draws
FEWEST_ROWS = 10
BOOSTING = {"learning_rate": 0.2}
BOOSTING_ROUNDS = 60
FOREST_TREES = 10  # per refit
MEAN_FOREST_TREES = 60
FEWEST_BAGGED = 30  # rows; a bag drawn from fewer may be empty
FEWEST_TRIED = 3  # inputs per split: a node that draws only idle ones stops growing
MOST_LEAVES = 1_000_000  # in all the refits of a forest
LEAST_NOISE_SHARE = 0.25  # of the out-of-bag residuals' variance


class Learner(NamedTuple):
    settings: dict[str, Any]
    rounds: int  # of a refit
    mean_rounds: int  # of the fit on all rows

    def grow(self, rows: Examples, rounds: int, seed: int) -> list[Tree]:
        unbagged = {"bagging_fraction": 1.0} if len(rows.target) < FEWEST_BAGGED else {}
        booster = boosting.start(rows, self.settings | unbagged, seed)
        boosting.advance(booster, rounds)
        trees = boosting.trees_of(booster)
        if self.settings.get("boosting") == "rf":
            return [tree._replace(leaves=tree.leaves / len(trees)) for tree in trees]
        return trees


def fit(sample: Sample, options: TrainOptions) -> Fit:
    if len(sample.y) < FEWEST_ROWS:
        raise Invalid(
            "too_few_rows",
            f"Learner '{options.learner}' needs {FEWEST_ROWS} rows, and there are {len(sample.y)}. "
            "Send more rows, or use learner 'linear'.",
            rows_needed=FEWEST_ROWS,
        )
    resamples = options.resamples or RESAMPLES
    views = Views.of(sample, may_bend=False)
    pilot = boosting.boost_means(views, BOOSTING_ROUNDS, **BOOSTING)
    if options.learner == "forest":
        learner = Learner(_forest(sample, resamples), FOREST_TREES, MEAN_FOREST_TREES)
    else:
        settings = boosting.mean_settings(len(sample.y)) | BOOSTING
        learner = Learner(settings, pilot.rounds, pilot.rounds)
    states = []
    for view, frame in zip(views.all, finished_frames(views, pilot), strict=True):
        refits = resamples if view is views.whole else FOLD_RESAMPLES
        states.append(_bootstrap(views, view, learner, refits, resamples) | {"frame": frame})
        sample.progress(0.08 * len(states))
    law = observed(draw_scores(resamples))
    return Fit(
        predictor=states[-1],
        held_out=by_fold(sample, [RefittedTrees(state) for state in states[:-1]]),
        pi_guarantee="Approximate, if errors, of any shape, are spread alike in every row.",
        ci_guarantee="Approximate: it shows how the fit varies with the rows, not its bias.",
        pi_law=law,
        ci_law=law,
    )


def _forest(sample: Sample, resamples: int) -> dict[str, Any]:
    rows, inputs = sample.x.shape
    return {
        "objective": "l2",
        "boosting": "rf",
        "bagging_fraction": 0.632,
        "bagging_freq": 1,
        "feature_fraction": 0.999,  # LightGBM refuses a forest that samples neither
        "feature_fraction_bynode": float(np.clip(FEWEST_TRIED / inputs, 0.5, 1)),
        "num_leaves": int(np.clip(min(rows, MOST_LEAVES // (resamples * FOREST_TREES)), 2, 200)),
        "min_data_in_leaf": int(np.clip(rows // 100, 1, 3)),
    }


def _bootstrap(views: Views, view: View, learner: Learner, refits: int, draws: int) -> State:
    sample, rows, first = views.sample, view.examples(), view.fitted(slice(MOST_SCORED))
    units = np.unique(sample.independent[view.train], return_inverse=True)[1]

    def refit(b: int) -> tuple[list[Tree], Floats]:
        """The trees, and what they say of the first rows: NaN for those in the resample."""
        counts = draw_counts(units, np.random.default_rng([sample.seed, b]))
        counted = rows._replace(weight=rows.weight * counts)
        drawn = Examples(*(part[counts > 0] for part in counted))
        trees = learner.grow(drawn, learner.rounds, sample.seed + b)
        said = walk(pack_sums([trees]), first.z)[:, 0]
        return trees, np.where(counts[:MOST_SCORED], np.nan, said)

    refitted, said = zip(*views.map(refit, range(refits)), strict=True)
    residuals = _residuals(first, np.array(said))
    return {
        "kind": "refitted_trees",
        "trees": pack_sums([learner.grow(rows, learner.mean_rounds, sample.seed), *refitted]),
        "residuals": spread_residuals(residuals, draws, np.random.default_rng(sample.seed)),
        "scores": draw_scores(draws),
    }


def _residuals(rows: Encoded, said: Floats) -> Floats:
    """Errors of the mean out-of-bag refit, less the variance that the refits will add back."""
    absent = ~np.isnan(said).all(axis=0)
    if not absent.any():
        return np.asarray(rows.target - rows.target.mean())
    said, weight = said[:, absent], rows.weight[absent]
    errors = (rows.target[absent] - np.nanmean(said, axis=0)) * np.sqrt(weight)
    explained = np.mean(np.nanvar(said, axis=0) * weight) / (np.mean(errors**2) + 1e-300)
    return np.asarray(errors * np.sqrt(max(1 - explained, LEAST_NOISE_SHARE)))
