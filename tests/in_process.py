"""Searches without worker processes or pictures, for tests that are about neither.

By default a test's search has worker processes only if it asks for `workers` or a `scheduler`, and draws
fitness.png only if the test uses the `with_plots` fixture.
"""

import pickle
import time
from contextlib import nullcontext
from itertools import count
from types import SimpleNamespace

import cloudpickle
import pytest
from PIL import Image

from morpho.parallel.batches import run_jobs
from morpho.parallel.dispatch import Dispatcher, InProcess
from morpho.parallel.workers import start_workers
from morpho.runs import run_files


class Inline(InProcess):
    """Stands for both a dispatcher and a search's share of it, and does each job at once."""

    size = 1

    def __init__(self, shared=None):
        super().__init__(pickle.loads(cloudpickle.dumps(shared)))
        self.jobs = 0

    def share(self, shared, **needs):
        return nullcontext(Inline(shared))

    def submit(self, function, *arguments, priority=0):
        self.jobs += 1
        return super().submit(function, *arguments)

    def warm_up(self):
        pass

    def close(self):
        pass


class Threads(Dispatcher):
    """A pool whose workers are threads. Jobs are still queued, batched, pickled and finished out of order."""

    trip_seconds = 0.002

    def __init__(self, size, timeout=0):
        super().__init__(timeout)
        self._grow_to(size)

    def run(self, slot, shared, request):
        began = time.perf_counter()
        return run_jobs(shared, request, pickle.loads), time.perf_counter() - began


def start_workers_with(start, monkeypatch):
    for module in ("evolving", "seed_sets", "experiment"):
        monkeypatch.setattr(f"morpho.runs.{module}.start_workers", start)


def draw_plots(are_drawn, monkeypatch):
    for place in ("evolving.warm_up_plots", "evolving.plot_lineages", "seed_sets.plot_seeds"):
        plot = getattr(run_files, place.partition(".")[2]) if are_drawn else lambda *_: None
        monkeypatch.setattr(f"morpho.runs.{place}", plot)


def _only_if_asked_for(workers, scheduler=None):
    is_asked_for = workers is not None or scheduler is not None
    return start_workers(workers, scheduler) if is_asked_for else nullcontext(Inline())


@pytest.fixture(scope="session", autouse=True)
def quick_searches():
    with pytest.MonkeyPatch.context() as monkeypatch:
        start_workers_with(_only_if_asked_for, monkeypatch)
        draw_plots(False, monkeypatch)
        yield


@pytest.fixture
def with_plots(monkeypatch):
    draw_plots(True, monkeypatch)


@pytest.fixture
def frequent_checkpoints(monkeypatch):
    """Make a checkpoint after every seven children, which is seldom the end of a generation."""
    clock = SimpleNamespace(monotonic=count(step=0.13).__next__)
    monkeypatch.setattr("morpho.evolution.loop.time", clock)


@pytest.fixture
def in_process(monkeypatch, frequent_checkpoints):
    """Start no workers even for a search that asks for them, and make frequent checkpoints."""
    start_workers_with(lambda *_: nullcontext(Inline()), monkeypatch)


@pytest.fixture
def quick_reports(monkeypatch):
    """Leave out the pictures and the chart library, which are slow and have tests of their own."""
    monkeypatch.setattr("morpho.views.report.page.vega_script", str)
    monkeypatch.setattr(
        "morpho.views.report.ancestry.portraits",
        lambda robots, side: [Image.new("RGB", (1, 1))] * len(robots),
    )
    for draw in ("as_png", "as_svg"):
        monkeypatch.setattr(f"morpho.views.report.page.{draw}", lambda *figure: b"a figure")
