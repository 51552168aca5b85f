"""Time `morpho.evaluate` beside a plain PyBullet loop, on the same evolved robots."""

import runpy
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import click
from measuring import SIZES, evolved_robots, least_cpu_seconds

import morpho
from morpho.support.quiet_pybullet import pybullet


@click.command(help=__doc__)
@click.option(
    "--baseline",
    default=Path(__file__).with_name("plain_loop.py"),
    help="A script whose `run(folder)` scores an exported robot.",
)
def main(baseline: str) -> None:
    plain_run = runpy.run_path(str(baseline))["run"]
    pybullet.connect(pybullet.DIRECT)
    ratios = []
    print("links  plain ms  morpho ms  ratio  largest fitness gap (m)")
    for links in SIZES:
        times, gaps = [], []
        for robot in evolved_robots(links, "pybullet", generations=150):
            with tempfile.TemporaryDirectory() as folder:
                morpho.export(robot, folder)
                gaps.append(abs(plain_run(Path(folder))["fitness"] - robot.fitness))
                rivals = [partial(plain_run, Path(folder)), partial(morpho.evaluate, robot)]
                times.append(least_cpu_seconds(rivals, rounds=7))
        plain, ours = (geometric_mean(column) for column in zip(*times, strict=True))
        ratios.append(plain / ours)
        print(f"{links:5}  {plain * 1e3:8.1f}  {ours * 1e3:9.1f}  {ratios[-1]:5.2f}  {max(gaps):.1g}")
    print(f"geometric mean: {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
