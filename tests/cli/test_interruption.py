import os
import signal
import subprocess
import time

import psutil
import pytest

import morpho
from scripts import check_faults as faults
from scripts.check_faults import assert_same_run
from tests.helpers import SMALL, cli, quick_command, set_flags, wait_for

LONGER = SMALL | {"generations": 40}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return morpho.evolve(out=tmp_path_factory.mktemp("unbroken"), **LONGER)


@pytest.fixture
def search_under_way(tmp_path):
    arguments = quick_command("search", *set_flags(LONGER), "--out", tmp_path, "--workers", 2)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        wait_for(lambda: (tmp_path / "run.sqlite").exists() and morpho.Run(tmp_path).totals.children > 6)
        yield process
        process.kill()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill -9"])
def test_a_stopped_search_resumes_to_the_same_result(unbroken, search_under_way, tmp_path, how):
    workers = psutil.Process(search_under_way.pid).children()
    assert len(workers) == 2
    os.killpg(search_under_way.pid, how)
    # The workers share the search's standard error, so it ends only when they have.
    messages = search_under_way.communicate(timeout=20)[1]
    assert "Traceback" not in messages
    assert (f"resume {tmp_path}" in messages) == (how == signal.SIGINT)
    assert not morpho.Run(tmp_path).champion.exists()
    assert morpho.load(tmp_path).fitness == morpho.Run(tmp_path).totals.best_fitness

    assert cli("resume", tmp_path).returncode == 0
    assert_same_run(tmp_path, unbroken.folder)


def test_killing_a_worker_changes_nothing(unbroken, search_under_way, tmp_path):
    psutil.Process(search_under_way.pid).children()[0].kill()
    assert morpho.Run(tmp_path).totals.children < unbroken.totals.children, "it was killed too late"
    assert search_under_way.wait(timeout=120) == 0
    assert_same_run(tmp_path, unbroken.folder)


def test_the_fault_checks_pass_at_a_small_size(tmp_path, monkeypatch):
    monkeypatch.setattr(faults, "MORPHO", quick_command())
    monkeypatch.setattr(faults, "WORKERS", ("--workers", 1))
    options = "search --engine mujoco --algorithm halving --steps 50 --generations 40"
    began = time.monotonic()
    faults.finish(faults.new_search(options, unbroken := tmp_path / "whole"))
    lifetime = time.monotonic() - began
    faults.survive_kills(options, unbroken, tmp_path / "killed", kills=3, longest_life=0.9 * lifetime)
    faults.survive_a_full_disk(options, unbroken, tmp_path / "full")
    faults.refuse_a_second_search(options, unbroken, tmp_path / "twice")
    faults.name_damage(unbroken, tmp_path / "damaged")
