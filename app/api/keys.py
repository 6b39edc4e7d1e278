"""Keys, and what each one grants."""

import hashlib
import hmac
import secrets
from typing import NamedTuple

from app.errors import Forbidden, Unauthorized
from app.settings import Settings


class Grant(NamedTuple):
    admin: bool
    models: frozenset[str] | None = None  # None: any


def new_key() -> str:
    return secrets.token_hex(32)


class Keyring:
    def __init__(self, settings: Settings) -> None:
        scopes: dict[str, set[str]] = {}
        for entry in settings.predict_keys:
            key, _, model = entry.partition(":")
            scopes.setdefault(key, set()).add(model)
        grants = {
            key: Grant(False, None if "" in models else frozenset(models))
            for key, models in scopes.items()
        } | dict.fromkeys(settings.admin_keys, Grant(True))
        self._grants = [(_digest(key.encode()), grant) for key, grant in grants.items()]

    def identify(self, authorization: bytes) -> Grant:
        scheme, _, key = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            raise Unauthorized(
                "key_required", "This needs a key. Send the header 'Authorization: Bearer KEY'."
            )
        # Digests have one length, and all are compared, so the time taken tells nothing.
        shown = _digest(key.strip())
        found = [grant for digest, grant in self._grants if hmac.compare_digest(digest, shown)]
        if not found:
            raise Unauthorized(
                "unknown_key",
                "The key is not one of this service's. Ask its operator for one. "
                "Of a key listed as KEY:model, send only KEY.",
            )
        return found[0]


def check_model(models: frozenset[str] | None, reference: str) -> None:
    if models is not None and reference.partition("@")[0] not in models:
        raise Forbidden(
            "key_not_allowed", "This key is for another model. Use a key that covers this one."
        )


def _digest(key: bytes) -> bytes:
    return hashlib.blake2s(key).digest()
