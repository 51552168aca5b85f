"""Evolve soft robots, and check that they walk, deform, and do not depend on the time step."""

from pathlib import Path

import click
import numpy as np
from measuring import kept_run

import morpho
from morpho.physics.request import Request, Scene
from morpho.robots.starts import retest_nudges


def second_half_metres(champion: morpho.Champion) -> float:
    """On average over the retest's starts."""
    settings, gains = champion.settings, []
    for nudge in retest_nudges(settings):
        request = Request(champion.robot, Scene(settings.target), nudge, interval=settings.steps // 2)
        centres = champion.scorer.engine.run([request])[0]["centre"]
        distances = np.linalg.norm(centres[:, :2] - settings.target, axis=1)
        gains.append(distances[-2] - distances[-1])
    return float(np.mean(gains))


def peak_strain(champion: morpho.Champion) -> float:
    """The most that any cell's edge changes in length."""
    shapes = champion.trajectory["shape"]
    if isinstance(champion.robot, morpho.VoxelRobot):
        shapes = shapes[:, champion.robot.voxels.mesh.corners.reshape(-1, 2, 2, 2)]
    lengths = [np.linalg.norm(np.diff(shapes, axis=axis), axis=-1) for axis in (2, 3, 4)]
    return max(float(np.abs(length / length[0] - 1).max()) for length in lengths)


@click.command(help=__doc__)
@click.argument("seeds", nargs=-1, type=int)
@click.option("--preset", help="Such as voxels. Without it, the robots are soft trees.")
def main(seeds: tuple[int, ...], preset: str | None) -> None:
    print("seed  parts  clock Hz  metres  body lengths  second half  peak strain  at half step  diverged")
    for seed in seeds or range(20, 25):
        run = kept_run(f"{Path(preset or 'soft-trees').stem}-{seed}", seed=seed, engine="soft", preset=preset)
        champion, summary = run.best(), run.summary()
        retest, robot = summary["retest_metres"], champion.robot
        refined = morpho.evaluate(champion, step_refinement=2).retest_metres
        print(
            f"{seed:4}  {robot.part_count:5}  {robot.clock_hz:8.1f}  {retest:6.2f}  "
            f"{summary['retest_body_lengths']:12.1f}  "
            f"{second_half_metres(champion) / retest:11.0%}  {peak_strain(champion):11.0%}  "
            f"{refined / retest:12.0%}  {summary['diverged'] / summary['evaluations']:8.2%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
