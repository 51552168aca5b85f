"""How jobs are put into batches. The test decides when each trip ends, so no result depends on timing."""

import operator
import pickle
from concurrent.futures import CancelledError
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event
from typing import NamedTuple

import pytest

from morpho.parallel.batches import batched, run_jobs
from morpho.parallel.dispatch import Dispatcher
from morpho.parallel.pool import Pool
from tests.in_process import Threads

TRIP_SECONDS = 1


class Trip(NamedTuple):
    results: list
    may_end: Event


class Stepped(Dispatcher):
    """Holds each batch until the test lets it go, and then reports that each job took `job_seconds`."""

    trip_seconds = TRIP_SECONDS

    def __init__(self, workers, job_seconds):
        super().__init__()
        self.job_seconds = job_seconds
        self._begun, self._held = SimpleQueue(), []
        self._grow_to(workers)

    def run(self, slot, shared, request):
        reply = run_jobs(shared, request, pickle.loads)
        results = pickle.loads(reply)
        self._begun.put(trip := Trip(results, Event()))
        while not (trip.may_end.wait(0.01) or self._closed.is_set()):
            pass
        return reply, self.job_seconds * len(pickle.loads(request))

    def wait_for_a_trip(self):
        self._held.append(trip := self._begun.get(timeout=20))
        return trip.results

    def next_batch(self):
        """End the oldest trip, and return the results of the batch that its worker takes next."""
        self._held.pop(0).may_end.set()
        return self.wait_for_a_trip()

    def batches_of(self, jobs):
        """Return the batches in which these waiting jobs travel."""
        batches = []
        while sum(map(len, batches)) < len(jobs):
            batches.append(self.next_batch())
        while self._held:
            self._held.pop().may_end.set()
        return batches


@contextmanager
def busy(workers, job_seconds, least_batch=1):
    """Yield a dispatcher whose workers are all on a trip, so that new jobs queue up, and a search's share."""
    with Stepped(workers, job_seconds) as dispatcher, dispatcher.share(0, least_batch=least_batch) as share:
        for _ in range(workers):
            share.submit(operator.add, 0)
            dispatcher.wait_for_a_trip()
        yield dispatcher, share


def submit_all(share, numbers):
    """Each job's result is its number plus whatever its search shares."""
    return [share.submit(operator.add, number) for number in numbers]


@pytest.mark.parametrize(
    ("job_seconds", "count", "sizes"),
    [
        (TRIP_SECONDS / 4.5, 10, [4, 4, 2]),
        (TRIP_SECONDS * 3, 4, [1, 1, 1, 1]),
        (0, 600, [256, 256, 88]),
    ],
    ids=["quick", "slow", "instant"],
)
def test_a_batch_holds_as_many_jobs_as_make_a_trip_worthwhile(job_seconds, count, sizes):
    with busy(1, job_seconds) as (dispatcher, share):
        jobs = submit_all(share, range(count))
        assert [len(batch) for batch in dispatcher.batches_of(jobs)] == sizes
        assert [job.result(20) for job in jobs] == list(range(count))


def test_batches_shrink_when_jobs_become_slow():
    with busy(1, TRIP_SECONDS / 8.5) as (dispatcher, share):
        jobs = submit_all(share, range(12))
        assert len(dispatcher.next_batch()) == 8
        dispatcher.job_seconds = 20 * TRIP_SECONDS
        assert dispatcher.batches_of(jobs[8:]) == [[8], [9], [10], [11]]


def test_a_batch_never_mixes_two_searches_and_the_elder_goes_first():
    with busy(1, 0) as (dispatcher, elder), dispatcher.share(100) as younger:
        jobs = submit_all(younger, [1, 2]) + submit_all(elder, [1, 2, 3]) + submit_all(younger, [3])
        assert dispatcher.batches_of(jobs) == [[1, 2, 3], [101, 102, 103]]
        assert [job.result(20) for job in jobs] == [101, 102, 1, 2, 3, 103]


def test_a_worker_takes_only_its_fair_part_of_the_waiting_jobs():
    with busy(4, 0) as (dispatcher, share):
        batches = dispatcher.batches_of(submit_all(share, range(20)))
    # Each is a seventh of what is unfinished, rounded up.
    assert [len(batch) for batch in batches] == [4, 4, 3, 3, 3, 2, 1]


def test_an_engine_that_likes_batches_gets_whole_sets_of_eight():
    with busy(2, TRIP_SECONDS, least_batch=64) as (dispatcher, share):
        batches = dispatcher.batches_of(submit_all(share, range(203)))
    assert [len(batch) for batch in batches] == [64, 64, 48, 27]


def test_items_that_are_submitted_together_reach_an_idle_worker_together():
    with Stepped(1, 0) as dispatcher, dispatcher.share(12, least_batch=8) as share:
        share.submit_items(shares_of_the_batch, [1, 2, 3], [0, 0, 0])
        assert dispatcher.wait_for_a_trip() == [4, 2, 4 / 3]


def test_only_a_job_that_has_not_started_can_be_cancelled():
    with busy(1, TRIP_SECONDS) as (dispatcher, share):
        started, waiting = submit_all(share, [1, 2])
        dispatcher.next_batch()
        assert (started.cancel(), waiting.cancel()) == (False, True)
        with pytest.raises(CancelledError):
            waiting.result(20)
        with pytest.raises(TimeoutError):
            started.result(0)


def test_a_batch_is_in_order_of_priority_and_leaves_out_cancelled_jobs():
    with busy(1, 0) as (dispatcher, share):
        jobs = {number: share.submit(operator.add, number, priority=number) for number in (3, 1, 4, 2)}
        assert jobs[2].cancel()
        assert dispatcher.next_batch() == [1, 3, 4]


def test_each_search_asks_for_enough_jobs_to_fill_its_part_of_the_batches():
    with busy(4, TRIP_SECONDS / 5.5) as (dispatcher, share):
        assert share.size == 4  # no job has been timed yet
        submit_all(share, [1])
        dispatcher.next_batch()
        assert share.size == 4 * 5
        with dispatcher.share(100) as other:
            assert (share.size, other.size) == (2 * 5, 2 * 5)


def test_real_workers_report_times_that_lead_to_batches():
    with Pool(1, timeout=30) as pool, pool.share(100) as share:
        assert [job.result(60) for job in submit_all(share, range(500))] == list(range(100, 600))
        assert share.size > 1


@batched
def shares_of_the_batch(shared, items):
    return [shared / item / len(items) for item in items]


def test_a_bad_item_fails_alone():
    with Threads(1) as dispatcher, dispatcher.share(0, least_batch=8) as share:
        jobs = share.submit_items(shares_of_the_batch, [1, 2, 0, 3, 4], range(5))
        with pytest.raises(RuntimeError, match="ZeroDivisionError"):
            jobs.pop(2).result(20)
        assert [job.result(20) for job in jobs] == [0] * 4
