"""The `sorted` picture: rows in order of outcome, with each model's interval for each."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from app.plots import style
from app.plots.subjects import Result
from app.text import figure as readable
from app.text import percent

MOST_BARS = 400
MOST_STACKED = 3


def draw_sorted(models: Sequence[Result]) -> Figure:
    target, level = models[0].target, models[0].level
    columns = 1 if len(models) <= MOST_STACKED else 2
    lines = math.ceil(len(models) / columns)
    rows, bars = len(models[0].actual), MOST_BARS // columns
    note = (
        "Each bar is one row's interval. Even a sound model can miss more often at the two ends, "
        "because the most extreme outcomes are the surprises."
    )
    if rows > bars:
        note += f" An evenly spaced {bars} of {rows:,} rows are drawn; the figures count all."
    title = f"{style.name(target)} and its {percent(level)} prediction intervals"
    figure = style.page(title, note, models, height=max(5, 1 + 2.3 * lines))

    first = figure.add_subplot(lines, columns, 1)
    style.plain_numbers(first.xaxis)
    style.plain_numbers(first.yaxis)
    first.xaxis.set_major_locator(MaxNLocator(8 // columns, integer=True, min_n_ticks=1))
    for place, model in enumerate(models):
        axes = (
            figure.add_subplot(lines, columns, place + 1, sharex=first, sharey=first)
            if place
            else first
        )
        _draw_model(axes, model, bars, columns)
        if place % columns == 0:
            axes.set_ylabel(style.name(target, 26))
        if place >= len(models) - columns:
            axes.set_xlabel("Rows, from the lowest outcome to the highest")
    style.legend(figure, first, columns=3)
    return figure


def _draw_model(axes: Axes, model: Result, bars: int, columns: int) -> None:
    rows = len(model.actual)
    count = min(rows, bars)
    # The middle of each stretch: the very ends would be misses far more often than their share.
    ranks = ((np.arange(count) + 0.5) * rows / count).astype(int)
    drawn = np.argsort(model.actual, kind="stable")[ranks]
    x = np.linspace(1, rows, count)
    width = min(9, 400 / columns / count)
    lower, upper = model.lower[drawn], model.upper[drawn]
    axes.vlines(x, lower, upper, color=style.MID_BLUE, lw=width, alpha=0.7, label="Interval")
    style.draw_outcomes(axes, x, model.actual[drawn], model.missed[drawn])
    axes.grid(False, axis="x")
    mean_width = float(np.mean(model.upper - model.lower))
    score = f"{1 - model.missed.mean():.1%} inside, mean width {readable(mean_width)}"
    axes.set_title((": " if columns == 1 else "\n").join([style.name(model.model), score]))
