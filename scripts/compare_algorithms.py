"""Compare algorithms at an equal budget, by the metres that their champions gain in a retest.

Without a preset, every algorithm gets the genome defaults of `islands`, so that only selection differs.
Runs are kept under runs/benchmark, so a stopped comparison carries on. Delete them to start afresh.
"""

import time
from statistics import fmean
from typing import Any

import click
from measuring import CACHE
from scipy import stats

import morpho
from morpho.evolution.settings import make_settings
from morpho.robots.trees.settings import GenomeSettings
from morpho.settings.unread import unread_settings
from morpho.support.modules import modules_matching


def shared_genome(settings: dict[str, Any]) -> dict[str, Any]:
    """The genome settings of `islands`, less any that this search does not read."""
    source = make_settings({"problem": "robots"}, settings | {"algorithm": "islands"})
    genome = {name: getattr(source, name) for name in GenomeSettings.model_fields}
    unread = unread_settings(make_settings({"problem": "robots"}, genome, settings))
    return {name: value for name, value in genome.items() if name not in unread}


def retests(name: str, settings: dict[str, Any], seeds: range) -> list[float]:
    folder = CACHE / f"{name}-{settings['algorithm']}-{settings['budget']}-seeds-{seeds[0]}-{seeds[-1]}"
    runs = (
        morpho.resume_seeds(folder) if folder.exists() else morpho.evolve_seeds(seeds, out=folder, **settings)
    )
    return [run.summary()["retest_metres"] for run in runs]


@click.command(help=__doc__)
@click.argument("algorithms", nargs=-1)
@click.option("--engine", default="rigid", show_default=True)
@click.option("--preset", help="In place of the engine, and of the shared genome defaults.")
@click.option("--budget", default=10_000_000, show_default=True)
@click.option("--seeds", default=10, show_default=True, help="How many, from 20 on.")
def main(algorithms: tuple[str, ...], engine: str, preset: str | None, budget: int, seeds: int) -> None:
    print(
        "| Algorithm | Metres by retest | 95% interval | Seconds a seed | Each seed |\n|---|---|---|---|---|"
    )
    for algorithm in algorithms or modules_matching(morpho.Algorithm.home):
        settings = {"algorithm": algorithm, "budget": budget, "judge_engine": None}
        settings |= {"preset": preset} if preset else {"engine": engine}
        settings |= {} if preset else shared_genome(settings)
        began = time.perf_counter()
        metres = retests(preset or engine, settings, range(20, 20 + seeds))
        low, high = stats.ttest_1samp(metres, 0).confidence_interval()
        print(
            f"| `{algorithm}` | {fmean(metres):.3g} | {low:.3g} to {high:.3g} | "
            f"{(time.perf_counter() - began) / seeds:.1f} | {' '.join(f'{value:.2g}' for value in metres)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
