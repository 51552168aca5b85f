"""The files that are made from a run's store. Each can be made again, so a crash loses none."""

import csv
import io
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from morpho.analysis.charts import Spec, as_png
from morpho.analysis.curves import Curve, across_moves, as_kept, best_so_far, curves_chart
from morpho.evolution.records import Child, Totals
from morpho.runs.run import Run
from morpho.runs.standings import leaders_at
from morpho.support.errors import note
from morpho.support.own_files import write_output

PLOT_NAME = "fitness.png"


class Snapshots:
    """Writes pickles of the `population` best lineages, at each multiple of `snapshot_interval`."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._next_generation = 0
        self._leaders: list[Child] = []  # of the children that have been read so far
        self._children_read = 0

    def catch_up(self, totals: Totals) -> None:
        """Write every snapshot that is due and missing."""
        run, settings = self._run, self._run.settings
        while (self._next_generation + 1) * settings.population <= totals.children:
            folder = run.folder / "snapshots" / f"generation-{self._next_generation:04}"
            is_whole = len(list(folder.glob("*.pkl"))) >= settings.population
            for parent in [] if is_whole else self._leaders_at(self._next_generation)[: settings.population]:
                if not (path := folder / f"lineage-{parent.lineage:02}.pkl").exists():
                    run.from_row(parent).save(path)
            self._next_generation += settings.snapshot_interval

    def _leaders_at(self, generation: int) -> list[Child]:
        """Return what `Run.leaders` would, but read each child only once, however long the run is."""
        run = self._run
        unread = range(self._children_read, (generation + 1) * run.settings.population)
        self._leaders = leaders_at(
            run.store, generation, run.problem, run.algorithm.rescores, unread, self._leaders
        )
        self._children_read = unread.stop
        return self._leaders


def write_archive(run: Run) -> None:
    """Save a pickle of each cell's elite, and a table of them."""
    folder, axes, rows = run.folder / "archive", run.algorithm.cell_axes, []
    for cell, elite in run.archive().items():
        if elite.fitness is not None:
            edges = [axis.lower_edge(index) for axis, index in zip(axes, cell, strict=True)]
            words = (
                f"{axis.name}-{edge:02}" if axis.cell_size is None else f"{axis.name}-{edge:.12g}"
                for axis, edge in zip(axes, edges, strict=True)
            )
            elite.save(folder / (name := f"{'_'.join(words)}.pkl"))
            rows.append([name, *edges, elite.fitness, run.problem.task.gain(elite.fitness)])
    columns = [axis.name if axis.cell_size is None else f"least_{axis.name}" for axis in axes]
    _write_table(folder / "archive.csv", ["file", *columns, "fitness", "gain"], rows)


def write_front(run: Run) -> None:
    """Save a table of the children on the Pareto front."""
    front = run.front()
    columns = [f"objective_{place + 1}" for place in range(len(front[0].objectives))]
    rows = [[each.serial, each.origin.generation, *each.objectives] for each in front]
    _write_table(run.folder / "front.csv", ["serial", "generation", *columns], rows)


def _write_table(path: Path, columns: list[str], rows: list[list[Any]]) -> None:
    csv.writer(text := io.StringIO()).writerows([columns, *rows])
    write_output(path, text.getvalue().encode())


def lineage_curves(run: Run) -> dict[str, Curve]:
    """Return the fitness curve of each lineage."""
    stretches = run.store.kept_between_moves()
    lineages: dict[int, list[list[Child]]] = defaultdict(lambda: [[] for _ in stretches])
    for stretch, kept in enumerate(stretches):
        for child in kept:
            lineages[child.lineage][stretch].append(child)
    ends = run.store.last_generations()
    curve = (
        as_kept
        if run.algorithm.rescores
        else partial(best_so_far, lower_is_better=run.problem.lower_is_better)
    )
    return {
        f"lineage {number}": across_moves(own, ends[number], curve)
        for number, own in sorted(lineages.items())
    }


def lineages_chart(run: Run) -> Spec:
    """Return the chart of a run's lineages."""
    return curves_chart(lineage_curves(run), run.problem.task.fitness_label)


def seeds_chart(runs: Sequence[Run]) -> Spec:
    """Return the chart of each seed's best, with its lineages behind it."""
    task, named = runs[0].problem.task, {f"seed {run.settings.seed}": run for run in runs}
    best = partial(best_so_far, lower_is_better=task.lower_is_better)
    curves = {
        name: across_moves(run.store.kept_between_moves(), run.totals.generation, best)
        for name, run in named.items()
    }
    lineages = {name: list(lineage_curves(run).values()) for name, run in named.items()}
    return curves_chart(curves, task.fitness_label, lineages)


def warm_up_plots() -> None:
    """Start the renderer in the background, so that a plot asked for soon after need not wait for it."""

    def draw_nothing() -> None:
        with suppress(Exception):  # the plot itself will say what is wrong
            as_png(curves_chart({}, ""), "")

    threading.Thread(target=draw_nothing, daemon=True).start()


def plot_lineages(run: Run) -> None:
    """Save a run's plot in its folder, or note why there is none."""
    _plot(partial(lineages_chart, run), f"Fitness of each lineage, seed {run.settings.seed}", run.folder)


def plot_seeds(runs: Sequence[Run], folder: Path) -> None:
    """Save the plot of several seeds in `folder`, or note why there is none."""
    _plot(partial(seeds_chart, runs), "Best fitness of each seed, over its lineages", folder)


def _plot(make_chart: Callable[[], Spec], title: str, folder: Path) -> None:
    try:
        write_output(folder / PLOT_NAME, as_png(make_chart(), title))
    except Exception as error:  # whatever it is, a picture must not fail a finished search
        _note_once(f"{PLOT_NAME} was not drawn: {error}; `morpho report` shows the same chart")


@cache
def _note_once(message: str) -> None:
    """Give a note only the first time, since every seed of a search would repeat it."""
    note(message)
