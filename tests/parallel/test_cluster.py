"""Against a real scheduler and workers, on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from distributed import Client

import morpho
from scripts.check_faults import assert_same_run
from tests.helpers import SMALL, cli_process, quick_command, set_flags, wait_for

LONGER = SMALL | {"generations": 60, "engine": "mujoco"}


@contextmanager
def dask(*arguments, **options):
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    arguments = [sys.executable, "-P", "-m", "dask", *map(str, arguments), *local]
    with subprocess.Popen(arguments, stderr=subprocess.DEVNULL, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def worker(address, folder, **options):
    folder.mkdir(exist_ok=True)
    return dask(
        "worker", address, "--nthreads", 1, "--no-nanny", "--local-directory", folder, cwd=folder, **options
    )


@pytest.fixture
def scheduler(tmp_path):
    with dask("scheduler", "--port", 0, "--scheduler-file", file := tmp_path / "scheduler.json") as process:
        process.address = json.loads(wait_for(lambda: file.exists() and file.read_text()))["address"]
        yield process


def test_workers_join_and_die_and_the_run_is_the_local_one(scheduler, tmp_path):
    local, out = morpho.evolve(out=tmp_path / "local", **LONGER), tmp_path / "remote"
    arguments = quick_command("search", *set_flags(LONGER), "--out", out, "--scheduler", scheduler.address)
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as search:
        with worker(scheduler.address, tmp_path / "first"):
            wait_for(lambda: (out / "run.sqlite").exists() and morpho.Run(out).totals.children > 3)
        assert not morpho.Run(out).champion.exists()
        with worker(scheduler.address, tmp_path / "second"), Client(scheduler.address) as client:
            assert search.wait(timeout=120) == 0
            runs = morpho.evolve_seeds(
                [1, 2],
                fitness=lambda path: path["work"][-1],
                scheduler=client,
                out=tmp_path / "own",
                steps=20,
                generations=1,
                retests=1,
            )
            assert [run.is_finished for run in runs] == [True, True]
            assert client.status == "running"
    assert_same_run(out, local.folder)


def test_another_version_is_refused_and_a_lost_scheduler_is_named(scheduler, tmp_path):
    shutil.copytree("morpho", tmp_path / "other/morpho")
    (tmp_path / "other/morpho/newer.py").write_text("CHANGED = True")
    with worker(
        scheduler.address, tmp_path / "other", env=os.environ | {"PYTHONPATH": str(tmp_path / "other")}
    ):
        result = cli_process("search", "--out", tmp_path / "run", "--scheduler", scheduler.address)
    assert (result.returncode, "has morpho source" in result.stderr.splitlines()[-1]) == (1, True)

    arguments = quick_command("resume", tmp_path / "run", "--scheduler", scheduler.address)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as search:
        assert "no workers yet" in search.stderr.readline()
        scheduler.kill()
        try:
            messages = search.communicate(timeout=90)[1]
        finally:
            search.kill()
    assert "lost the Dask scheduler" in messages.splitlines()[-1]
    assert "Traceback" not in messages


def test_plugins_from_a_file_that_the_workers_lack_give_the_local_run(scheduler, tmp_path):
    plugin = shutil.copy("examples/own_encoding.py", tmp_path / "snakes.py")
    settings = set_flags(SMALL | {"engine": "mujoco", "encoding": "snake", "segments": 3, "generations": 3})
    with worker(scheduler.address, tmp_path / "elsewhere"):
        for name, workers in [("local", ["--workers", 1]), ("remote", ["--scheduler", scheduler.address])]:
            command = quick_command(
                "search", "--import", plugin, *settings, *workers, "--out", tmp_path / name
            )
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=120)
        [evaluation] = morpho.evaluate_many([tmp_path / "remote"], scheduler=scheduler.address)
    assert_same_run(tmp_path / "remote", tmp_path / "local")
    assert evaluation.fitness == morpho.load(tmp_path / "local").fitness
