"""What an operator sets in the environment."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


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
    max_body_mb: float = Field(default=512, gt=0)
    train_timeout: float = Field(default=3600, gt=0)
    train_workers: int = Field(default=2, ge=1)
    max_queued_jobs: int = Field(default=64, ge=1)
    cache_mb: float = Field(default=512, gt=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    database_url: str | None = Field(default=None, repr=False)
    store_url: str | None = None
    broker_url: str | None = Field(default=None, repr=False)
