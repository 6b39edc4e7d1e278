"""The rows, the mean and both intervals along one feature."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from app.plots import style
from app.stats.arrays import Flags, Floats
from app.text import percent

MOST_DOTS = 3000
MOST_HELD_NAMED = 4
BAR_WIDTH = 0.7
SECONDS_A_DAY = 86_400


@dataclass(frozen=True)
class Curve:
    """The model's answers at each `x`: a number, seconds since 1970, or a label's place."""

    x: Floats
    mean: Floats
    ci_lower: Floats
    ci_upper: Floats
    pi_lower: Floats
    pi_upper: Floats


@dataclass(frozen=True)
class Bands:
    model: str
    level: float
    target: str
    feature: str
    curve: Curve
    x: Floats  # NaN for a row that has no place on the axis
    actual: Floats
    missed: Flags
    held: dict[str, str]  # the model's other inputs, and the value that each is held at
    labels: list[str] | None = None
    dated: bool = False


def draw_bands(bands: Bands) -> Figure:
    placed = np.flatnonzero(~np.isnan(bands.x))
    random = np.random.default_rng(0)
    drawn = random.choice(placed, min(len(placed), MOST_DOTS), replace=False)
    title = f"{style.name(bands.target, 32)} by {style.name(bands.feature, 32)}"
    figure = style.page(title, _note(bands, len(placed)), height=5)
    axes = figure.add_subplot(xlabel=style.name(bands.feature, 80), ylabel=style.name(bands.target))
    style.plain_numbers(axes.yaxis)

    x, grid = bands.x[drawn], bands.curve.x
    if bands.labels is not None:
        x = x + random.uniform(-0.4, 0.4, len(x)) * BAR_WIDTH
        _label_axis(axes, bands.labels)
    elif bands.dated:
        x, grid = x / SECONDS_A_DAY, grid / SECONDS_A_DAY
        _date_axis(axes)
    else:
        style.plain_numbers(axes.xaxis)

    _draw_curve(axes, bands, grid)
    if bands.held:
        size = 3.5 if len(x) < 1000 else 2.2
        label = "Rows, with their own other values"
        axes.plot(x, bands.actual[drawn], "o", ms=size, mew=0, c="#777777", alpha=0.55, label=label)
    else:
        style.draw_outcomes(axes, x, bands.actual[drawn], bands.missed[drawn])
    style.legend(figure, axes, columns=2)
    return figure


def _draw_curve(axes: Axes, bands: Bands, grid: Floats) -> None:
    curve, level = bands.curve, percent(bands.level)
    lines = np.array([curve.mean, curve.ci_lower, curve.ci_upper, curve.pi_lower, curve.pi_upper])
    if bands.labels is not None:
        # Each label gets a flat stretch of its own, and a NaN parts it from the next.
        grid = (grid[:, None] + np.array([-0.5, 0.5, np.nan]) * BAR_WIDTH).ravel()
        lines = np.repeat(lines, 3, axis=1)
    mean, ci_lower, ci_upper, pi_lower, pi_upper = lines
    axes.plot(grid, mean, c=style.DARK_BLUE, lw=1.3, zorder=4, solid_capstyle="butt", label="Mean")
    ci = f"{level} confidence interval: where the mean lies"
    axes.fill_between(grid, ci_lower, ci_upper, fc=style.MID_BLUE, alpha=0.85, zorder=3, label=ci)
    pi = f"{level} prediction interval: where one outcome lies"
    axes.fill_between(grid, pi_lower, pi_upper, fc=style.PALE_BLUE, zorder=1, label=pi)


def _label_axis(axes: Axes, labels: list[str]) -> None:
    names = [style.name(label, 24) for label in labels]
    crowded = len(names) * max(map(len, names)) > 80
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    axes.set_xticks(range(len(names)), names, minor=False, **slant)
    axes.set_xlim(-0.6, len(names) - 0.4)
    axes.grid(False, axis="x")


def _date_axis(axes: Axes) -> None:
    locator = AutoDateLocator(minticks=4, maxticks=10)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.set_xmargin(0)  # a margin past the year 9999 is no date


def _note(bands: Bands, placed: int) -> str:
    rows = len(bands.x)
    sentences = [f"Model {bands.model}."]
    if bands.held:
        sentences.append(
            f"The bands are for a typical row: {_held_values(bands.held)}. The rows shown differ "
            "in these too, so they need not fall inside the bands."
        )
    else:
        inside = rows - int(bands.missed.sum())
        sentences.append(
            f"The prediction interval holds {inside:,} of {rows:,} outcomes ({inside / rows:.1%})."
        )
    if placed < rows:
        reason = "no value" if bands.labels is None else "another label or none"
        sentences.append(f"Rows with {reason} are left out: {rows - placed:,}.")
    if placed > MOST_DOTS:
        sentences.append(f"A random {MOST_DOTS:,} of {placed:,} rows are drawn.")
    return " ".join(sentences)


def _held_values(held: dict[str, str]) -> str:
    named = list(held.items())[:MOST_HELD_NAMED]
    text = ", ".join(f"{style.name(key, 24)} = {style.name(value, 24)}" for key, value in named)
    more = len(held) - len(named)
    return f"{text} and {more:,} more at typical values" if more else text
