"""Time to the threshold beside scripts/plain_cma.py, and the share of a search spent in the environment."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

import gymnasium
from gymnasium.envs.registration import WrapperSpec

import morpho

PRESETS = [
    ("cartpole", "CartPole-v1", {}),
    ("mountain-car", "MountainCar-v0", {}),
    ("bipedal-walker", "BipedalWalker-v3", {"generations": 6}),
]
ONE_STEP_IN = 17  # is timed, since the clock takes a tenth as long as a step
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


class StepClock(gymnasium.Wrapper):
    """Adds up the CPU time inside `step`, in a file, since workers are ended without notice."""

    def __init__(self, env, folder):
        super().__init__(env)
        self.path, self.seconds = Path(folder, f"{os.getpid()}.seconds"), 0.0
        self.turns = cycle(turn == ONE_STEP_IN // 2 for turn in range(ONE_STEP_IN))

    def step(self, action):
        if not next(self.turns):
            return self.env.step(action)
        idle, began = time.thread_time(), time.thread_time()
        result = self.env.step(action)
        self.seconds += ONE_STEP_IN * (time.thread_time() - began - (began - idle))
        return result

    def reset(self, **options):
        self._record()
        return super().reset(**options)

    def close(self):
        self._record()
        super().close()

    def _record(self):
        with self.path.open("a") as file:
            print(self.seconds, file=file)
        self.seconds = 0.0


def share_in_step(preset: str, name: str, **settings: object) -> float:
    """Of all processes' CPU time, the workers' start-up, the retest and the clock's own cost included."""
    with tempfile.TemporaryDirectory() as folder:
        clock = WrapperSpec("StepClock", "benchmark_control:StepClock", {"folder": folder})
        gymnasium.registry[name].additional_wrappers = (clock,)
        before = sum(os.times()[:4])
        morpho.evolve(control=preset, seed=20, out=f"{folder}/run", **settings)
        total = sum(os.times()[:4]) - before
        return sum(float(line) for path in Path(folder).glob("*.seconds") for line in path.open()) / total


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
    for preset, name, settings in PRESETS:
        print(f"{preset}: {share_in_step(preset, name, **settings):.0%} of CPU time is inside step")
