"""One queue of jobs for any kind of workers. Quick jobs travel in batches, to spare trips."""

import heapq
import itertools
import math
import pickle
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import cloudpickle
from threadpoolctl import threadpool_limits

from morpho.parallel.job import Job
from morpho.parallel.worker import Reply
from morpho.support.errors import MorphoError

Result = TypeVar("Result")
Batched = Callable[[Any, Sequence[Any]], list[Result]]

_LARGEST_BATCH = 256
_LANES = 8  # an engine that steps robots side by side takes as long over fewer
_MEMORY = 0.9  # of the running mean of a job's time

# A job in the queue: its search's seniority, its priority, its arrival, itself, and its search's share.
_Entry = tuple[int, int, int, Job[Any], "Share"]


class Dispatcher(ABC):
    """A thread for each slot takes jobs from the queue, and waits for their results."""

    def __init__(self, timeout: float = 0) -> None:
        self.size = 0  # the slots that are being served
        self.shares: list[Share] = []
        self.timeout = timeout  # after which a worker counts as hung
        self.versions: dict[str, str] = {}  # of the libraries that the jobs depend on
        self._queue: list[_Entry] = []  # a heap
        self._queue_changed = threading.Condition()
        self._under_way: dict[int, int] = {}  # how many jobs each slot has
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
    def run(self, slot: int, shared: bytes, request: bytes) -> Reply:
        """Have the worker of a slot carry out a batch of jobs, and wait for its reply."""

    def _stop_workers(self) -> None:  # noqa: B027
        """End the workers, if `run` would not return otherwise once the dispatcher is closed."""

    @property
    def batch(self) -> int:
        """The most jobs that travel to a worker together."""
        if self._job_seconds is None:
            return self._least_batch
        worth_a_trip = min(int(self.trip_seconds / self._job_seconds), _LARGEST_BATCH)
        return max(worth_a_trip // self._least_batch, 1) * self._least_batch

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
        share = Share(self, self._pickled(shared, modules), next(self._arrivals), min(least_batch, _LANES))
        self.shares.append(share)
        try:
            yield share
        finally:
            self.shares.remove(share)

    def _pickled(self, shared: object, modules: Sequence[str]) -> bytes:
        """Pickle what jobs share. Workers on this machine can import the user's modules for themselves."""
        return pickled_for_workers(shared)

    def put(self, jobs: Sequence[Job[Any]], priorities: Sequence[int], share: "Share") -> None:
        """Queue some jobs all at once, so that no worker sets off with only the first of them."""
        with self._queue_changed:
            for job, priority in zip(jobs, priorities, strict=True):
                heapq.heappush(self._queue, (share.seniority, priority, next(self._arrivals), job, share))
            self._queue_changed.notify(len(jobs))
        if self._closed.is_set():
            self._cancel_queue()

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
        self._cancel_queue()
        for thread in self._threads:
            thread.join()

    def _cancel_queue(self) -> None:
        """Wake the searches that wait for queued jobs, and the threads that wait for more."""
        with self._queue_changed:
            while self._queue:
                self._queue.pop()[3].cancel()
            self._queue_changed.notify_all()

    def _grow_to(self, size: int) -> None:
        for slot in range(self.size, size):
            self._threads.append(thread := threading.Thread(target=self._serve, args=(slot,), daemon=True))
            thread.start()
        self.size = len(self._threads)

    def _serve(self, slot: int) -> None:
        while not self._closed.is_set():
            jobs, shared = self._take_batch(slot)
            try:
                if jobs:
                    self._carry_out(slot, shared, jobs)
            except Exception as error:
                for job in jobs:
                    if not job.is_done:
                        job.fail(error)

    def _take_batch(self, slot: int) -> tuple[list[Job[Any]], bytes]:
        """Wait for jobs, and claim the next few that share one object. Return them and its pickle."""
        jobs: list[Job[Any]] = []
        with self._queue_changed:
            self._under_way[slot] = 0
            self._queue_changed.wait_for(lambda: self._queue or self._closed.is_set())
            if not (queue := self._queue):
                return [], b""
            share = queue[0][4]
            wanted = min(self.batch, self._fair_part(share.lanes))
            while queue and len(jobs) < wanted and queue[0][4] is share:
                if (job := heapq.heappop(queue)[3]).claim():
                    jobs.append(job)
            self._under_way[slot] = len(jobs)
        return jobs, share.pickled

    def _fair_part(self, lanes: int) -> int:
        """Return the batch that shares the unfinished jobs out evenly, in whole sets of lanes.

        There is a part for the worker that asks, and two for each of the others: one that it has, and one
        that waits for it, so that it need not stand idle while its results are dealt with.
        """
        unfinished, parts = len(self._queue) + sum(self._under_way.values()), max(2 * self.size - 1, 1)
        return math.ceil(unfinished / parts / lanes) * lanes

    def _carry_out(self, slot: int, shared: bytes, jobs: list[Job[Any]]) -> None:
        # One pickle for them all is quicker, and holds only one copy of anything that they have in common.
        reply, seconds = self.run(slot, shared, pickle.dumps([job.call for job in jobs]))
        if not isinstance(results := pickle.loads(reply), Exception):
            each = max(seconds / len(jobs), 1e-6)
            self._job_seconds = _MEMORY * (self._job_seconds or each) + (1 - _MEMORY) * each
            for job, result in zip(jobs, results, strict=True):
                job.succeed(result)
        elif len(jobs) == 1:
            jobs[0].fail(results)
        else:  # only the job that is to blame may get the error
            self._carry_out(slot, shared, jobs[: len(jobs) // 2])
            self._carry_out(slot, shared, jobs[len(jobs) // 2 :])


class Share:
    """One search's use of the workers. Its jobs are calls of `function(shared, *arguments)`."""

    def __init__(self, dispatcher: Dispatcher, pickled: bytes, seniority: int, lanes: int) -> None:
        self._dispatcher = dispatcher
        self.pickled = pickled  # what its jobs share
        self.seniority = seniority
        self.lanes = lanes  # its batches are multiples of this

    @property
    def batch(self) -> int:
        """The most jobs that travel to a worker together."""
        return self._dispatcher.batch

    @property
    def size(self) -> int:
        """The number of jobs that it takes to keep its part of the workers busy."""
        return self.workers * self.batch

    @property
    def workers(self) -> int:
        """The number of workers in its part."""
        return -(-self._dispatcher.size // len(self._dispatcher.shares))

    def warm_up(self) -> None:
        """Have the workers load what is shared together, even if the first jobs come one at a time."""
        for _ in range(self._dispatcher.size - 1):
            self.submit(id)

    def submit(self, function: Callable[..., Result], *arguments: object, priority: int = 0) -> Job[Result]:
        """Queue a job. Those with a lower `priority` start first. The arguments must not change meanwhile."""
        job: Job[Result] = Job((function, arguments))
        self._dispatcher.put([job], [priority], self)
        return job

    def submit_item(self, function: Batched[Result], item: object) -> Job[Result]:
        """Queue one item for a `batched` function."""
        return self.submit_items(function, [item], [0])[0]

    def submit_items(
        self, function: Batched[Result], items: Sequence[object], priorities: Sequence[int]
    ) -> list[Job[Result]]:
        """Queue a job for each of some items for a `batched` function."""
        jobs: list[Job[Result]] = [Job((function, (item,))) for item in items]
        self._dispatcher.put(jobs, priorities, self)
        return jobs


class InProcess(Share):
    """Runs the same jobs at once, in this process."""

    batch = lanes = 1

    def __init__(self, shared: object) -> None:
        self._object = shared

    def submit(self, function: Callable[..., Result], *arguments: object, priority: int = 0) -> Job[Result]:
        job: Job[Result] = Job((function, arguments))
        job.claim()
        job.succeed(function(self._object, *arguments))
        return job

    def submit_items(
        self, function: Batched[Result], items: Sequence[object], priorities: Sequence[int]
    ) -> list[Job[Result]]:
        return [self.submit(lambda shared, item: function(shared, [item])[0], item) for item in items]


def pickled_for_workers(shared: object) -> bytes:
    """Return the pickle of an object, with the code of any classes and functions that a script defines."""
    try:
        pickled: bytes = cloudpickle.dumps(shared)
    except Exception as error:  # objects refuse in all kinds of ways
        raise MorphoError(
            f"your code cannot be sent to workers ({error}); keep open files and locks out of it"
        ) from error
    return pickled
