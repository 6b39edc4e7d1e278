"""Errors and warnings with stable codes. Each interface decides how to show them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

ROWS_LISTED = 100


class Problem(Exception):
    """A refusal. `detail` names the cause and the cure; `facts` locate it (column, row, ...)."""

    def __init__(self, code: str, detail: str, **facts: Any) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail
        self.facts = facts

    def __str__(self) -> str:
        return self.detail

    @property
    def title(self) -> str:
        return self.code.replace("_", " ").capitalize()


class Unreadable(Problem):
    """The body cannot be parsed."""


class Unauthorized(Problem):
    """The caller is not known."""


class Forbidden(Problem):
    """The caller may not do this."""


class NotFound(Problem):
    """No such model, alias or job."""


class Conflict(Problem):
    """The request contradicts what is stored."""


class TooLarge(Problem):
    """The input is past a size limit."""


class Unsupported(Problem):
    """The content type is unknown."""


class Invalid(Problem):
    """A bad option or table."""


class Busy(Problem):
    """No room now; the same request can succeed later."""


class Unavailable(Problem):
    """Storage or a worker failed."""


@dataclass(frozen=True, slots=True)
class Notice:
    """A warning that travels with a result. `rows` holds every row concerned."""

    code: str
    message: str
    column: str | None = None
    rows: Sequence[int] = ()

    def summary(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "column": self.column,
            "rows": list(self.rows[:ROWS_LISTED]),
            "count": len(self.rows),
        }
