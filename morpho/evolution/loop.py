"""The search loop, which every problem and algorithm shares."""

import json
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from morpho.evolution.algorithm import Algorithm
from morpho.evolution.candidate import Candidate, Outcome
from morpho.evolution.lookahead import Lookahead
from morpho.evolution.records import Child, Details, Fate, Totals
from morpho.parallel.dispatch import Share
from morpho.support.errors import MorphoError

_SECONDS_BETWEEN_CHECKPOINTS = 1.0
_MOST_ABORTS_IN_A_ROW = 10_000


class Checkpoint(NamedTuple):
    """What a search has done since the last checkpoint, to be stored all at once or not at all."""

    children: list[Child]
    details: dict[int, Details]  # by serial
    totals: Totals
    state: Any  # the algorithm's


def search(algorithm: Algorithm, totals: Totals, pool: Share) -> Iterator[Checkpoint]:
    """Carry a search on from these totals to its end, and yield a checkpoint about once a second.

    Nothing is yielded on the way out of an exception. Ctrl-C is then the same as a power cut: it loses the
    moment since the last checkpoint, and cannot store a half-told result.
    """
    plan = algorithm.plan

    def is_in_run(serial: int) -> bool:
        return plan.allows(serial, totals.steps) and not totals.is_solved

    def ask(serial: int) -> Candidate | None:
        return algorithm.ask(serial, plan.progress(serial, totals.steps)) if is_in_run(serial) else None

    lookahead, aborts_in_a_row = Lookahead(ask, pool), 0
    while is_in_run(totals.children):
        children, details = [], {}
        due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        while is_in_run(totals.children) and time.monotonic() < due:
            candidate, outcome = lookahead.take(totals.children)
            aborts_in_a_row = aborts_in_a_row + 1 if outcome.aborted else 0
            if plan.has_budget and aborts_in_a_row > _MOST_ABORTS_IN_A_ROW:
                raise MorphoError(
                    "every mutation is aborted, so the budget would never run out; allow other kinds"
                )
            if (score := outcome.score).objectives or score.descriptors:
                algorithm.check_objectives(score)
                details[candidate.serial] = Details(score.objectives, score.descriptors)
            kept = algorithm.tell(candidate, outcome)
            if kept:
                lookahead.doubt()
            children.append(_as_row(algorithm, candidate, outcome, kept))
            _count(children[-1], totals)
            totals.is_solved = algorithm.is_solved
        if not is_in_run(totals.children):
            lookahead.abandon()
        totals.wasted_steps += lookahead.collect_waste()
        best = algorithm.best()
        totals.best_serial, totals.best_fitness = best.serial, best.fitness
        yield Checkpoint(children, details, totals, _storable_state(algorithm))


def _as_row(algorithm: Algorithm, candidate: Candidate, outcome: Outcome, kept: bool) -> Child:
    if kept and outcome.genome is None:
        raise MorphoError(
            f"{algorithm.name} kept a child that was aborted or lost to its rival; "
            "return False from `tell` when outcome.genome is None"
        )
    fate: Fate = "kept" if kept else "lost"
    if outcome.aborted:
        fate = "aborted"
    elif outcome.score.stopped:
        fate = "stopped"
    elif outcome.score.fitness is None:
        fate = "diverged"
    return Child(
        serial=candidate.serial,
        generation=candidate.serial // algorithm.settings.population,
        lineage=candidate.lineage,
        parent=candidate.parent.serial if candidate.parent else None,
        mutation=outcome.mutation,
        fitness=outcome.score.fitness,
        fate=fate,
        steps=outcome.score.steps,
        first_start=candidate.starts.start,
        episodes=len(candidate.starts),
        genome=json.dumps(algorithm.problem.to_plain(outcome.genome)) if kept else None,
    )


def _count(child: Child, totals: Totals) -> None:
    totals.children += 1
    totals.generation = child.generation
    totals.evaluations += child.fate != "aborted"
    totals.diverged += child.fate == "diverged"
    totals.steps += child.steps
    totals.stopped += child.fate == "stopped"


def _storable_state(algorithm: Algorithm) -> Any:
    try:
        json.dumps(state := algorithm.state())
    except (TypeError, ValueError) as error:
        raise MorphoError(
            f"the state of {algorithm.name} cannot be stored ({error}); return numbers, text, lists and "
            "dicts, with serial numbers in place of individuals"
        ) from error
    return state
