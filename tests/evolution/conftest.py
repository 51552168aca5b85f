import pytest

from tests.in_process import Threads


@pytest.fixture(autouse=True)
def threads_for_workers(monkeypatch):
    """The toy problem's workers are threads, since starting a process takes longer than its whole search."""
    monkeypatch.setattr("tests.evolution.toy.Pool", Threads)
