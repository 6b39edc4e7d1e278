"""What a user would build with other libraries. Each peer returns (lower, upper) for `new`."""

import numpy as np
import polars as pl
from scipy import special

from benchmarks.quality.fitting import LEVEL, TARGET

TAILS = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
COMMONEST_LABELS = 60


def design(train, test):
    """Median-filled numbers, and a flag for each of the commonest labels."""
    terms = []
    for column in train.drop(TARGET):
        cells = pl.col(column.name)
        if column.dtype == pl.String:
            counts = column.drop_nulls().sort().value_counts(name="rows")
            labels = counts.sort("rows", column.name, descending=True)[column.name]
            terms += [cells.eq_missing(label) for label in labels[:COMMONEST_LABELS]]
        else:
            terms.append(cells.cast(pl.Float64).fill_null(column.median()))
    terms = [term.cast(pl.Float64).alias(str(k)) for k, term in enumerate(terms)]
    return train.select(terms).to_numpy(), train[TARGET].to_numpy(), test.select(terms).to_numpy()


def _lightgbm(**settings):
    from lightgbm import LGBMRegressor

    return LGBMRegressor(n_jobs=1, verbosity=-1, random_state=0, **settings)


def sklearn_gbm(x, y, new):
    from sklearn.ensemble import GradientBoostingRegressor

    boosters = (GradientBoostingRegressor(loss="quantile", alpha=a, random_state=0) for a in TAILS)
    return [booster.fit(x, y).predict(new) for booster in boosters]


def mapie_cv(x, y, new):
    from mapie.regression import CrossConformalRegressor

    model = CrossConformalRegressor(_lightgbm(), confidence_level=LEVEL, cv=5, random_state=0)
    return model.fit_conformalize(x, y).predict_interval(new)[1][:, :, 0].T


def mapie_xcqr(x, y, new):
    from mapie.regression import CrossConformalizedQuantileRegressor

    booster = _lightgbm(objective="quantile", alpha=0.5, n_estimators=300, learning_rate=0.06)
    model = CrossConformalizedQuantileRegressor(booster, confidence_level=LEVEL, cv=5)
    return model.fit_conformalize(x, y).predict_interval(new)[1][:, :, 0].T


def _catboost(x, y, new):
    """The mean and spread of the new rows and of a held-out fifth, and that fifth's outcomes."""
    from catboost import CatBoostRegressor

    cut = len(y) * 4 // 5
    model = CatBoostRegressor(
        loss_function="RMSEWithUncertainty", thread_count=1, verbose=0, allow_writing_files=False
    )
    model.fit(x[:cut], y[:cut], eval_set=(x[cut:], y[cut:]), early_stopping_rounds=50)
    fresh, held = (model.predict(rows, thread_count=1).T for rows in (new, x[cut:]))
    return (fresh[0], np.sqrt(fresh[1])), (held[0], np.sqrt(held[1])), y[cut:]


def catboost(x, y, new):
    (mean, spread), _, _ = _catboost(x, y, new)
    return mean + np.outer(special.ndtri(TAILS), spread)


def crepes_cat(x, y, new):
    from crepes import ConformalRegressor

    (mean, spread), (held_mean, held_spread), held = _catboost(x, y, new)
    conformal = ConformalRegressor().fit(held - held_mean, sigmas=held_spread)
    return conformal.predict_int(mean, sigmas=spread, confidence=LEVEL).T


def qrf(x, y, new):
    from quantile_forest import RandomForestQuantileRegressor

    forest = RandomForestQuantileRegressor(200, min_samples_leaf=5, random_state=0)
    return forest.fit(x, y).predict(new, quantiles=TAILS).T


def ngboost(x, y, new):
    from ngboost import NGBRegressor

    cut = len(y) * 4 // 5
    model = NGBRegressor(n_estimators=1000, learning_rate=0.03, verbose=False, random_state=0)
    model.fit(x[:cut], y[:cut], x[cut:], y[cut:], early_stopping_rounds=20)
    fitted = model.pred_dist(new, max_iter=model.best_val_loss_itr + 1)
    return [fitted.ppf(tail) for tail in TAILS]


PEERS = {
    peer.__name__: peer
    for peer in (sklearn_gbm, mapie_cv, mapie_xcqr, catboost, crepes_cat, qrf, ngboost)
}
