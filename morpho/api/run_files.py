"""The files that are made from a run's store. Each can be made again, so a crash loses none."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from morpho.api.run import Run
from morpho.evolution.curves import best_so_far, plot_curves
from morpho.evolution.store import Totals
from morpho.files import write_whole

PLOT_NAME = "fitness.png"


class Snapshots:
    """Pickles of every lineage, at each multiple of `snapshot_interval`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._next_generation = 0

    def catch_up(self, totals: Totals) -> None:
        run, settings = self._run, self._run.settings
        while (self._next_generation + 1) * settings.population <= totals.children:
            folder = run.folder / "snapshots" / f"generation-{self._next_generation:04}"
            paths = [folder / f"lineage-{lineage:02}.pkl" for lineage in range(settings.population)]
            if not all(path.exists() for path in paths):
                for parent in run.store.parents_at(self._next_generation):
                    if not paths[parent.lineage].exists():
                        run.revive(parent).save(paths[parent.lineage])
            self._next_generation += settings.snapshot_interval


def plot_lineages(run: Run) -> None:
    lineages = defaultdict(list)
    for child in run.store.kept():
        lineages[f"lineage {child.lineage}"].append(child)
    end, task = run.totals.generation, run.problem.task
    curves = {name: best_so_far(kept, end, task.lower_is_better) for name, kept in lineages.items()}
    title = f"Fitness of each lineage, seed {run.settings.seed}"
    write_whole(run.folder / PLOT_NAME, plot_curves(curves, title, task.fitness_label))


def plot_seeds(runs: Sequence[Run], folder: Path) -> None:
    task = runs[0].problem.task
    curves = {
        f"seed {run.settings.seed}": best_so_far(
            run.store.kept(), run.totals.generation, task.lower_is_better
        )
        for run in runs
    }
    write_whole(folder / PLOT_NAME, plot_curves(curves, "Best fitness of each seed", task.fitness_label))
