"""Time to the threshold beside scripts/plain_cma.py, and the share of a search spent in the environment."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import morpho

SEEDS, WORKERS = range(20, 25), 2
# It leaves as soon as the search is solved, before the retest and the plot, as the baseline does.
UNTIL_SOLVED = """
import os, sys, morpho
def watch(run, totals):
    if totals.is_solved:
        os._exit(0)
name, seed, workers, out = sys.argv[1:]
morpho.evolve(control=name, seed=int(seed), workers=int(workers), out=out, watch=watch)
"""


def seconds(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, timeout=600)
    return time.perf_counter() - began


def share_in_step(source: str, *options: str) -> float:
    """Of py-spy's samples over all processes, start-up and retest included."""
    with tempfile.TemporaryDirectory() as folder:
        spy = [
            Path(sys.executable).with_name("py-spy"),
            "record",
            "-s",
            "-f",
            "raw",
            "-o",
            f"{folder}/stacks",
        ]
        command = [
            sys.executable,
            "-m",
            "morpho",
            "control",
            source,
            "--seed",
            "20",
            "--out",
            f"{folder}/run",
        ]
        subprocess.run([*spy, "--nonblocking", "--", *command, *options], capture_output=True)
        stacks = [line.rpartition(" ") for line in Path(folder, "stacks").read_text().splitlines()]
    inside = sum(int(count) for stack, _, count in stacks if "step (gymnasium/" in stack)
    return inside / sum(int(count) for *_, count in stacks)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        morpho.evolve(control="CartPole-v1", out=f"{scratch}/warm")  # fills Numba's cache
        print(
            "| Environment | morpho | pycma, linear | Ratio | pycma, 16 hidden | Ratio |",
            "|---" * 6 + "|",
            sep="\n",
        )
        for name in ("CartPole-v1", "Acrobot-v1"):
            rounds = [
                [
                    seconds("-c", UNTIL_SOLVED, name, seed, WORKERS, f"{scratch}/{name}{seed}"),
                    *(
                        seconds(Path(__file__).with_name("plain_cma.py"), name, seed, WORKERS, n)
                        for n in (0, 16)
                    ),
                ]
                for seed in SEEDS
            ]
            ours, *theirs = map(median, zip(*rounds, strict=True))
            cells = " | ".join(f"{each:.2f} | {each / ours:.2f}" for each in theirs)
            print(f"| {name} | {ours:.2f} | {cells} |")
    for source, *options in (["cartpole"], ["mountain-car"], ["bipedal-walker", "--generations", "3"]):
        print(f"{source}: {share_in_step(source, *options):.0%} of CPU time is inside step")
