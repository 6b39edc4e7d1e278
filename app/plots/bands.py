"""The rows, the mean and both intervals along one feature."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, DateFormatter
from matplotlib.figure import Figure

from app.plots import style
from app.plots.subjects import Result, Sweep
from app.stats.arrays import Floats
from app.text import percent

MOST_DOTS = 3000
MOST_HELD_NAMED = 4
BAR_WIDTH = 0.7
SECONDS_A_DAY = 86_400


def draw_bands(result: Result, sweep: Sweep) -> Figure:
    placed = np.flatnonzero(~np.isnan(sweep.x))
    random = np.random.default_rng(0)
    drawn = random.choice(placed, min(len(placed), MOST_DOTS), replace=False)
    feature = sweep.feature
    title = f"{style.name(result.target, 32)} by {style.name(feature.name, 32)}"
    figure = style.page(title, _note(result, sweep, len(placed)), [result], height=5)
    axes = figure.add_subplot(xlabel=style.name(feature.name, 80), ylabel=style.name(result.target))
    style.plain_numbers(axes.yaxis)

    x, grid, answers = sweep.x[drawn], sweep.grid, sweep.answers
    if sweep.labels:
        x = x + random.uniform(-0.4, 0.4, len(x)) * BAR_WIDTH
        # Each label gets a flat stretch of its own, and a NaN parts it from the next.
        grid = (grid[:, None] + np.array([-0.5, 0.5, np.nan]) * BAR_WIDTH).ravel()
        answers = np.repeat(answers, 3, axis=1)
        _label_axis(axes, sweep.labels)
    elif feature.type == "datetime":
        x, grid = x / SECONDS_A_DAY, grid / SECONDS_A_DAY
        _date_axis(axes, feature.clock_only)
    else:
        style.plain_numbers(axes.xaxis)

    _draw_answers(axes, grid, answers, percent(result.level))
    if sweep.held:
        size, label = style.dot_size(len(x)), "Rows, each with its own other values"
        axes.plot(
            x, result.actual[drawn], "o", ms=size, mew=0, c=style.GREY, alpha=0.5, label=label
        )
    else:
        style.draw_outcomes(axes, x, result.actual[drawn], result.missed[drawn])
    style.legend(figure, axes, columns=2)
    return figure


def _draw_answers(axes: Axes, grid: Floats, answers: Floats, level: str) -> None:
    mean, ci, pi = answers[0], answers[1:3], answers[3:]
    label = f"{level} prediction interval: where one outcome lies"
    axes.fill_between(grid, *pi, fc=style.PALE_BLUE, zorder=1, label=label)
    label = f"{level} confidence interval: where the mean lies"
    axes.fill_between(grid, *ci, fc=style.MID_BLUE, zorder=1.6, label=label)
    width = 1.4 if len(grid) < 300 else 0.6
    axes.plot(
        grid, mean, c=style.DARK_BLUE, lw=width, zorder=4, solid_capstyle="butt", label="Mean"
    )


def _label_axis(axes: Axes, labels: list[str]) -> None:
    names = [style.name(label, 24) for label in labels]
    axes.set_xticks(range(len(names)), names)
    if len(names) * max(map(len, names)) > 80:
        axes.tick_params("x", labelrotation=40, labelrotation_mode="xtick")
    axes.set_xlim(-0.6, len(names) - 0.4)
    axes.grid(False, axis="x")


def _date_axis(axes: Axes, clock_only: bool) -> None:
    locator = AutoDateLocator(minticks=4, maxticks=10)  # type: ignore[no-untyped-call]
    formatter = DateFormatter("%H:%M") if clock_only else ConciseDateFormatter(locator)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(formatter)
    axes.set_xmargin(0)  # a margin past the year 9999 is no date


def _note(result: Result, sweep: Sweep, placed: int) -> str:
    rows = len(sweep.x)
    sentences = [f"Model {result.model}."]
    if sweep.held:
        sentences.append(
            f"The other inputs are held at typical values ({_held_values(sweep.held)}). The rows "
            "differ in those too, so they need not fall inside the bands."
        )
    else:
        inside = rows - int(result.missed.sum())
        sentences.append(
            f"The prediction interval holds {inside:,} of {rows:,} outcomes ({inside / rows:.1%})."
        )
    if placed < rows:
        reason = "a rarer label, a new one or none" if sweep.labels else "no value"
        sentences.append(f"Rows with {reason} are not drawn: {rows - placed:,}.")
    if placed > MOST_DOTS:
        sentences.append(f"A random {MOST_DOTS:,} of {placed:,} rows are drawn.")
    return " ".join(sentences)


def _held_values(held: dict[str, str]) -> str:
    named = list(held.items())[:MOST_HELD_NAMED]
    text = ", ".join(f"{style.name(key, 24)} = {style.name(value, 26)}" for key, value in named)
    more = len(held) - len(named)
    return f"{text} and {more:,} more" if more else text
