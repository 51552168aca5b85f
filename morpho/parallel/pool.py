"""A pool of worker processes on this machine, which are replaced if they die or hang."""

import os
import threading
import time

from morpho.parallel.dispatch import Dispatcher
from morpho.parallel.worker import Reply, Worker, WorkerLost
from morpho.support.errors import MorphoError

MAX_WORKERS = 1024
ATTEMPTS = 10
# Workers load these while the search is still being set up.
_ALWAYS_NEEDED = ("numpy.random", "pydantic.fields", "pydantic.main", "pydantic.type_adapter")


def worker_count(wanted: int | None) -> int:
    """Check the number of workers that the user asked for, or choose one if it is None.

    The default is the number of cores that this process may use. A cluster node may have more than that.
    """
    if wanted is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= wanted <= MAX_WORKERS:
        raise MorphoError(f"workers is {wanted}: choose from 1 to {MAX_WORKERS}")
    return wanted


class Pool(Dispatcher):
    """Runs jobs on `size` local workers, and retries a job whose worker dies or exceeds the timeout.

    The standard library's pool would fail every job when one worker dies, and cannot end a hung worker.
    """

    def __init__(self, size: int, timeout: float = 0) -> None:
        super().__init__(timeout)
        self._workers = [Worker(*_ALWAYS_NEEDED) for _ in range(size)]
        self._grow_to(size)
        threading.Thread(target=self._end_hung_workers, daemon=True).start()

    @property
    def trip_seconds(self) -> float:
        """The least work, in seconds, that is worth sending to a worker in one message."""
        return 0.002 * self.size

    def run(self, slot: int, shared: bytes, request: bytes) -> Reply:
        """Run a batch on the worker in this slot, replacing it and trying again if it dies."""
        for _ in range(ATTEMPTS):
            if self._closed.is_set():
                break
            began = time.monotonic()
            try:
                reply = self._workers[slot].run(request, shared)
            except WorkerLost:
                self._workers[slot].close()
                if not self._closed.is_set():
                    self._workers[slot] = Worker()
                continue
            self.timeout = max(self.timeout, 4 * (time.monotonic() - began))
            return reply
        raise MorphoError(f"workers died {ATTEMPTS} times on one job; check that memory is free, then resume")

    def close(self) -> None:
        """Stop the workers and release their pipes."""
        super().close()
        for worker in self._workers:
            worker.close()

    def _stop_workers(self) -> None:
        for worker in self._workers:
            worker.kill()

    def _end_hung_workers(self) -> None:
        while not self._closed.wait(0.25):
            overdue = time.monotonic() - self.timeout
            if hung := [worker for worker in self._workers if (worker.busy_since or overdue) < overdue]:
                # The job may only be slow, so its retry gets longer.
                self.timeout *= 2
                for worker in hung:
                    worker.kill()
