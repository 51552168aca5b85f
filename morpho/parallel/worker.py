"""One worker process, seen from its parent."""

import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress

# For each job, the pickle of its result and of any exception; and the seconds that they all took.
Replies = tuple[list[bytes], float]

_NOTHING = pickle.dumps(None)


class WorkerLost(Exception):
    """The process died before it replied."""


class Worker:
    """A fresh interpreter. Unlike `multiprocessing`, it does not run the user's script again."""

    def __init__(self) -> None:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            # There is a worker on every core already.
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "morpho.parallel.worker_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._shared: bytes | None = None
        self.busy_since: float | None = None

    def call(self, requests: list[bytes], shared: bytes = _NOTHING) -> Replies:
        """`shared` is sent only when it changes."""
        assert self._process.stdin and self._process.stdout
        self.busy_since = time.monotonic()
        try:
            self._process.stdin.write(pickle.dumps((None if shared == self._shared else shared, requests)))
            self._process.stdin.flush()
            self._shared = shared
            reply: Replies = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise WorkerLost from error
        finally:
            self.busy_since = None
        return reply

    def kill(self) -> None:
        """Safe from any thread. A call in progress raises WorkerLost."""
        self._process.kill()

    def close(self) -> None:
        self.kill()
        # Leaving the block closes the pipes and reaps the process.
        with suppress(OSError), self._process:
            pass
