"""The level that was asked for against the coverage that was reached."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import special

from app.plots import style
from app.stats.arrays import Floats

MARKERS = "os^Dv<>PX"


@dataclass(frozen=True)
class Coverages:
    model: str
    levels: Floats
    reached: Floats


def draw_calibration(target: str, rows: int, models: Sequence[Coverages]) -> Figure:
    note = (
        f"Rows: {rows:,}. A sound model stays in the band, which is how far chance moves the "
        "coverage of so many rows. Below it, the intervals are too narrow; above it, too wide."
    )
    figure = style.page(f"Do the intervals for {style.name(target)} hold their level?", note, 4.8)
    whole, magnified = figure.subplots(1, 2, sharex=True)
    whole.set(ylabel="Outcomes inside the interval", title="Coverage")
    whole.yaxis.set_major_formatter(PercentFormatter(1))
    magnified.set(ylabel="Coverage − level, in percentage points", title="The gap, magnified")

    least = min(model.levels.min(initial=0.5) for model in models)
    grid = np.linspace(max(least - 0.03, 0.001), 0.999, 200)
    band = sampling_band(grid, rows)
    whole.fill_between(grid, *band, fc="#dddddd", label="95% sampling band")
    magnified.fill_between(grid, *(100 * (band - grid)), fc="#dddddd")
    whole.plot(grid, grid, "--", c=style.GREY, lw=1, label="Coverage equal to the level")
    magnified.plot(grid, 0 * grid, "--", c=style.GREY, lw=1)
    for model, colour, marker in zip(models, cycle(style.SERIES), cycle(MARKERS)):
        line = {"c": colour, "marker": marker, "ms": 4.5, "lw": 1.3}
        whole.plot(model.levels, model.reached, label=style.name(model.model, 34), **line)
        magnified.plot(model.levels, 100 * (model.reached - model.levels), **line)
    for axes in (whole, magnified):
        axes.set_xlabel("Level asked for")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.legend(figure, whole, columns=3)
    return figure


def sampling_band(levels: Floats, rows: int) -> Floats:
    """The binomial's 2.5% and 97.5% points, as shares, smoothed between whole counts."""
    tails = np.array([[0.025], [0.975]])
    return np.asarray(np.clip((special.bdtrik(tails, rows, levels) + 0.5) / rows, 0, 1))
