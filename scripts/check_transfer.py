"""Retest the champions in folders of seeds on both rigid engines, to see how much of a gait survives."""

from pathlib import Path
from statistics import fmean, median

import click

import morpho
from morpho.runs.run import Run, seed_runs


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=Path)
def main(folders: tuple[Path, ...]) -> None:
    for folder in folders:
        champions = [run.best() for run in seed_runs(folder) or [Run(folder)]]
        other = "mujoco" if champions[0].settings.engine == "pybullet" else "pybullet"
        home = [champion.retest.metres for champion in champions]
        away = [morpho.evaluate(champion, engine=other).retest_metres for champion in champions]
        print(
            f"{folder.name}: mean {fmean(home):.1f} m at home, {fmean(away):.1f} m on {other} "
            f"({fmean(away) / fmean(home):.0%}); medians {median(home):.1f} and {median(away):.1f}"
        )


if __name__ == "__main__":
    main()
