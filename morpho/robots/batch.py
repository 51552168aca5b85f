"""Scoring many robots on all cores, for searches that are driven from outside morpho."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from itertools import groupby
from typing import Any

from morpho.parallel.batches import batched
from morpho.parallel.dispatch import Dispatcher
from morpho.parallel.workers import Scheduler, start_workers
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import NO_NUDGE
from morpho.robots.champion import load_robot
from morpho.robots.design import Design, build
from morpho.robots.evaluation import Evaluation
from morpho.robots.problem import Robots
from morpho.robots.scoring import Result
from morpho.runs.loading import RobotSource, load_all, with_fitness
from morpho.runs.sharing import share_problems
from morpho.support.errors import MorphoError


def evaluate_many(
    robots: Iterable[RobotSource],
    *,
    workers: int | Dispatcher | None = None,
    scheduler: Scheduler = None,
    fitness: Callable[[Trajectory], Any] | None = None,
    **settings: Any,
) -> list[Evaluation]:
    """Score robots in parallel, and return their evaluations in order. Each is what `evaluate` would give.

    Args:
        robots: Any that `load` takes, such as champions, genomes or dicts shaped like TOML robots.
        workers: How many processes to start, by default one for each core. To call this many times, pass
            the result of `start_workers`, so that they start only once.
        scheduler: The address of a Dask scheduler, or a Dask client, to use instead.
        fitness: A function of a trajectory, to score with in place of each robot's task.
        **settings: Any that replace the robots' own, such as `engine="mujoco"`.

    Example:
        with morpho.start_workers() as workers:
            distances = [each.metres for each in morpho.evaluate_many(robots, workers=workers)]
    """
    if isinstance(robots, str | Mapping) or not isinstance(robots, Iterable):
        raise MorphoError("evaluate_many takes a list of robots; for one, use evaluate")
    if isinstance(workers, Dispatcher) and scheduler is not None:
        raise MorphoError("give either workers or a scheduler, not both")
    # The workers come first, so that they start up while the robots are checked.
    with (
        nullcontext(workers) if isinstance(workers, Dispatcher) else start_workers(workers, scheduler) as pool
    ):
        champions = [load_robot(each) for each in load_all(list(robots), **with_fitness(settings, fitness))]
        # Robots with the same settings share one problem, which goes to each worker once.
        problems = list({id(each.problem): each.problem for each in champions}.values())
        places = {id(problem): place for place, problem in enumerate(problems)}
        with share_problems(pool, problems, problems) as share:
            jobs = [
                share.submit_item(_results, (places[id(each.problem)], each.design)) for each in champions
            ]
            try:
                return [
                    Evaluation(each.scorer, each.robot, job.result())
                    for each, job in zip(champions, jobs, strict=True)
                ]
            finally:
                for job in jobs:
                    job.cancel()


@batched
def _results(problems: Sequence[Robots], items: Sequence[tuple[int, Design]]) -> list[Result]:
    results = []
    for place, group in groupby(items, key=lambda item: item[0]):
        scorer = problems[place].scorer
        results += scorer.results([(build(design, scorer.settings), NO_NUDGE) for _, design in group])
    return results
