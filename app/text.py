"""Users' text, made fit to show in a terminal or a picture."""

import re

# Control characters, marks that reverse the direction of what follows, and what XML forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """The text as typed, with each character that would act rather than show written as `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def figure(value: float) -> str:
    """A number for reading: four digits or more, with thousands marks."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def percent(share: float) -> str:
    """A level in full, such as 99.95%."""
    return f"{100 * share:.10g}%"
