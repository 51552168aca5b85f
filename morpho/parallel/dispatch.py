"""One queue of jobs for any kind of workers. Quick jobs travel in batches, to spare trips."""

import itertools
import pickle
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, PriorityQueue
from typing import Any, NamedTuple, Self, TypeVar

import cloudpickle
from threadpoolctl import threadpool_limits

from morpho.parallel.worker import Replies

Result = TypeVar("Result")

_LARGEST_BATCH = 256
_MEMORY = 0.9  # of the running mean of a job's time


class _Job(NamedTuple):
    priority: tuple[int, int]
    arrival: int
    future: Future[Any]
    shared: bytes
    request: bytes


class Dispatcher(ABC):
    """A thread for each slot takes jobs from the queue, and waits for their results."""

    def __init__(self, timeout: float = 0) -> None:
        self.size = 0  # the slots that are being served
        self.shares: list[Share] = []
        self.timeout = timeout  # after which a worker counts as hung
        self.versions: dict[str, str] = {}  # of the libraries that the jobs depend on
        self._jobs: PriorityQueue[_Job] = PriorityQueue()
        self._arrivals = itertools.count()
        self._closed = threading.Event()
        self._threads: list[threading.Thread] = []
        self._job_seconds: float | None = None

    @property
    @abstractmethod
    def trip_seconds(self) -> float:
        """The least work that makes a trip to a worker worth its cost."""

    @abstractmethod
    def run(self, slot: int, shared: bytes, requests: list[bytes]) -> Replies: ...

    def _stop_workers(self) -> None:  # noqa: B027
        """If `run` needs that in order to return, once the dispatcher is closed."""

    @property
    def batch(self) -> int:
        if self._job_seconds is None:
            return 1
        return min(max(int(self.trip_seconds / self._job_seconds), 1), _LARGEST_BATCH)

    @contextmanager
    def share(
        self, shared: object, timeout: float = 0, versions: Mapping[str, str] | None = None
    ) -> Iterator["Share"]:
        """Several searches may use the workers, each from its own thread. The eldest is served first."""
        self.timeout, self.versions = max(self.timeout, timeout), self.versions | dict(versions or {})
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
        # The coordinator's matrices are small, and BLAS's idle threads would spin on the workers' cores.
        self._blas_limit = threadpool_limits(1)
        return self

    def __exit__(self, *exception: object) -> None:
        self._blas_limit.restore_original_limits()
        self.close()

    def close(self) -> None:
        self._closed.set()
        self._stop_workers()
        for _ in self._threads:
            self.put((-1, 0), b"", b"")  # wakes an idle thread
        for thread in self._threads:
            thread.join()
        while not self._jobs.empty():
            self._jobs.get().future.cancel()  # wakes any search that waits for it

    def _grow_to(self, size: int) -> None:
        for slot in range(self.size, size):
            self._threads.append(thread := threading.Thread(target=self._serve, args=(slot,), daemon=True))
            thread.start()
        self.size = len(self._threads)

    def _serve(self, slot: int) -> None:
        while not self._closed.is_set():
            if not (jobs := [job for job in self._take_batch() if job.future.set_running_or_notify_cancel()]):
                continue
            try:
                replies, seconds = self.run(slot, jobs[0].shared, [job.request for job in jobs])
                outcomes = list(map(pickle.loads, replies))
                each = max(seconds / len(jobs), 1e-6)
                self._job_seconds = _MEMORY * (self._job_seconds or each) + (1 - _MEMORY) * each
            except Exception as error:
                outcomes = [(None, error)] * len(jobs)
            for job, (result, fault) in zip(jobs, outcomes, strict=True):
                if fault:
                    job.future.set_exception(fault)
                else:
                    job.future.set_result(result)

    def _take_batch(self) -> list[_Job]:
        """No more than its fair part, so that a small generation still spreads over the workers."""
        jobs = [self._jobs.get()]
        wanted = min(self.batch, 1 + self._jobs.qsize() // max(self.size, 1))
        with suppress(Empty):
            while len(jobs) < wanted and not self._closed.is_set():
                if (job := self._jobs.get_nowait()).shared is not jobs[0].shared:
                    self._jobs.put(job)
                    break
                jobs.append(job)
        return jobs


class Share:
    """Runs `function(shared, *arguments)` in the workers."""

    def __init__(self, dispatcher: Dispatcher, shared: bytes, seniority: int) -> None:
        self._dispatcher = dispatcher
        self._shared = shared
        self._seniority = seniority

    @property
    def size(self) -> int:
        """The jobs that it takes to keep its part of the workers busy."""
        dispatcher = self._dispatcher
        return -(-dispatcher.size // len(dispatcher.shares)) * dispatcher.batch

    def warm_up(self) -> None:
        """Have the workers load what is shared together, even if the first jobs come one at a time."""
        for _ in range(self._dispatcher.size - 1):
            self.submit(id)

    def submit(
        self, function: Callable[..., Result], *arguments: object, priority: int = 0
    ) -> Future[Result]:
        """Jobs with a lower `priority` start first."""
        request = pickle.dumps((function, arguments))
        return self._dispatcher.put((self._seniority, priority), self._shared, request)
