"""Put searches through kills, full disks and damage, and check that each ends as an unbroken one does.

The tests run the same checks, but fewer. It needs Linux.
"""

import ctypes
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

import morpho

MORPHO = (sys.executable, "-m", "morpho")
WORKERS: tuple[object, ...] = ()  # options for every search; by default it has a worker on each core
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SEARCHES = [
    "search --engine pybullet --algorithm hill-climber --steps 300 --generations 90",
    "search --engine mujoco --algorithm halving --steps 500 --generations 200",
    "search --engine soft --algorithm afpo --steps 500 --generations 200",
    "search --engine pybullet --algorithm cma-es --steps 300 --generations 50",
    "search --engine mujoco --algorithm map-elites --steps 500 --generations 160",
    "search --engine soft --algorithm genetic --steps 500 --generations 200",
    "search --engine mujoco --algorithm random --terrain rough --steps 300 --generations 80",
    "control Pendulum-v1 --algorithm cma-restarts --budget 200000",
]


def command(*arguments: object) -> list[str]:
    return [*MORPHO, *map(str, arguments)]


def new_search(options: str, folder: Path) -> list[str]:
    return command(*options.split(), "--seed", 1, "--set", "retests=4", "--out", folder, *WORKERS)


def carry_on(options: str, folder: Path) -> list[str]:
    has_begun = (folder / "run.sqlite").exists()
    return command("resume", folder, *WORKERS) if has_begun else new_search(options, folder)


def finish(arguments: list[str]) -> None:
    subprocess.run(arguments, check=True, capture_output=True)


def assert_same_run(folder: Path, unbroken: Path) -> None:
    assert morpho.Run(folder).children() == morpho.Run(unbroken).children()
    for path in unbroken.rglob("*.pkl"):
        assert (folder / path.relative_to(unbroken)).read_bytes() == path.read_bytes(), path


def survive_kills(options: str, unbroken: Path, folder: Path, kills: int, longest_life: float) -> None:
    """Each comes at a random moment, from start-up to the last file. A run that ends first begins again."""
    rng = random.Random(options)
    while kills:
        with subprocess.Popen(carry_on(options, folder), **QUIET) as search:
            try:
                assert search.wait(rng.uniform(0.5, longest_life)) == 0
            except subprocess.TimeoutExpired:
                search.kill()
                kills -= 1
                continue
        assert_same_run(folder, unbroken)
        shutil.rmtree(folder)
    finish(carry_on(options, folder))
    assert_same_run(folder, unbroken)


def assert_refused(arguments: list[str], words: str, limit: Callable[[], object] | None = None) -> None:
    result = subprocess.run(arguments, capture_output=True, text=True, preexec_fn=limit)
    assert result.returncode == 1, result
    assert words in result.stderr.splitlines()[-1], result.stderr
    assert "Traceback" not in result.stderr


def survive_a_full_disk(options: str, unbroken: Path, folder: Path) -> None:
    """A limit on the size of files stands in for the disk, since any user can set one."""
    room = (unbroken / "run.sqlite").stat().st_size * 2 // 3
    assert_refused(
        new_search(options, folder), "disk", partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    )
    folder.chmod(0o555)
    assert_refused(carry_on(options, folder), "permissions", _obey_permissions)
    folder.chmod(0o755)
    finish(carry_on(options, folder))
    assert_same_run(folder, unbroken)


def _obey_permissions() -> None:
    """Root would write anyway, so the command gives up that right."""
    drop_capability, override_permissions = 24, 1
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(drop_capability, override_permissions)


def refuse_a_second_search(options: str, unbroken: Path, folder: Path) -> None:
    with psutil.Popen(new_search(options, folder), **QUIET) as first:
        while not (folder / "snapshots").exists():
            time.sleep(0.01)
        first.suspend()  # so that it cannot finish meanwhile
        try:
            assert_refused(new_search(options, folder), "already holds a run")
            assert_refused(command("resume", folder, *WORKERS), "another search")
        finally:
            first.resume()
    assert_same_run(folder, unbroken)


def name_damage(unbroken: Path, folder: Path) -> None:
    shutil.copytree(unbroken, folder)
    store, champion = (folder / "run.sqlite").read_bytes(), (folder / "champion.pkl").read_bytes()
    for name, content, words in [
        ("champion.pkl", champion[:999], "damaged"),
        ("champion.pkl", champion.replace(b"versionK\x03", b"versionK\x63"), "newer morpho"),
        ("run.sqlite", store[:9999], "damaged"),
        ("run.sqlite", store[:63] + b"\x63" + store[64:], "newer morpho"),
    ]:
        (folder / name).write_bytes(content)
        assert_refused(
            command("evaluate", folder / name) if "pkl" in name else command("resume", folder), words
        )


def measure_growth(generations: int, folder: Path) -> str:
    """Short episodes, since their length changes nothing that is kept. Memory is that as the search ends."""
    last_snapshot = folder / f"snapshots/generation-{generations:04}"
    with psutil.Popen(
        new_search(f"search --engine soft --steps 100 --generations {generations}", folder), **QUIET
    ) as search:
        while not last_snapshot.exists():
            memory = [process.memory_info().rss for process in (search, *search.children()[:1])]
            time.sleep(0.1)
    (folder / "champion.pkl").unlink()
    seconds = []
    for name in ("resume", "report"):
        began = time.perf_counter()
        finish(command(name, folder))
        seconds.append(time.perf_counter() - began)
    figures = *(size / 1e6 for size in (*memory, (folder / "run.sqlite").stat().st_size)), *seconds
    return f"| {generations} | {' | '.join(f'{each:.1f}' for each in figures)} |"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for number, options in enumerate(SEARCHES):
            finish(new_search(options, unbroken := home / f"unbroken-{number}"))
            survive_kills(
                options, unbroken, home / f"killed-{number}", kills=13 - number % 2, longest_life=4.5
            )
            print(f"{13 - number % 2} kills changed nothing in: {options}", flush=True)
        survive_a_full_disk(SEARCHES[0], home / "unbroken-0", home / "full")
        refuse_a_second_search(SEARCHES[0], home / "unbroken-0", home / "twice")
        name_damage(home / "unbroken-0", home / "damaged")
        print("A full disk, a locked folder, a second search and damaged or newer files were each named.")
        print("| Generations | Coordinator (MB) | A worker (MB) | Store (MB) | Resume (s) | Report (s) |")
        for generations in (500, 5000):
            print(measure_growth(generations, home / f"long-{generations}"), flush=True)
