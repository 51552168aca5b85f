"""Running an experiment file and reporting its results."""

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
    """The results of `morpho.experiment`.

    Attributes:
        folder: The folder that holds all of its runs.
        report: The path of its HTML report.
        runs: The runs of each condition, by the condition's name, with one run for each seed.
        conclusions: Sentences that say which conditions did better than which.
    """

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
    """Run every condition of an experiment on every seed, and write a report that compares them.

    Calling it again carries on with whatever is unfinished.

    Args:
        file: The experiment's TOML file.
        out: The folder for its runs. By default it is `runs/` followed by the file's name.
        workers: The number of worker processes. By default there is one for each core.
        scheduler: A Dask client, or the address of a Dask scheduler, to run on a cluster.
        watch: A function that is called as `watch(run, totals)` about once a second.

    Returns:
        An `Experiment`, with its `folder`, `report`, `runs` and `conclusions`.

    Example:
        >>> result = morpho.experiment("examples/ten-seeds.toml")
        >>> print(result.report, result.conclusions)
    """
    folder = run_experiment(file, out, workers, scheduler, watch)
    # These load slowly, so they wait until the searches are over.
    from morpho.runs.comparison import by_task, conclusions, rank_tests, reasons_not_compared
    from morpho.views.report.page import report

    groups = find_groups([folder])
    sentences = reasons_not_compared(groups)
    for alike in by_task(groups):
        sentences += conclusions(alike, rank_tests(alike))
    return Experiment(folder, report(folder), {group.name: list(group.runs) for group in groups}, sentences)
