"""What an operator sets in the environment."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

MB = 1024 * 1024

# Fits share their work out themselves; native pools under that would only fight for cores.
ONE_NATIVE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

_PREDICT_KEY = r"[^:]+(:[a-z0-9][a-z0-9_-]{0,63})?"
_ORIGIN = r"\*|[a-z][a-z0-9+.-]*://[^/?#@*\s]+"
_PREFIX = r"(/[\w~-][\w.~-]*)*"


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="GIVEORTAKE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    models_dir: Path = Path("models")
    admin_keys: CommaSeparated = Field(default=[], repr=False)
    predict_keys: CommaSeparated = Field(default=[], repr=False)
    auth: Literal["keys", "gateway"] = "keys"
    root_path: str = ""
    cors_origins: CommaSeparated = []
    max_body_mb: float = Field(default=512, gt=0, allow_inf_nan=False)
    max_spool_mb: float = Field(default=4096, gt=0, allow_inf_nan=False)
    answer_workers: int = Field(default=2, ge=1)
    train_timeout: float = Field(default=3600, gt=0)
    train_workers: int = Field(default=2, ge=1)
    max_queued_jobs: int = Field(default=64, ge=1)
    cache_mb: float = Field(default=512, gt=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    database_url: str | None = Field(default=None, repr=False)
    store_url: str | None = None
    broker_url: str | None = Field(default=None, repr=False)

    @property
    def needs_keys(self) -> bool:
        return self.auth == "keys" and bool(self.admin_keys or self.predict_keys)

    @property
    def is_local(self) -> bool:
        """Nothing checks callers, so only this machine's are answered."""
        return self.auth == "keys" and not self.needs_keys

    @field_validator("predict_keys")
    @classmethod
    def _check_scopes(cls, keys: list[str]) -> list[str]:
        if not all(re.fullmatch(_PREDICT_KEY, key) for key in keys):
            raise ValueError("Write each as KEY or KEY:model, where model is a name with no '@'.")
        return keys

    @field_validator("root_path")
    @classmethod
    def _tidy_prefix(cls, path: str) -> str:
        prefix = f"/{path.strip('/')}".rstrip("/")
        if not re.fullmatch(_PREFIX, prefix, re.ASCII):
            raise ValueError("Give a plain path, such as /intervals.")
        return prefix

    @field_validator("cors_origins")
    @classmethod
    def _tidy_origins(cls, given: list[str]) -> list[str]:
        """As a browser writes them: in lower case, with no slash and no default port."""
        origins = [origin.lower().rstrip("/") for origin in given]
        if not all(re.fullmatch(_ORIGIN, origin) for origin in origins):
            raise ValueError("Write each as scheme://host[:port], such as https://app.example.com.")
        return [re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", one) for one in origins]

    @model_validator(mode="after")
    def _keep_pages_out(self) -> Self:
        if "*" in self.cors_origins and self.is_local:
            raise ValueError(
                "GIVEORTAKE_CORS_ORIGINS=* with no keys would let any web page that you visit "
                "change your models. List the origins, or set GIVEORTAKE_ADMIN_KEYS."
            )
        return self
