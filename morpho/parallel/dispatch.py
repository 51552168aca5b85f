"""One queue of jobs for any kind of workers. Quick jobs travel in batches, to spare trips."""

import itertools
import pickle
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, PriorityQueue
from typing import Any, NamedTuple, Self, TypeVar, cast

import cloudpickle
from threadpoolctl import threadpool_limits

from morpho.parallel.worker import Replies
from morpho.support.errors import MorphoError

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
        self._least_batch = 1

    @property
    @abstractmethod
    def trip_seconds(self) -> float:
        """The least work that makes a trip to a worker worth its cost."""

    @abstractmethod
    def run(self, slot: int, shared: bytes, requests: list[bytes]) -> Replies:
        """Have the worker of a slot carry out a batch of jobs, and wait for its replies."""

    def _stop_workers(self) -> None:  # noqa: B027
        """End the workers, if `run` would not return otherwise once the dispatcher is closed."""

    @property
    def batch(self) -> int:
        """The most jobs that travel to a worker together."""
        if self._job_seconds is None:
            return self._least_batch
        return max(min(int(self.trip_seconds / self._job_seconds), _LARGEST_BATCH), self._least_batch)

    @contextmanager
    def share(
        self,
        shared: object,
        timeout: float = 0,
        versions: Mapping[str, str] | None = None,
        least_batch: int = 1,
        modules: Sequence[str] = (),
    ) -> Iterator["Share"]:
        """Give the workers an object that the jobs of one search share, such as its problem.

        Several searches may use the workers, each from its own thread, and the eldest is served first.
        `modules` names those of the user's that define the object's classes.
        """
        self._least_batch = max(self._least_batch, least_batch)
        self.timeout, self.versions = max(self.timeout, timeout), self.versions | dict(versions or {})
        self.shares.append(share := Share(self, self._pickled(shared, modules), next(self._arrivals)))
        try:
            yield share
        finally:
            self.shares.remove(share)

    def _pickled(self, shared: object, modules: Sequence[str]) -> bytes:
        """Pickle what jobs share. Workers on this machine can import the user's modules for themselves."""
        return pickled_for_workers(shared)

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
        """Take the next jobs, but no more than a fair part, so that a few jobs still spread out."""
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
    """One search's use of the workers. Its jobs are calls of `function(shared, *arguments)`."""

    def __init__(self, dispatcher: Dispatcher, shared: bytes, seniority: int) -> None:
        self._dispatcher = dispatcher
        self._shared = shared
        self._seniority = seniority

    @property
    def size(self) -> int:
        """The number of jobs that it takes to keep its part of the workers busy."""
        dispatcher = self._dispatcher
        return -(-dispatcher.size // len(dispatcher.shares)) * dispatcher.batch

    def warm_up(self) -> None:
        """Have the workers load what is shared together, even if the first jobs come one at a time."""
        for _ in range(self._dispatcher.size - 1):
            self.submit(id)

    def submit(
        self, function: Callable[..., Result], *arguments: object, priority: int = 0
    ) -> Future[Result]:
        """Queue a job. Those with a lower `priority` start first."""
        request = pickle.dumps((function, arguments))
        return self._dispatcher.put((self._seniority, priority), self._shared, request)

    def submit_item(
        self, function: Callable[[Any, Sequence[Any]], list[Result]], item: object, priority: int = 0
    ) -> Future[Result]:
        """Queue one item for a `batched` function."""
        return cast(Future[Result], self.submit(function, item, priority=priority))


class InProcess(Share):
    """Runs the same jobs at once, in this process."""

    def __init__(self, shared: object) -> None:
        self._object = shared

    def submit(
        self, function: Callable[..., Result], *arguments: object, priority: int = 0
    ) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(function(self._object, *arguments))
        return future

    def submit_item(
        self, function: Callable[[Any, Sequence[Any]], list[Result]], item: object, priority: int = 0
    ) -> Future[Result]:
        return self.submit(lambda shared: function(shared, [item])[0])


def pickled_for_workers(shared: object) -> bytes:
    """Return the pickle of an object, with the code of any classes and functions that a script defines."""
    try:
        pickled: bytes = cloudpickle.dumps(shared)
    except Exception as error:  # objects refuse in all kinds of ways
        raise MorphoError(
            f"your code cannot be sent to workers ({error}); keep open files and locks out of it"
        ) from error
    return pickled
