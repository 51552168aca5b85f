"""Evolve soft robots, and check that they walk, deform, and do not depend on the time step."""

import tempfile

import click
import numpy as np

import morpho
from morpho.cli.options import PATH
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
    lengths = [np.linalg.norm(np.diff(shapes, axis=axis), axis=-1) for axis in (2, 3, 4)]
    return max(float(np.abs(length / length[0] - 1).max()) for length in lengths)


@click.command(help=__doc__)
@click.argument("seeds", nargs=-1, type=int)
@click.option("--config", type=PATH)
def main(seeds: tuple[int, ...], config) -> None:
    print("seed  links  metres  retest  second half  peak strain  at half step  diverged")
    for seed in seeds or range(20, 25):
        with tempfile.TemporaryDirectory() as folder:
            run = morpho.evolve(seed=seed, engine="soft", config=config, out=folder)
            champion, summary = run.best(), run.summary()
        retest = summary["retest_metres"]
        refined = morpho.evaluate(champion, step_refinement=2).retest_metres
        print(
            f"{seed:4}  {len(champion.genome.body):5}  {summary['metres']:6.1f}  {retest:6.1f}  "
            f"{second_half_metres(champion) / retest:11.0%}  {peak_strain(champion):11.0%}  "
            f"{refined / retest:12.0%}  {summary['diverged'] / summary['evaluations']:8.2%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
