"""Worker processes that share one queue, and are replaced if they die or hang."""

import itertools
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from queue import PriorityQueue
from typing import Any, NamedTuple, Self, TypeVar

import cloudpickle

from morpho.errors import MorphoError
from morpho.evolution.worker import Worker, WorkerLost

Result = TypeVar("Result")

MAX_WORKERS = 1024
_ATTEMPTS = 10


class _Job(NamedTuple):
    priority: tuple[int, int]
    arrival: int
    future: Future[Any]
    shared: bytes
    request: bytes


def worker_count(wanted: int | None) -> int:
    """By default, the cores that this process may use, which on a cluster node are fewer than it has."""
    if wanted is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= wanted <= MAX_WORKERS:
        raise MorphoError(f"workers is {wanted}: choose from 1 to {MAX_WORKERS}")
    return wanted


class Pool:
    """The standard library's pool fails every job when one worker dies, and cannot end a hung one."""

    def __init__(self, size: int, timeout: float = 0) -> None:
        self.size = size
        self.shares: list[Share] = []
        self._timeout = timeout
        self._jobs: PriorityQueue[_Job] = PriorityQueue()
        self._arrivals = itertools.count()
        self._closed = threading.Event()
        self._workers = [Worker() for _ in range(size)]
        self._threads = [
            threading.Thread(target=self._serve, args=(slot,), daemon=True) for slot in range(size)
        ]
        for thread in (*self._threads, threading.Thread(target=self._end_hung_workers, daemon=True)):
            thread.start()

    @contextmanager
    def share(self, shared: object, timeout: float = 0) -> Iterator["Share"]:
        """Several searches may use the pool at once, each from its own thread. The eldest is served first."""
        self._timeout = max(self._timeout, timeout)
        self.shares.append(share := Share(self, cloudpickle.dumps(shared), next(self._arrivals)))
        try:
            yield share
        finally:
            self.shares.remove(share)

    def put(self, priority: tuple[int, int], shared: bytes, request: bytes) -> Future[Any]:
        self._jobs.put(job := _Job(priority, next(self._arrivals), Future(), shared, request))
        if self._closed.is_set():
            job.future.cancel()
        return job.future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        for worker in self._workers:
            worker.kill()
            self.put((-1, 0), b"", b"")  # wakes an idle thread
        for thread in self._threads:
            thread.join()
        while not self._jobs.empty():
            self._jobs.get().future.cancel()  # wakes any search that waits for it

    def _serve(self, slot: int) -> None:
        while not self._closed.is_set():
            job = self._jobs.get()
            if not job.future.set_running_or_notify_cancel():
                continue
            try:
                job.future.set_result(self._run(slot, job))
            except Exception as error:
                job.future.set_exception(error)
        self._workers[slot].close()

    def _run(self, slot: int, job: _Job) -> Any:
        for _ in range(_ATTEMPTS):
            if self._closed.is_set():
                break
            began = time.monotonic()
            try:
                result, error = self._workers[slot].call(job.request, job.shared)
            except WorkerLost:
                self._workers[slot].close()
                if not self._closed.is_set():
                    self._workers[slot] = Worker()
                continue
            self._timeout = max(self._timeout, 4 * (time.monotonic() - began))
            if error:
                raise error
            return result
        raise MorphoError(
            f"workers died {_ATTEMPTS} times on one job; check that memory is free, then resume"
        )

    def _end_hung_workers(self) -> None:
        while not self._closed.wait(0.25):
            overdue = time.monotonic() - self._timeout
            if hung := [worker for worker in self._workers if (worker.busy_since or overdue) < overdue]:
                # The job may only be slow, so its retry gets longer.
                self._timeout *= 2
                for worker in hung:
                    worker.kill()


class Share:
    """Runs `function(shared, *arguments)` in a pool's workers."""

    def __init__(self, pool: Pool, shared: bytes, seniority: int) -> None:
        self._pool = pool
        self._shared = shared
        self._seniority = seniority

    @property
    def size(self) -> int:
        """The workers that it should keep busy."""
        return -(-self._pool.size // len(self._pool.shares))

    def submit(
        self, function: Callable[..., Result], *arguments: object, priority: int = 0
    ) -> Future[Result]:
        """Jobs with a lower `priority` start first."""
        return self._pool.put((self._seniority, priority), self._shared, pickle.dumps((function, arguments)))
