"""Resident memory of a server's processes, as Linux accounts for it."""

from contextlib import suppress
from pathlib import Path

import psutil

from app.registry.periodic import Periodic


def family(pid: int) -> list[int]:
    """A process and all its descendants."""
    return [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]


def resident_mb(pid: int) -> float:
    return _status_mb(pid, "VmRSS")


def family_mb(pid: int) -> float:
    return sum(map(resident_mb, family(pid)))


class Peaks:
    """How far each process of a family rises from now on. The kernel misses no spike."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._idle = {member: resident_mb(member) for member in family(pid)}
        for member in self._idle:
            with suppress(FileNotFoundError, ProcessLookupError):
                Path(f"/proc/{member}/clear_refs").write_text("5")  # resets the peak
        self._risen: dict[int, float] = {}
        # A process can end after its work, and its peak with it.
        self._watch = Periodic("Reading peaks", 0.2, self._read)

    def above_idle_mb(self) -> dict[int, float]:
        """By process id, and only once. A process that started since counts in full."""
        self._watch.stop()
        self._read()
        return self._risen

    def _read(self) -> None:
        for member in family(self._pid):
            risen = _status_mb(member, "VmHWM") - self._idle.get(member, 0)
            self._risen[member] = max(risen, self._risen.get(member, 0))


def _status_mb(pid: int, field: str) -> float:
    """Zero for a process that has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        for line in Path(f"/proc/{pid}/status").read_text().splitlines():
            if line.startswith(f"{field}:"):
                return int(line.split()[1]) * 1024 / 1e6
    return 0.0
