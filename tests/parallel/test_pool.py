import os
import signal
import subprocess
import sys
from concurrent.futures import CancelledError
from contextlib import contextmanager

import psutil
import pytest

from morpho.parallel.pool import Pool
from morpho.support.errors import MorphoError
from tests.helpers import wait_for
from tests.parallel.jobs import always_die, compile_slowly, divide, fail_once, nap, read_input


@contextmanager
def pool_of(shared, size, timeout):
    with Pool(size, timeout) as pool, pool.share(shared) as share:
        yield share


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "hung"])
def test_a_lost_worker_costs_a_retry(how, tmp_path):
    with pool_of(tmp_path / "marker", 1, timeout=1) as pool:
        assert pool.submit(fail_once, how).result(60) == "done"


def test_a_job_slower_than_the_timeout_still_ends():
    with pool_of(None, 1, timeout=0.1) as pool:
        assert pool.submit(nap, 0.5).result(60) != os.getpid()


def test_a_worker_that_is_compiling_is_not_taken_to_have_hung(tmp_path):
    with pool_of(tmp_path / "marker", 1, timeout=30) as pool:
        pool.submit(nap, 0).result(60)
        pool._dispatcher.timeout = 0.5
        assert pool.submit(compile_slowly, 1.5).result(60) == "compiled"
    assert (tmp_path / "marker").read_text() == "attempt"


def test_a_job_that_kills_every_worker_stops_with_a_message():
    with pool_of(None, 1, timeout=30) as pool, pytest.raises(MorphoError, match="workers died"):
        pool.submit(always_die).result(60)


def test_an_error_in_a_job_reaches_the_caller():
    with pool_of(6, 1, timeout=30) as pool:
        with pytest.raises(RuntimeError, match="ZeroDivisionError"):
            pool.submit(divide, 0).result()
        assert pool.submit(divide, 2).result() == 3


def test_a_job_that_reads_standard_input_finds_it_empty():
    with pool_of(None, 1, timeout=30) as pool:
        assert pool.submit(read_input).result(20) == ""


def test_leaving_the_pool_ends_busy_workers():
    with pool_of(None, 1, timeout=300) as pool:
        worker = pool.submit(nap, 0).result()
        job = pool.submit(nap, 300)
        wait_for(lambda: job.is_claimed)
    assert not psutil.pid_exists(worker)


@pytest.mark.parametrize("has_launcher", [False, True])
def test_a_busy_worker_does_not_outlive_its_parent(has_launcher, tmp_path):
    # Like the python.exe of a virtual environment on Windows, it stays on as the worker's direct parent.
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o700)
    script = (
        "import os, sys, time; from morpho.parallel.pool import Pool; from tests.parallel.jobs import nap\n"
        f"sys.executable = {str(launcher) if has_launcher else sys.executable!r}\n"
        "held = Pool(1, 300).share(None); pool = held.__enter__()\n"
        "print(pool.submit(nap, 0).result(), flush=True)\n"
        "pool.submit(nap, 300); time.sleep(0.5); os.kill(os.getpid(), 9)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, seconds=10)


def test_searches_that_share_workers_each_keep_their_own_problem():
    with Pool(2, timeout=30) as pool, pool.share(6) as six:
        with pool.share(10) as ten:
            assert (six.size, ten.size) == (1, 1)
            assert [share.submit(divide, 2).result() for share in (six, ten) * 3] == [3, 5] * 3
        assert six.size == 2 * pool.batch


def test_nothing_waits_for_a_closed_pool():
    with pool_of(None, 1, timeout=300) as pool:
        waiting = [pool.submit(nap, 300) for _ in range(3)][-1]
    for job in (waiting, pool.submit(nap, 0)):
        with pytest.raises(CancelledError):
            job.result(10)
