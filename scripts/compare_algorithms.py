"""Compare algorithms at an equal budget, by the metres that their champions gain in a retest.

Runs are kept under runs/benchmark, so a stopped comparison carries on. Delete them to start afresh.
"""

from statistics import fmean

import click
from measuring import CACHE
from scipy import stats

import morpho
from morpho.support.modules import modules_matching


def retests(algorithm: str, engine: str, budget: int, seeds: range) -> list[float]:
    folder = CACHE / f"{engine}-{algorithm}-{budget}-seeds-{seeds[0]}-{seeds[-1]}"
    if folder.exists():
        runs = morpho.resume_seeds(folder)
    else:
        runs = morpho.evolve_seeds(seeds, algorithm=algorithm, engine=engine, budget=budget, out=folder)
    return [run.summary()["retest_metres"] for run in runs]


@click.command(help=__doc__)
@click.argument("algorithms", nargs=-1)
@click.option("--engine", default="mujoco", show_default=True)
@click.option("--budget", default=10_000_000, show_default=True)
@click.option("--seeds", default=10, show_default=True, help="How many, from 20 on.")
def main(algorithms: tuple[str, ...], engine: str, budget: int, seeds: int) -> None:
    print(
        "| Algorithm | Metres by retest | 95% interval | Times the first | Each seed |\n|---|---|---|---|---|"
    )
    means = []
    for algorithm in algorithms or modules_matching(morpho.Algorithm.home):
        metres = retests(algorithm, engine, budget, range(20, 20 + seeds))
        low, high = stats.ttest_1samp(metres, 0).confidence_interval()
        means.append(fmean(metres))
        print(
            f"| `{algorithm}` | {means[-1]:.1f} | {low:.1f} to {high:.1f} | {means[-1] / means[0]:.2f} | "
            f"{' '.join(f'{value:.0f}' for value in metres)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
