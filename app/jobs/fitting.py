"""The program of a fitting process. Orders come on standard input; messages go to its output."""

import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import cast

from app.errors import Problem, Unavailable
from app.fitted.warmup import compile_kernels
from app.jobs.fitter import Fitted, Order, fit_threads
from app.jobs.records import Run
from app.jobs.rehearsal import rehearsals
from app.registry import model_file
from app.registry.store import PATIENT, File, Store, open_store, write_file
from app.schemas.methods import METHODS
from app.schemas.options import TrainOptions
from app.service.train import Draft, Progress, train
from app.tables import Format, Table, parse_json, read_table, table_from_json

Train = Callable[[Table, TrainOptions, Progress, int], Draft]

_LACKING_LIBRARY = suppress(ImportError, OSError)  # it fails only the fits that need it


def serve(
    train: Train, warm_up: Callable[[], None], chores: Iterable[Callable[[], None]] = ()
) -> None:
    """`warm_up` comes before the first order; `chores` begin only while no order waits."""
    # The parent decides when a fit ends, also when a signal is sent to the whole group.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with suppress(OSError):  # when memory runs out, Linux should kill the fit and not the server
        Path("/proc/self/oom_score_adj").write_text("1000")
    send = _messenger()
    orders = SimpleQueue[Order]()
    Thread(target=_listen, args=(orders,), daemon=True).start()
    warm_up()
    threads, waiting = fit_threads(), iter(chores)
    while True:
        while orders.empty() and (chore := next(waiting, None)):
            with _LACKING_LIBRARY:
                chore()
        order = orders.get()
        send(0.0)
        try:
            send(_fit(order, train, lambda share: send(float(share)), threads))
        except Exception as error:
            send(_as_problem(error))


def _messenger() -> Callable[[float | Fitted | Problem], None]:
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not end up among the messages
    lock = Lock()

    def send(message: float | Fitted | Problem) -> None:
        with lock:
            pipe.write(pickle.dumps(message))
            pipe.flush()

    return send


def _listen(orders: SimpleQueue[Order]) -> None:
    """The pipe closes when the parent ends, however it ends; this process then ends too."""
    try:
        while True:
            orders.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _fit(order: Order, train: Train, progress: Progress, threads: int) -> Fitted:
    store = open_store(order.settings, PATIENT)
    options = TrainOptions.model_validate(order.run.request.options)
    card, state = train(_read(store, order.run, options), options, progress, threads)
    return Fitted(card, write_file(store, order.key, model_file.encode(state)))


def _read(store: Store, run: Run, options: TrainOptions) -> Table:
    content = File(run.upload, run.request.checksum).read(store)
    if content is None:
        raise Unavailable(
            "upload_damaged", "The stored table is missing or fails its checksum. Send it again."
        )
    if run.request.format == "request":
        body = parse_json(content)
        return table_from_json(options, body.get("rows"), body.get("columns"))
    return read_table(content, cast(Format | None, run.request.format), options)


def _as_problem(error: Exception) -> Problem:
    if isinstance(error, Problem):
        return error
    if isinstance(error, MemoryError):
        return Unavailable(
            "out_of_memory",
            "The fit ran out of memory. Train on fewer rows or features, or give the service more.",
        )
    problem = Unavailable(
        "fit_failed",
        f"The fit failed with {type(error).__name__}, a fault in giveortake or its installation. "
        "The service's log has the place. Try another method.",
    )
    problem.add_note("".join(traceback.format_tb(error.__traceback__)))
    if isinstance(error, ImportError | OSError):  # any other's message can quote the table
        problem.add_note(str(error))
    return problem


def _warm_up() -> None:
    for method in METHODS.values():
        with _LACKING_LIBRARY:
            import_module(method.module)
    compile_kernels()


if __name__ == "__main__":
    serve(train, _warm_up, rehearsals())
