"""Carrying a search on where its genomes score differently, as on another processor."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from morpho.evolution.algorithm import Algorithm
from morpho.evolution.candidate import Individual
from morpho.evolution.fitness import cost
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem, Trial, evaluate_trials
from morpho.evolution.records import Child, Details
from morpho.parallel.dispatch import Share
from morpho.runs.libraries import changed_versions
from morpho.runs.store import Move, Scores, Store
from morpho.support.errors import MorphoError

# The best alone is a poor witness, since it may stand still or be at the task's ceiling.
_WITNESSES = 4


def restore_algorithm(
    problem: Problem[Any], store: Store, scores: Scores | None = None
) -> tuple[Algorithm, list[Child]]:
    """Return the algorithm as it was at the last checkpoint, and the rows of the genomes that it holds.

    Each genome has its latest score, unless `scores` gives it another.
    """
    algorithm: Algorithm = problem.settings.part("algorithm").started(problem, Plan.of(problem))
    rescored = {serial: fitness for move in store.moves() for serial, fitness in move.fitnesses.items()}
    living, latest = dict[int, Child](), store.latest_details()

    def find(serial: int) -> Individual:
        if (row := store.child(serial)).genome is None:
            raise MorphoError(
                f"the state of {algorithm.name} holds child {serial}, which was not kept; "
                "`tell` must return True for every individual that the state refers to"
            )
        stored = rescored.get(serial, row.fitness), latest.get(serial, Details())
        fitness, details = (scores or {}).get(serial, stored)
        living[serial] = row._replace(fitness=fitness)
        return Individual(serial, row.lineage, store.genome_of(row, problem), fitness, *details)

    if store.totals().children:
        with store.blamed_for_bad_data():
            algorithm.restore(store.get("algorithm"), find)
    return algorithm, list(living.values())


def prepare_to_resume(
    problem: Problem[Any],
    store: Store,
    pool: Share,
    versions: Mapping[str, str],
    new_settings: Mapping[str, Any] | None = None,
) -> Algorithm:
    """Prepare the store for the search to go on here with these library `versions`, and return its algorithm.

    If a version, a score or the algorithm's own arithmetic has changed, every living genome is scored again,
    so that children meet their parents on equal terms. That move and any `new_settings` are stored together
    or not at all.
    """
    totals, details = store.totals(), store.latest_details()
    algorithm, living = restore_algorithm(problem, store)
    living.sort(key=lambda child: (child.serial != totals.best_serial, cost(problem, child.fitness)))
    before: Scores = {child.serial: (child.fitness, details.get(child.serial, Details())) for child in living}

    def score(children: Sequence[Child]) -> Scores:
        trials = [Trial(store.genome_of(child, problem), child.starts) for child in children]
        results = [job.result() for job in [pool.submit_item(evaluate_trials, trial) for trial in trials]]
        return {
            child.serial: (result.fitness, Details(result.objectives, result.descriptors))
            for child, result in zip(children, results, strict=True)
        }

    # A genome that was trained as it was scored would only be trained further, and so is no witness.
    witnessed = {} if problem.trains else score(_spread_over(living))
    has_moved = changed_versions(store.latest_versions(), versions) or not algorithm.is_restored_exactly
    if witnessed.items() <= before.items() and not has_moved:
        if new_settings:
            store.replace_settings(new_settings)
        return algorithm

    scores = before if problem.trains else score(living)
    if not witnessed.items() <= scores.items():
        raise MorphoError(
            f"the same genome of {store.path.parent} scores differently each time, so the run cannot be "
            "carried on; keep its fitness function or environment free of unseeded randomness"
        )
    state = None
    if living:
        algorithm, _ = restore_algorithm(problem, store, scores)
        if scores != before or not algorithm.is_restored_exactly:
            algorithm.forget_old_scores(totals.children)
        best, state = algorithm.best(), algorithm.state()
        totals = replace(totals, best_serial=best.serial, best_fitness=best.fitness)
    move = Move(
        totals.children,
        totals.children // problem.settings.population,
        dict(versions),
        {serial: fitness for serial, (fitness, _) in scores.items()},
        {serial: more for serial, (_, more) in scores.items() if any(more)},
    )
    store.add_move(move, totals, state, new_settings)
    return restore_algorithm(problem, store)[0]


def _spread_over(ranked: list[Child]) -> list[Child]:
    """Pick the first, the last, and a few between."""
    last = len(ranked) - 1
    places = {round(step * last / (_WITNESSES - 1)) for step in range(_WITNESSES)}
    return [child for place, child in enumerate(ranked) if place in places]
