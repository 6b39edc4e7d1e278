"""Which mixes of catalog, store and broker can work."""

from importlib.util import find_spec

from app.errors import Invalid
from app.settings import Settings

# Per setting: the module that it needs, how its URL may start, and the settings that it needs.
_BACKENDS = {
    "database_url": (
        "psycopg",
        ("postgresql://", "postgres://", "postgresql+psycopg://"),
        ("store_url",),
    ),
    "store_url": ("obstore", ("s3://",), ()),
    "broker_url": ("celery", ("redis://", "rediss://"), ("database_url", "store_url")),
}
_WITHOUT = {
    "database_url": "other machines cannot see a catalog in this machine's folder",
    "store_url": "other machines cannot read files in this machine's folder",
}


def check_backends(settings: Settings) -> None:
    chosen = {name: rule for name, rule in _BACKENDS.items() if getattr(settings, name)}
    for name, (module, _, _) in chosen.items():
        if find_spec(module) is None:
            raise _refusal(name, "needs the extra giveortake[cluster]. Install it")
    for name, (_, schemes, needs) in chosen.items():
        if not getattr(settings, name).startswith(schemes):
            raise _refusal(name, f"must start with {' or '.join(schemes)}")
        for other in needs:
            if other not in chosen:
                raise _refusal(name, f"needs GIVEORTAKE_{other.upper()} too: {_WITHOUT[other]}")


def _refusal(name: str, reason: str) -> Invalid:
    return Invalid("invalid_setting", f"GIVEORTAKE_{name.upper()} {reason}.")
