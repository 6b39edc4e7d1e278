"""The level that was asked for against the coverage that was reached."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy import special

from app.plots import style
from app.plots.subjects import Result
from app.stats.arrays import Floats

MARKERS = "os^Dv<>PX"


def draw_calibration(models: Sequence[Result]) -> Figure:
    rows = len(models[0].actual)
    note = (
        f"The band shows how far chance alone moves the coverage of {rows:,} rows. Points well "
        "below it mean that the intervals are too narrow; well above it, too wide."
    )
    title = f"Do the intervals for {style.name(models[0].target, 32)} hold their level?"
    figure = style.page(title, note, models, height=4.8)
    whole, magnified = figure.subplots(1, 2, sharex=True)
    whole.set(ylabel="Outcomes inside the interval", title="Coverage")
    whole.yaxis.set_major_formatter(PercentFormatter(1))
    magnified.set(ylabel="Coverage − level, in percentage points", title="The gap, magnified")

    least = min(min(model.coverages) for model in models)
    grid = np.linspace(max(least - 0.03, 0.001), 0.999, 200)
    band = sampling_band(grid, rows)
    whole.fill_between(grid, *band, fc="#dddddd", label="95% sampling band")
    magnified.fill_between(grid, *(100 * (band - grid)), fc="#dddddd")
    whole.plot(grid, grid, "--", c=style.GREY, lw=1, label="Coverage equal to the level")
    magnified.plot(grid, 0 * grid, "--", c=style.GREY, lw=1)
    for model, colour, marker in zip(models, cycle(style.SERIES), cycle(MARKERS)):
        levels, reached = np.array(list(model.coverages.items())).T
        line: dict[str, Any] = {"c": colour, "marker": marker, "ms": 4.5, "lw": 1.3}
        whole.plot(levels, reached, label=style.name(model.model, 34), **line)
        magnified.plot(levels, 100 * (reached - levels), **line)
    for axes in (whole, magnified):
        axes.set_xlabel("Level asked for")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.legend(figure, whole, columns=3)
    return figure


def sampling_band(levels: Floats, rows: int) -> Floats:
    """The binomial's 2.5% and 97.5% points, as shares, smoothed between whole counts."""
    counts = special.bdtrik(np.array([[0.025], [0.975]]), rows, levels)
    return np.where(counts > 0, np.minimum(counts + 0.5, rows) / rows, 0.0)
