"""Receiving bodies: small ones in memory, large ones on disk, both within a bound."""

import asyncio
import secrets
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from starlette.concurrency import run_in_threadpool
from starlette.types import Receive

from app.api.visit import Visit
from app.errors import Busy, TooLarge, Unavailable, Unreadable, Unsupported
from app.settings import MB, Settings

TINY = 16 * 1024  # no more than a connection's own buffers hold, so not counted
MAX_IN_MEMORY = MB
MAX_ALL_IN_MEMORY = 32 * MB
STALL_SECONDS = 60
_PREFIX = "giveortake-body-"
_DAY = 24 * 3600


class Intake:
    """What the requests in flight hold between them. Only the event loop changes it."""

    def __init__(self, settings: Settings) -> None:
        self.max_body = int(settings.max_body_mb * MB)
        self.max_on_disk = max(int(settings.max_spool_mb * MB), self.max_body)
        self.in_memory = self.on_disk = 0


class Spool:
    """One request's share of the intake, given back on leaving."""

    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        self._in_memory = self._on_disk = 0
        self._has_folder = False

    @cached_property
    def folder(self) -> Path:
        """A place for this request's files. `append` makes it."""
        self._has_folder = True
        return Path(tempfile.gettempdir(), _PREFIX + secrets.token_hex(16))

    async def __aenter__(self) -> "Spool":
        return self

    async def __aexit__(self, *_: object) -> None:
        self._intake.in_memory -= self._in_memory
        self._intake.on_disk -= self._on_disk
        if self._has_folder and self.folder.exists():
            await run_in_threadpool(shutil.rmtree, self.folder, ignore_errors=True)

    async def read(self, visit: Visit, receive: Receive) -> bytes | Path:
        _check_encoding(visit)
        declared = int(visit.headers.get(b"content-length", 0))
        self._check_size(declared)
        if 0 < declared <= TINY:
            chunk, more = await _next_chunk(receive)
            if not more:
                return chunk
            return await self._gather(chunk, receive)
        return await self._gather(b"", receive)

    async def _gather(self, first: bytes, receive: Receive) -> bytes | Path:
        held, size = [first], len(first)
        async for chunk in _chunks(receive):
            held.append(chunk)
            size += len(chunk)
            self._check_size(size)
            if not self._on_disk and self._keep_in_memory(size):
                continue
            await self._spill(held, size)
        return self.folder / "body" if self._on_disk else b"".join(held)

    def _check_size(self, size: int) -> None:
        if size > self._intake.max_body:
            raise TooLarge(
                "body_too_large",
                f"The body is over {self._intake.max_body / MB:g} MB. Send fewer rows at a time "
                "or Parquet, or raise GIVEORTAKE_MAX_BODY_MB.",
            )

    def _keep_in_memory(self, size: int) -> bool:
        total = self._intake.in_memory + size - self._in_memory
        if size > MAX_IN_MEMORY or (size > TINY and total > MAX_ALL_IN_MEMORY):
            return False
        self._intake.in_memory, self._in_memory = total, size
        return True

    async def _spill(self, held: list[bytes], size: int) -> None:
        """Move what is `held` to the end of the file, which then has `size` bytes."""
        total = self._intake.on_disk + size - self._on_disk
        if total > self._intake.max_on_disk:
            raise Busy(
                "too_many_uploads",
                "Large requests in flight fill the room kept for them. Try again shortly, or "
                "raise GIVEORTAKE_MAX_SPOOL_MB.",
            )
        self._intake.on_disk, self._on_disk = total, size
        await run_in_threadpool(append, self.folder / "body", held)
        held.clear()
        self._intake.in_memory -= self._in_memory
        self._in_memory = 0


def append(file: Path, pieces: list[bytes]) -> None:
    """Add to a file in a spool's folder."""
    try:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with file.open("ab") as opened:
            opened.writelines(pieces)
    except OSError as error:
        raise Unavailable(
            "spool_failed",
            f"A large request could not be kept on disk: {error.strerror}. "
            "Free space in the temporary folder, or set TMPDIR to a larger one.",
        ) from None


def pieces_of(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while piece := file.read(MB):
            yield piece


def remove_stale_spools() -> None:
    """Remove what a killed server left behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _DAY:
                shutil.rmtree(folder)


def _check_encoding(visit: Visit) -> None:
    if visit.headers.get(b"content-encoding", b"identity").lower() != b"identity":
        raise Unsupported(
            "unsupported_media_type",
            "Compressed bodies are not read. Send it without Content-Encoding, or as Parquet.",
        )


async def _chunks(receive: Receive) -> AsyncIterator[bytes]:
    more = True
    while more:
        try:
            async with asyncio.timeout(STALL_SECONDS):
                chunk, more = await _next_chunk(receive)
        except TimeoutError:
            raise _incomplete() from None
        yield chunk


async def _next_chunk(receive: Receive) -> tuple[bytes, bool]:
    message = await receive()
    if message["type"] != "http.request":
        raise _incomplete()
    return message.get("body", b""), message.get("more_body", False)


def _incomplete() -> Unreadable:
    return Unreadable("incomplete_body", "The body stopped arriving before its end. Send it again.")
