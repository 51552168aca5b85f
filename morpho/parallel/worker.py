"""Starting one worker process and talking to it through pipes."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

# What `run_jobs` returned for a batch, and the seconds that it took.
Reply = tuple[bytes, float]

# What a worker sends before its reply if it must compile, so that it is not taken to have hung.
COMPILING = "compiling"
_SECONDS_TO_COMPILE = 600

Result = TypeVar("Result")


class WorkerLost(Exception):
    """The process died before it replied."""


class Worker:
    """A fresh Python process that runs jobs. Unlike `multiprocessing`, it never reruns a user's script."""

    def __init__(self, *modules: str) -> None:
        """Start the process, which imports these modules while it waits for its first job."""
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(sys.path),
            # There is a worker on every core already.
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "morpho.parallel.worker_main", *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._shared: bytes | None = None
        self.busy_since: float | None = None

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Return or raise what `function(None, *arguments)` does in the process, or else raise WorkerLost."""
        reply, _ = self.run(pickle.dumps([(function, arguments)]), pickle.dumps(None))
        if isinstance(results := pickle.loads(reply), Exception):
            raise results
        result: Result = results[0]
        return result

    def run(self, request: bytes, shared: bytes) -> Reply:
        """Run a pickled list of calls and wait for the reply, or raise WorkerLost if the process dies.

        `shared` is the pickled value that every job gets as its first argument. It is sent only when it
        changes.
        """
        assert self._process.stdin and self._process.stdout
        self.busy_since = time.monotonic()
        try:
            self._process.stdin.write(pickle.dumps((None if shared == self._shared else shared, request)))
            self._process.stdin.flush()
            self._shared = shared
            while (message := pickle.load(self._process.stdout)) == COMPILING:
                self.busy_since = time.monotonic() + _SECONDS_TO_COMPILE
            reply: Reply = message
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise WorkerLost from error
        finally:
            self.busy_since = None
        return reply

    def kill(self) -> None:
        """Kill the process, from any thread. A call that is in progress raises WorkerLost."""
        self._process.kill()

    def close(self) -> None:
        """Kill the process, wait for it to end, and close its pipes."""
        self.kill()
        # Leaving the block closes the pipes and reaps the process.
        with suppress(OSError), self._process:
            pass
