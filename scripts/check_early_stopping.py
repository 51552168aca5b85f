"""Measure what early stopping would have saved and lost, in a folder of hill-climber seeds run without it."""

from pathlib import Path

import click

from morpho.api.run import find_runs
from morpho.evolution.candidate import Candidate, Individual, try_candidate
from morpho.locomotion.problem import Locomotion

SAMPLE_EVERY = 37


@click.command(help=__doc__)
@click.argument("folder", type=Path)
def main(folder: Path) -> None:
    print("catch_up  steps saved  winners lost  share of their gain")
    for catch_up in (2.0, 1.5):
        steps = full_steps = winners = lost = gain = lost_gain = 0
        for run in find_runs(folder):
            problem = Locomotion(
                run.settings.model_copy(update={"early_stopping": True, "catch_up": catch_up})
            )
            children, charged = run.children(), 0
            for child in children:
                progress, charged = run.plan.progress(child.serial, charged), charged + child.steps
                is_sampled, has_won = child.serial % SAMPLE_EVERY == 0, child.fate == "kept"
                if child.parent is None or not (is_sampled or has_won):
                    continue
                row = children[child.parent]
                parent = Individual(row.serial, row.lineage, run.revive(row).genome, row.fitness)
                again = Candidate(
                    child.serial, child.lineage, child.starts, parent, progress=progress, rival=parent
                )
                score = try_candidate(problem, run.settings.seed, again).score
                if is_sampled:
                    steps, full_steps = steps + score.steps, full_steps + child.steps
                if has_won and row.fitness is not None:
                    margin = row.fitness - child.fitness
                    winners, gain = winners + 1, gain + margin
                    lost, lost_gain = lost + score.stopped, lost_gain + margin * score.stopped
        print(
            f"{catch_up:8}  {1 - steps / full_steps:11.0%}  {lost / winners:12.1%}  {lost_gain / gain:19.1%}"
        )


if __name__ == "__main__":
    main()
