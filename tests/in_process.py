"""Searches without worker processes or pictures, for tests that are about neither."""

import pickle
from concurrent.futures import Future
from contextlib import nullcontext
from itertools import count
from types import SimpleNamespace

import cloudpickle
import pytest


class Inline:
    """Stands for both a dispatcher and a search's share of it, and does each job at once."""

    size = 1

    def __init__(self, shared=None):
        self.shared = pickle.loads(cloudpickle.dumps(shared))
        self.jobs = 0

    def share(self, shared, timeout, versions):
        return nullcontext(Inline(shared))

    def submit(self, function, *arguments, priority=0):
        self.jobs += 1
        future = Future()
        future.set_result(function(self.shared, *arguments))
        return future

    def warm_up(self):
        pass

    def close(self):
        pass


@pytest.fixture
def in_process(monkeypatch):
    """There is also a checkpoint after every seven children, which is seldom the end of a generation."""
    clock = SimpleNamespace(monotonic=count(step=0.13).__next__)
    monkeypatch.setattr("morpho.evolution.loop.time", clock)
    for module in ("evolving", "seed_sets", "experiment"):
        monkeypatch.setattr(f"morpho.runs.{module}.start_workers", lambda *_: nullcontext(Inline()))
    monkeypatch.setattr("morpho.runs.evolving.warm_up_plots", lambda: None)
    monkeypatch.setattr("morpho.runs.evolving.plot_lineages", lambda run: None)
    monkeypatch.setattr("morpho.runs.seed_sets.plot_seeds", lambda runs, folder: None)
