"""Time voxel robots beside Voxelyze on one core, then by size, then within a search.

Both simulators get the same 20 VXA files, with self-collision on, and both are charged for reading the file
and building the body. Voxelyze runs as a program, and morpho through `morpho.evaluate`, already compiled.
"""

import resource
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from measuring import least_cpu_seconds
from voxelyze import binary_from_arguments, run_voxelyze, voxel_runs, write_vxa

import morpho
from morpho.physics.engines.soft.engine import Soft

FILES = {"preset": 4, "study, cppn": 3, "study, direct": 3}  # of random robots, and as many of champions


def compare(binary: Path, folder: Path) -> None:
    print("robots                 files  voxels  Voxelyze ms  morpho ms  ratio")
    groups = {}
    for name, runs in voxel_runs().items():
        groups[f"{name}, random"] = [run.child(0) for run in runs[: FILES[name]]]
        groups[f"{name}, evolved"] = [run.best() for run in runs[: FILES[name]]]
    rows = {name: [_time_both(binary, robot, folder) for robot in robots] for name, robots in groups.items()}
    rows["all"] = [row for group in rows.values() for row in group]
    for name, group in rows.items():
        voxels, theirs, ours = np.mean(group, axis=0)
        print(
            f"{name:22} {len(group):5}  {voxels:6.0f}  "
            f"{1e3 * theirs:11.0f}  {1e3 * ours:9.1f}  {theirs / ours:5.1f}"
        )
    ratios = [theirs / ours for _, theirs, ours in rows["all"]]
    print(
        f"By file: least {min(ratios):.1f}, "
        f"geometric mean {geometric_mean(ratios):.1f}, most {max(ratios):.1f}"
    )


def _time_both(binary: Path, robot: morpho.Champion, folder: Path) -> tuple[int, float, float]:
    vxa = write_vxa(robot, folder / "robot.vxa")
    if morpho.evaluate(vxa).fitness is None:
        raise SystemExit("a robot diverged, so its episode was cut short and cannot be timed")
    theirs = min(run_voxelyze(binary, vxa).cpu_seconds for _ in range(3))
    return robot.robot.voxels.count, theirs, least_cpu_seconds([partial(morpho.evaluate, vxa)], 3)[0]


def scale() -> None:
    print("\nbody            grid  voxels  µs a voxel, for a simulated second")
    rng = np.random.default_rng(0)
    bodies = [("solid", rng.integers(1, 5, (side,) * 3)) for side in (5, 10, 22, 32)]
    bodies += [("half full", grid * (rng.random(grid.shape) < 0.5)) for _, grid in bodies[1:]]
    bodies += [("solid, padded", np.pad(bodies[1][1], 11))]
    for name, grid in bodies:
        # Gravity is scaled with the body, which would otherwise be crushed under its own weight.
        voxels = morpho.voxel_robot(grid).voxels.largest_piece
        robot, gravity = morpho.voxel_robot(voxels.materials), 0.98 / max(voxels.box.size)
        episode = partial(morpho.evaluate, robot, steps=240, gravity=gravity)
        assert episode().fitness is not None
        print(
            f"{name:14} {len(grid):5}  {voxels.count:6}  "
            f"{1e6 * least_cpu_seconds([episode], 3)[0] / voxels.count:6.1f}"
        )


class TimedSoft(Soft):
    """The soft engine, with the CPU seconds of each call of its kernel added to a file."""

    def __init__(self, log: Path) -> None:
        self.log = log

    def build(self, robot, world, nudge):
        episode, seconds = super().build(robot, world, nudge), []
        kernel = episode._advance

        def timed(*arguments):
            began = time.process_time()
            is_intact = kernel(*arguments)
            seconds.append(time.process_time() - began)
            return is_intact

        def close():
            with self.log.open("a") as file:
                print(sum(seconds), file=file)

        episode._advance, episode.close = timed, close
        return episode


def search(folder: Path) -> None:
    def cpu_seconds() -> float:
        return sum(
            sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )

    log, began = folder / "kernel.txt", cpu_seconds()
    morpho.evolve(preset="voxels", seed=20, engine=TimedSoft(log), out=folder / "run")
    total = cpu_seconds() - began
    print(
        f"\nThe preset's search took {total:.0f} CPU seconds, "
        f"{np.loadtxt(log).sum() / total:.0%} of them in the kernel"
    )


if __name__ == "__main__":
    voxelyze = binary_from_arguments(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        compare(voxelyze, Path(scratch))
        scale()
        search(Path(scratch))
