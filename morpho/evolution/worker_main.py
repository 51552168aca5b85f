"""The program that a worker runs: pickled jobs in on standard input, pickled replies out."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from functools import lru_cache

from morpho.errors import MorphoError


def serve(parent: int) -> None:
    # Ctrl-C is for the parent, which then ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing a job prints lands among the replies

    shared = b""
    try:
        while True:
            changed, batch = pickle.load(requests)
            shared = changed or shared
            began = time.perf_counter()
            answers = [_reply(shared, request) for request in batch]
            pickle.dump((answers, time.perf_counter() - began), replies)
            replies.flush()
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)  # the parent is gone


_unpickled = lru_cache(maxsize=64)(pickle.loads)


def _reply(shared: bytes, request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return pickle.dumps((function(_unpickled(shared), *arguments), None))
    except MorphoError as error:
        return pickle.dumps((None, error))
    except Exception:
        return pickle.dumps((None, RuntimeError(f"a job failed in a worker:\n{traceback.format_exc()}")))


def _exit_with(parent: int) -> None:
    """An idle worker learns of its parent's death from its input closing; this is for a busy one."""
    while os.name == "nt" or os.getppid() == parent:
        time.sleep(0.2)
    os._exit(0)


if __name__ == "__main__":
    serve(parent=int(sys.argv[1]))
