import compileall
import os

# The matrices are small, so more threads would only spin. This must come before NumPy is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

import morpho
from tests.helpers import SMALL
from tests.in_process import (  # noqa: F401
    draw_plots,
    frequent_checkpoints,
    in_process,
    quick_reports,
    quick_searches,
    with_plots,
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """Where Python is told to save no bytecode, each process that a test starts would compile morpho anew."""
    compileall.compile_dir(session.config.rootpath / "morpho", quiet=2)


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """A finished run, made by real workers and with its plot. Tests that change it work on a copy."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        draw_plots(True, monkeypatch)
        return morpho.evolve(out=tmp_path_factory.mktemp("small") / "run", workers=2, **SMALL)


@pytest.fixture(scope="session")
def soft_run(tmp_path_factory):
    return morpho.evolve(out=tmp_path_factory.mktemp("soft") / "run", engine="soft", **SMALL)
