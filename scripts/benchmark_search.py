"""Measure whole searches from the command line: scaling, memory, where the time goes, and start-up.

Further options go to `morpho search --seed 20`.
"""

import json
import linecache
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median

import click
import psutil
from measuring import MORPHO

# The source lines that do nothing but call an engine's stepping code.
PHYSICS_CALLS = ("step(client)", "self.lattice, gauges", "advance(self._simulation", "run_batch(batch)")


def timed_search(search: list[str], workers: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began, memory = time.perf_counter(), defaultdict(list)
        command = [*search, "--workers", str(workers), "--out", folder, "--json"]
        process = psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        while True:
            with suppress(subprocess.TimeoutExpired):
                summary = json.loads(process.communicate(timeout=1)[0])
                break
            with suppress(psutil.NoSuchProcess):
                for each in (process, *process.children()):
                    memory[each.pid].append(each.memory_info().rss / 1e6)
        seconds, store = time.perf_counter() - began, Path(folder, "run.sqlite").stat().st_size / 1e6
    own = memory.pop(process.pid)
    samples = max(memory.values(), key=max)
    print(
        f"{workers} worker(s): {seconds:.1f} s, {summary['steps'] / seconds:,.0f} steps/s, "
        f"{summary['wasted_steps'] / summary['steps']:.1%} of steps wasted, fitness {summary['fitness']!r}; "
        f"a worker holds {samples[len(samples) // 4]:.0f} MB a quarter through, {max(samples):.0f} at most; "
        f"the coordinator {own[len(own) // 4]:.0f} and {own[-len(own) // 20]:.0f} near the end; "
        f"the store {store:.0f} MB"
    )
    return seconds


def physics_share(search: list[str]) -> float:
    """The share of py-spy's samples, over all running threads, that fall on a physics call."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder, "profile.txt")
        spy = [
            Path(sys.executable).with_name("py-spy"),
            "record",
            "--subprocesses",
            "--full-filenames",
            "--nonblocking",
        ]
        spy += ["--format", "raw", "--rate", "50", "--output", profile, "--"]
        subprocess.run([*spy, *search, "--out", Path(folder, "run")], capture_output=True, check=False)
        inside = total = 0
        for stack in profile.read_text().splitlines():
            count = int(stack.rpartition(" ")[2])
            total += count
            if leaf := re.search(r"\(([^()]*):(\d+)\) \d+$", stack):
                inside += count * any(
                    call in linecache.getline(leaf[1], int(leaf[2])) for call in PHYSICS_CALLS
                )
    return inside / total


def seconds_to_help() -> float:
    began = time.perf_counter()
    subprocess.run([*MORPHO, "search", "--help"], capture_output=True, check=True)
    return time.perf_counter() - began


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.option("--once", is_flag=True, help="Only run it once, on two workers.")
@click.argument("options", nargs=-1)
def main(once: bool, options: tuple[str, ...]) -> None:
    search = [*MORPHO, "search", "--seed", "20", *options]
    if once:
        timed_search(search, 2)
        return
    print(f"--help: {median(seconds_to_help() for _ in range(9)):.2f} s")
    print(f"2 workers are {timed_search(search, 1) / timed_search(search, 2):.2f} times as fast as 1")
    print(f"CPU time inside the physics step: {physics_share(search):.1%}")


if __name__ == "__main__":
    main()
