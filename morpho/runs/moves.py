"""Carrying a search on where its genomes score differently, as on another processor."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from morpho.support.errors import MorphoError
from morpho.evolution.algorithm import Algorithm
from morpho.evolution.algorithms import ALGORITHMS
from morpho.evolution.candidate import Individual
from morpho.parallel.dispatch import Share
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem, cost
from morpho.runs.store import Child, Move, Store

# The best alone is a poor witness, since it may stand still or be at the task's ceiling.
_WITNESSES = 4

Fitnesses = dict[int, float | None]  # by serial


def restore_algorithm(
    problem: Problem[Any], plan: Plan, store: Store, fitnesses: Mapping[int, float | None] | None = None
) -> tuple[Algorithm, list[Child]]:
    """Return the algorithm as it was at the last checkpoint, and the rows of the genomes that it holds.

    Each genome has its latest fitness, unless `fitnesses` gives it another.
    """
    algorithm, living = ALGORITHMS[plan.settings.algorithm](problem, plan), dict[int, Child]()
    rescored = {serial: fitness for move in store.moves() for serial, fitness in move.fitnesses.items()}
    rescored.update(fitnesses or {})

    def find(serial: int) -> Individual:
        row = store.child(serial)
        living[serial] = child = row._replace(fitness=rescored.get(serial, row.fitness))
        return Individual(serial, child.lineage, store.genome_of(child, problem), child.fitness)

    if store.totals().children:
        with store.blamed_for_bad_data():
            algorithm.restore(store.get("algorithm"), find)
    return algorithm, list(living.values())


def settle_in(
    problem: Problem[Any],
    plan: Plan,
    store: Store,
    pool: Share,
    versions: Mapping[str, str],
    new_settings: Mapping[str, Any] | None = None,
) -> None:
    """Prepare the store for the search to go on here, with these `versions` of its libraries.

    If a version, a score or the algorithm's own arithmetic has changed, every living genome is scored again,
    so that children meet their parents on equal terms. That move and any `new_settings` are stored together
    or not at all.
    """
    totals = store.totals()
    algorithm, living = restore_algorithm(problem, plan, store)
    living.sort(key=lambda child: (child.serial != totals.best_serial, cost(problem, child.fitness)))
    witnesses = _spread_over(living)

    def score(children: Sequence[Child]) -> Fitnesses:
        jobs = {
            child.serial: pool.submit(
                type(problem).evaluate, store.genome_of(child, problem), child.starts, None
            )
            for child in children
        }
        return {serial: job.result().fitness for serial, job in jobs.items()}

    fitnesses = score(witnesses)
    scores_repeat = all(fitnesses[child.serial] == child.fitness for child in witnesses)
    if (
        scores_repeat
        and algorithm.is_restored_exactly
        and not changed_versions(store.latest_versions(), versions)
    ):
        if new_settings:
            store.replace_settings(new_settings)
        return

    first_try, fitnesses = fitnesses, score(living)
    if not first_try.items() <= fitnesses.items():
        raise MorphoError(
            f"the same genome of {store.path.parent} scores differently each time, so the run cannot be "
            "carried on; keep its fitness function or environment free of unseeded randomness"
        )
    state = None
    if living:
        algorithm, _ = restore_algorithm(problem, plan, store, fitnesses)
        scores_repeat = all(fitnesses[child.serial] == child.fitness for child in living)
        if not (scores_repeat and algorithm.is_restored_exactly):
            algorithm.forget_old_scores(totals.children)
        best, state = algorithm.best(), algorithm.state()
        totals = replace(totals, best_serial=best.serial, best_fitness=best.fitness)
    move = Move(totals.children, totals.children // plan.settings.population, dict(versions), fitnesses)
    store.add_move(move, totals, state, new_settings)


def changed_versions(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """Describe each change. A library that only one of the two lists is not known to have changed."""
    return [f"{name} {old} to {after[name]}" for name, old in before.items() if after.get(name, old) != old]


def _spread_over(ranked: list[Child]) -> list[Child]:
    """Pick the first, the last, and a few between."""
    last = len(ranked) - 1
    places = {round(step * last / (_WITNESSES - 1)) for step in range(_WITNESSES)}
    return [child for place, child in enumerate(ranked) if place in places]
