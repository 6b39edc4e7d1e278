"""What the registry's and the jobs' tests share, on either back end."""

import os
import time
from contextlib import closing
from functools import cache

import numpy as np
import psutil
import pytest

from app.registry import open_registry
from app.schemas.options import TrainOptions
from app.service.train import train
from app.tables import read_table

# `external` needs no fitting library, so it is the quickest real model to make.
OPTIONS = {"target": "y", "method": "external", "prediction": "x", "level": 0.8}


def table(seed=0):
    noise = np.random.default_rng(seed).normal(size=40)
    return "\n".join(["x,y", *(f"{x},{x + e:.6f}" for x, e in enumerate(noise))]).encode()


@cache
def draft():
    options = TrainOptions(model="any", **OPTIONS)
    return train(read_table(table(), "csv", options), options)


def publish(registry, name, level=0.8):
    """The level tells versions apart once they are loaded."""
    card, state = draft()
    return registry.publish(name, card | {"level": level}, state | {"level": level})


def opened(settings, **changes):
    return closing(open_registry(settings.model_copy(update=changes)))


def stored(registry, kind):
    return sorted(registry.store.listing(kind))


def refusal(kind, call, *args, **keywords):
    with pytest.raises(kind) as caught:
        call(*args, **keywords)
    return caught.value.code


def eventually(check, seconds=120):
    """Wait for a true result. The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        # The main thread is a zombie while the others are still on their way out.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


def environment(settings):
    given = settings.model_dump(exclude_unset=True)
    return os.environ | {f"GIVEORTAKE_{name.upper()}": str(value) for name, value in given.items()}
