"""Measure what early stopping saves and loses, by scoring again the children in a folder of seeds.

Every child that was kept is scored with stopping and without, and so is a sample of the others.
"""

from collections import Counter
from pathlib import Path

import click

from morpho.evolution.candidate import Candidate, Individual, try_candidates
from morpho.evolution.settings import make_settings
from morpho.runs.run import Run, seed_runs

SAMPLE_EVERY = 37


def tally(run: Run, catch_up: float) -> Counter:
    patient, hasty = (
        make_settings(run.settings.as_layer(), {"early_stopping": stops, "catch_up": catch_up}).part(
            "problem"
        )
        for stops in (False, True)
    )
    children, charged, sums = run.children(), 0, Counter()
    for child in children:
        progress, charged = run.plan.progress(child.serial, charged), charged + child.steps
        weight = 1 if child.fate == "kept" else SAMPLE_EVERY
        if child.parent is None or child.mutation == "rescore" or child.serial % weight:
            continue
        row = children[child.parent]
        parent = Individual(row.serial, row.lineage, run.from_row(row).genome, row.fitness)
        again = Candidate(child.serial, row.lineage, child.starts, parent, progress=progress, rival=parent)
        whole, cut = (try_candidates(problem, [again])[0] for problem in (patient, hasty))
        sums.update(steps=weight * whole.score.steps, saved=weight * (whole.score.steps - cut.score.steps))
        if whole.genome is not None and row.fitness is not None:
            gain, lost = weight * (row.fitness - whole.score.fitness), cut.score.stopped
            sums.update(winners=weight, gain=gain, lost=weight * lost, lost_gain=gain * lost)
    return sums


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.argument("catch_up", type=float)
@click.option("--seeds", default=5, show_default=True, help="How many of the folder's to use.")
def main(folder: Path, catch_up: float, seeds: int) -> None:
    sums = sum((tally(run, catch_up) for run in (seed_runs(folder) or [Run(folder)])[:seeds]), Counter())
    print(
        f"{sums['saved'] / sums['steps']:.0%} of steps saved; {sums['lost'] / sums['winners']:.1%} of "
        f"winners lost, with {sums['lost_gain'] / sums['gain']:.1%} of their gain"
    )


if __name__ == "__main__":
    main()
