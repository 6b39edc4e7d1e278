"""The peers' two models, written as their libraries' users write them."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lightgbm import LGBMRegressor
from mapie.regression import ConformalizedQuantileRegressor
from sklearn.model_selection import train_test_split

LEVEL = 0.95
COMMONEST_LABELS = 60


class Encoder:
    """Fills gaps with the median, and gives each common label a column."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.medians = table.select_dtypes("number").median()
        self.labels = {
            name: table[name].value_counts().index[1:COMMONEST_LABELS].to_numpy()
            for name in table.columns.difference(self.medians.index)
        }

    def __call__(self, table: pd.DataFrame) -> np.ndarray:
        numbers = table[self.medians.index].to_numpy(dtype=float)
        filled = np.where(np.isnan(numbers), self.medians.to_numpy(), numbers)
        flags = [
            np.eye(len(labels) + 1)[pd.Index(labels).get_indexer(table[name]), :-1]
            for name, labels in self.labels.items()
        ]
        return np.hstack([filled, *flags])


class Ols:
    def __init__(self, table: pd.DataFrame, target: pd.Series) -> None:
        self.encode = Encoder(table)
        self.fit = sm.OLS(target.to_numpy(), self._design(table)).fit()

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        summary = self.fit.get_prediction(self._design(table)).summary_frame(alpha=1 - LEVEL)
        return summary.drop(columns="mean_se")

    def _design(self, table: pd.DataFrame) -> np.ndarray:
        return sm.add_constant(self.encode(table), has_constant="add")


class Mapie:
    """Split conformalised quantile regression over LightGBM's defaults."""

    def __init__(self, table: pd.DataFrame, target: pd.Series) -> None:
        self.encode = Encoder(table)
        x, held_x, y, held_y = train_test_split(self.encode(table), target, random_state=0)
        learner = LGBMRegressor(objective="quantile", alpha=0.5, n_jobs=1, verbose=-1)
        self.fit = ConformalizedQuantileRegressor(learner, confidence_level=LEVEL)
        self.fit.fit(x, y).conformalize(held_x, held_y)

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        centre, bounds = self.fit.predict_interval(self.encode(table))
        return pd.DataFrame({"mean": centre, "lower": bounds[:, 0, 0], "upper": bounds[:, 1, 0]})
