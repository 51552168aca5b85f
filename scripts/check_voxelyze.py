"""Score the same voxel robots in morpho and in Voxelyze, by how far their centres of mass move.

Each group has 50 robots: from each of five runs, the champion and nine children spaced evenly by fitness.
"""

import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from voxelyze import binary_from_arguments, run_voxelyze, voxel_runs, write_vxa

import morpho

STATED_POISSON_RATIO = 0.35  # in the files that come with Voxelyze, which ignores it


def poor_to_champion(run: morpho.Run) -> list[morpho.Champion]:
    history = run.history().query("mutation != 'rescore' and fate != 'aborted'").dropna(subset="fitness")
    gains = history.fitness.map(run.problem.task.gain)
    chosen = []
    for level in np.linspace(0, gains.max(), 10)[:-1]:
        chosen.append((gains.drop(chosen) - level).abs().idxmin())
    return [*(run.child(serial) for serial in history.serial[chosen]), run.best()]


def voxel_lengths(champion: morpho.Champion, poisson_ratio: float | None = None) -> float:
    """A robot that diverges counts as going nowhere."""
    robot = champion.robot
    if poisson_ratio is not None:
        palette = tuple(
            each.model_copy(update={"poisson_ratio": poisson_ratio}) for each in robot.voxels.palette
        )
        robot = replace(robot, voxels=replace(robot.voxels, palette=palette))
    centres = champion.scorer.record(robot)["centre"]
    return float(np.nan_to_num(math.dist(centres[0, :2], centres[-1, :2]))) / robot.voxels.size


def main() -> None:
    binary = binary_from_arguments(__doc__)
    print(
        f"robots          rank correlation  at Poisson {STATED_POISSON_RATIO}  champions' share in Voxelyze"
    )
    for name, runs in voxel_runs().items():
        robots = [robot for run in runs for robot in poor_to_champion(run)]
        with tempfile.TemporaryDirectory() as folder:
            vxa = Path(folder, "robot.vxa")
            theirs = np.array([run_voxelyze(binary, write_vxa(robot, vxa)).voxel_lengths for robot in robots])
        ours = np.array([voxel_lengths(robot) for robot in robots])
        bulging = [voxel_lengths(robot, STATED_POISSON_RATIO) for robot in robots]
        shares = " ".join(f"{share:.0%}" for share in theirs[9::10] / ours[9::10])
        print(
            f"{name:14}  {spearmanr(ours, theirs).statistic:16.2f}  "
            f"{spearmanr(bulging, theirs).statistic:15.2f}  "
            f"{theirs[9::10].sum() / ours[9::10].sum():.0%} ({shares})",
            flush=True,
        )


if __name__ == "__main__":
    main()
