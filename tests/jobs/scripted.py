"""A fitting process that misbehaves on request: the option `sheet` says how. Else it trains.

With arguments, it is the `giveortake` command using such processes.
"""

import os
import signal
import sys
import time
from pathlib import Path

from app.jobs import fitter
from tests.registry.support import eventually

PROGRAM = "tests.jobs.scripted"
SECRET = "a cell of the table"
COMMAND = [sys.executable, "-m", PROGRAM]


class Gate:
    """Holds a fit halfway, and tells the test which process it is in."""

    def __init__(self, path):
        self.path = Path(path)
        self.sheet = f"hold:{path}"

    def hold(self):
        self.path.write_text(str(os.getpid()))
        while self.path.exists():
            time.sleep(0.01)

    def reached(self, after=None):
        def holder():
            pid = int((self.path.exists() and self.path.read_text()) or 0)
            return pid != after and pid

        return eventually(holder)

    def open(self):
        self.path.unlink()


def scripted(table, options, progress, threads):
    from app.service.train import train

    action, _, argument = (options.sheet or "").partition(":")
    if action == "hold":
        progress(0.5)
        Gate(argument).hold()
    elif action == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    elif action == "raise":
        print("a library's chatter")
        raise {"memory": MemoryError, "bug": ValueError}[argument](SECRET)
    return train(table, options.model_copy(update={"sheet": None}), progress, threads)


if __name__ == "__main__":
    if sys.argv[1:]:
        from app.cli import main

        fitter.PROGRAM = PROGRAM
        main()
    else:
        from app.jobs.fitting import serve

        serve(scripted, warm_up=lambda: None)
