"""The search loop, which every problem and algorithm shares."""

import json
import time
from collections.abc import Iterator
from typing import Any

from morpho.evolution.candidate import Candidate, Outcome
from morpho.evolution.lookahead import Lookahead
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.parallel.dispatch import Share
from morpho.runs.moves import restore_algorithm
from morpho.runs.store import Child, Fate, Store, Totals
from morpho.support.errors import MorphoError

_SECONDS_BETWEEN_CHECKPOINTS = 1.0
_MOST_ABORTS_IN_A_ROW = 10_000


def search(problem: Problem[Any], plan: Plan, store: Store, pool: Share) -> Iterator[Totals]:
    """Carry the stored run on to its end, yielding the totals at first and after each checkpoint.

    Nothing is saved on the way out of an exception. Ctrl-C is then the same as a power cut: it loses the
    moment since the last checkpoint, and cannot store a half-told result.
    """

    def is_in_run(serial: int) -> bool:
        return plan.allows(serial, totals.steps) and not totals.is_solved

    def ask(serial: int) -> Candidate | None:
        return algorithm.ask(serial, plan.progress(serial, totals.steps)) if is_in_run(serial) else None

    totals = store.totals()
    algorithm, _ = restore_algorithm(problem, plan, store)
    lookahead = Lookahead(ask, pool, plan.settings.seed)
    aborts_in_a_row = 0
    pool.warm_up()
    yield totals

    while is_in_run(totals.children):
        children = []
        due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        while is_in_run(totals.children) and time.monotonic() < due:
            candidate, outcome = lookahead.take(totals.children)
            aborts_in_a_row = aborts_in_a_row + 1 if outcome.aborted else 0
            if plan.has_budget and aborts_in_a_row > _MOST_ABORTS_IN_A_ROW:
                raise MorphoError(
                    "every mutation is aborted, so the budget would never run out; allow other kinds"
                )
            kept = algorithm.tell(candidate, outcome)
            if kept:
                lookahead.doubt()
            children.append(_as_row(problem, plan, candidate, outcome, kept))
            _count(children[-1], totals)
            totals.is_solved = algorithm.is_solved
        if not is_in_run(totals.children):
            lookahead.abandon()
        totals.wasted_steps += lookahead.collect_waste()
        best = algorithm.best()
        totals.best_serial, totals.best_fitness = best.serial, best.fitness
        store.checkpoint(children, totals, algorithm.state())
        yield totals


def _as_row(problem: Problem[Any], plan: Plan, candidate: Candidate, outcome: Outcome, kept: bool) -> Child:
    fate: Fate = "kept" if kept else "lost"
    if outcome.aborted:
        fate = "aborted"
    elif outcome.score.stopped:
        fate = "stopped"
    elif outcome.score.fitness is None:
        fate = "diverged"
    return Child(
        serial=candidate.serial,
        generation=candidate.serial // plan.settings.population,
        lineage=candidate.lineage,
        parent=candidate.parent.serial if candidate.parent else None,
        mutation=outcome.mutation,
        fitness=outcome.score.fitness,
        fate=fate,
        steps=outcome.score.steps,
        first_start=candidate.starts.start,
        episodes=len(candidate.starts),
        genome=json.dumps(problem.to_plain(outcome.genome)) if kept else None,
    )


def _count(child: Child, totals: Totals) -> None:
    totals.children += 1
    totals.generation = child.generation
    totals.evaluations += child.fate != "aborted"
    totals.diverged += child.fate == "diverged"
    totals.steps += child.steps
    totals.stopped += child.fate == "stopped"
