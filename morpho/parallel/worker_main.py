"""The program that a worker runs: pickled jobs in on standard input, pickled replies out."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO

from morpho.parallel.batches import run_jobs
from morpho.parallel.worker import COMPILING
from morpho.support.compiling import compile_listeners

# What the jobs share, if it has changed, and the pickled list of their calls.
Batch = tuple[bytes | None, bytes]

# At Python's usual 700, a sixth of a worker's start goes on searching new modules for garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 10_000


def serve() -> None:
    """Carry out batches of jobs until the parent closes the pipe."""
    # Ctrl-C is for the parent, which then ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    requests, replies = _take_pipes()
    batches: SimpleQueue[Batch] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests, batches), daemon=True).start()

    def send(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    compile_listeners.append(lambda: send(COMPILING))
    for module in sys.argv[1:]:
        import_module(module)
    shared = b""
    try:
        while True:
            changed, batch = batches.get()
            shared = changed or shared
            began = time.perf_counter()
            answers = run_jobs(shared, batch, _unpickled)
            send((answers, time.perf_counter() - began))
    except OSError:  # a broken pipe, which Windows may call an invalid argument
        os._exit(0)


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the parent's pipes off standard input and output, where jobs and libraries could disturb them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies


def _receive(requests: BinaryIO, batches: SimpleQueue[Batch]) -> None:
    """Pass on each batch, and end the process, busy or not, when the pipe ends.

    Every system closes the pipe when the parent dies, even with a launcher between the two, such as the
    python.exe of a virtual environment on Windows.
    """
    try:
        while True:
            batches.put(pickle.load(requests))
    finally:
        os._exit(0)


_unpickled = lru_cache(maxsize=64)(pickle.loads)


if __name__ == "__main__":
    serve()
