"""What the pictures share: colours, text, axes, and the way from a figure to bytes."""

import io
import math
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import ScalarFormatter

from app.plots.subjects import Result
from app.stats.arrays import Flags, Floats
from app.text import printable

PictureFormat = Literal["png", "svg"]

# Okabe and Ito's colours. Whatever differs in colour differs in lightness or shape too.
BLUE, VERMILION = "#0072b2", "#d55e00"
SERIES = (BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
PALE_BLUE, MID_BLUE, DARK_BLUE = "#cfe5f5", "#56b4e9", "#003a5c"
INK, GREY = "#222222", "#666666"

WIDTH = 9.0  # inches
_OTHER_SCRIPTS = (
    "Noto Sans CJK JP",
    "Noto Sans Devanagari",
    "Noto Sans Thai",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Nirmala UI",
)
_drawing = threading.Lock()  # Matplotlib's settings and fonts belong to the whole process


def render(draw: Callable[[], Figure], format: PictureFormat) -> bytes:
    with _drawing, matplotlib.style.context(["default", _settings()]), warnings.catch_warnings():
        # A PNG shows a box for a letter that no installed font has; an SVG keeps the letter.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        file = io.BytesIO()
        draw().savefig(file, format=format, metadata={"Date": None})
        return file.getvalue()


@cache
def _settings() -> dict[str, Any]:
    installed = set(fontManager.get_font_names())
    return {
        "font.family": [
            "DejaVu Sans",
            *filter(installed.__contains__, _OTHER_SCRIPTS),
            "sans-serif",
        ],
        "text.parse_math": False,
        "text.color": INK,
        "svg.fonttype": "none",
        "svg.hashsalt": "giveortake",  # the same picture is the same bytes
        "savefig.dpi": 130,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "grid.color": "#ebebeb",
        "legend.frameon": False,
        "legend.fontsize": 9.5,
        "xtick.labelsize": 9,
        "ytick.labelsize": 9,
    }


def page(title: str, note: str, results: Sequence[Result], height: float) -> Figure:
    """A figure with a title and a note above the room for its axes."""
    if any(result.flattered for result in results):
        note += " Some of these rows were used in training, which flatters a model."
    lines = textwrap.wrap(note, 112)
    head = 0.5 + 0.19 * len(lines)
    figure = Figure(figsize=(WIDTH, height + head))
    inch = 1 / (height + head)
    figure.set_layout_engine("constrained", rect=(0.01, 0.01, 0.97, 0.99 - head * inch))
    figure.text(0.02, 1 - 0.15 * inch, title, va="top", size=13, weight="bold")
    figure.text(0.02, 1 - 0.45 * inch, "\n".join(lines), va="top", size=9.5, color=GREY)
    return figure


def name(text: str, longest: int = 40) -> str:
    """A user's name as typed; a long one loses its middle."""
    text, half = printable(text), longest // 2
    return text if len(text) <= longest else f"{text[:half]}…{text[1 - half :]}"


def legend(figure: Figure, axes: Axes, columns: int) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def dot_size(dots: int) -> float:
    return min(4.5, max(2.0, 60 / math.sqrt(dots + 1)))


def draw_outcomes(axes: Axes, x: Floats, y: Floats, missed: Flags) -> None:
    size, inside = dot_size(len(x)), ~missed
    axes.plot(x[inside], y[inside], "o", ms=size, mew=0, c=INK, alpha=0.6, label="Outcome inside")
    axes.plot(x[missed], y[missed], "x", ms=size + 2, mew=1.2, c=VERMILION, label="Outcome outside")


class _Thousands(ScalarFormatter):
    """Matplotlib's choice of digits, with thousands marks from 10,000 on, so years stay years."""

    def format_ticks(self, values: list[float]) -> list[str]:
        texts = super().format_ticks(values)
        if self.get_offset() or max(map(abs, values), default=0) < 10_000:
            return texts
        return [re.sub(r"\d+", lambda whole: f"{int(whole[0]):,}", text, count=1) for text in texts]


def plain_numbers(axis: Axis) -> None:
    formatter = _Thousands(useOffset=False)
    formatter.set_powerlimits((-5, 10))
    axis.set_major_formatter(formatter)
