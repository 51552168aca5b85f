"""An experiment, from its file to its report."""

from dataclasses import dataclass
from pathlib import Path

from morpho.parallel.workers import Scheduler
from morpho.runs.evolving import Watcher
from morpho.runs.experiment import run_experiment
from morpho.runs.groups import find_groups
from morpho.runs.run import Run
from morpho.support.arguments import PathLike


@dataclass(frozen=True)
class Experiment:
    folder: Path
    report: Path
    runs: dict[str, list[Run]]  # by condition
    conclusions: list[str]


def experiment(
    file: PathLike,
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: Scheduler = None,
    watch: Watcher | None = None,
) -> Experiment:
    """Run what is still to do of an experiment, and report it. `out` defaults to `runs/` and its name."""
    folder = run_experiment(file, out, workers, scheduler, watch)
    # These load slowly, so they wait until the searches are over.
    from morpho.runs.comparison import by_task, conclusions, rank_tests, reasons_not_compared
    from morpho.views.report.page import report

    groups = find_groups([folder])
    sentences = reasons_not_compared(groups)
    for alike in by_task(groups):
        sentences += conclusions(alike, rank_tests(alike))
    return Experiment(folder, report(folder), {group.name: list(group.runs) for group in groups}, sentences)
