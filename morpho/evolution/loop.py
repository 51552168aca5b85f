"""The search loop, which every problem and algorithm shares."""

import json
import time
from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from morpho.evolution.algorithm import Algorithm
from morpho.evolution.candidate import Candidate, Individual, Outcome, as_json
from morpho.evolution.fitness import require_as_many_objectives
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
    state: str  # the algorithm's, as JSON
    phenotypes: Mapping[int, Any] = MappingProxyType({})  # of kept children, if the problem stores any


def search(algorithm: Algorithm, totals: Totals, pool: Share) -> Iterator[Checkpoint]:
    """Carry a search on from these totals to its end, and yield a checkpoint about once a second.

    Nothing is yielded on the way out of an exception. Ctrl-C is then the same as a power cut: it loses the
    moment since the last checkpoint, and cannot store a half-told result.
    """
    plan = algorithm.plan

    def is_in_run(serial: int) -> bool:
        return plan.allows(serial, totals.steps) and not totals.is_solved

    def ask(serial: int) -> Candidate | None:
        candidate = algorithm.ask(serial, plan.progress(serial, totals.steps)) if is_in_run(serial) else None
        if candidate is not None and not (isinstance(candidate, Candidate) and candidate.serial == serial):
            raise _mistake(algorithm, "ask", "a Candidate with the serial number that it is given, or None")
        return candidate

    lookahead, aborts_in_a_row = Lookahead(ask, pool, algorithm.revises), 0
    objectives = len(algorithm.best().objectives) if totals.children else 0  # 0 until it is known
    while is_in_run(totals.children):
        children, details, phenotypes = [], {}, {}
        due = time.monotonic() + _SECONDS_BETWEEN_CHECKPOINTS
        while is_in_run(totals.children) and (time.monotonic() < due or lookahead.is_amid_a_batch):
            candidate, outcome = lookahead.take(totals.children)
            aborts_in_a_row = aborts_in_a_row + 1 if outcome.aborted else 0
            if plan.has_budget and aborts_in_a_row > _MOST_ABORTS_IN_A_ROW:
                raise MorphoError(
                    "every mutation is aborted, so the budget would never run out; allow other kinds"
                )
            if (score := outcome.score).fitness is not None and not outcome.aborted:
                algorithm.check_objectives(score)
                objectives = objectives or len(score.all_objectives)
                require_as_many_objectives(objectives, len(score.all_objectives))
            if score.objectives or score.descriptors:
                details[candidate.serial] = Details(score.objectives, score.descriptors)
            kept = algorithm.tell(candidate, outcome)
            if kept is None:
                raise _mistake(algorithm, "tell", "True or False, for whether it keeps the genome")
            if kept:
                lookahead.doubt()
            children.append(_as_row(algorithm, candidate, outcome, kept))
            if kept and (phenotype := algorithm.problem.stored_phenotype(outcome.genome)) is not None:
                phenotypes[candidate.serial] = phenotype
            _count(children[-1], totals)
            totals.is_solved = algorithm.is_solved
        if is_in_run(totals.children):
            lookahead.top_up(totals.children)  # so that the workers have work while the checkpoint is stored
        else:
            lookahead.abandon()
        totals.wasted_steps += lookahead.collect_waste()
        if not isinstance(best := algorithm.best(), Individual):
            raise _mistake(algorithm, "best", "an Individual, such as `candidate.born(outcome)` gives")
        totals.best_serial, totals.best_fitness = best.serial, best.fitness
        yield Checkpoint(children, details, totals, _state_as_json(algorithm), phenotypes)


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
        serial=int(candidate.serial),
        generation=candidate.serial // algorithm.settings.population,
        lineage=candidate.lineage,
        parent=candidate.parent.serial if candidate.parent else None,
        mutation=outcome.mutation,
        fitness=outcome.score.fitness,
        fate=fate,
        steps=outcome.score.steps,
        first_start=candidate.starts.start,
        episodes=len(candidate.starts),
        genome=(outcome.genome_json or as_json(algorithm.problem, outcome.genome)) if kept else None,
    )


def _count(child: Child, totals: Totals) -> None:
    totals.children += 1
    totals.generation = child.generation
    totals.evaluations += child.fate != "aborted"
    totals.diverged += child.fate == "diverged"
    totals.steps += child.steps
    totals.stopped += child.fate == "stopped"


def _state_as_json(algorithm: Algorithm) -> str:
    try:
        text = json.dumps(state := algorithm.state())
    except (TypeError, ValueError) as error:
        raise MorphoError(
            f"the state of {algorithm.name} cannot be stored ({error}); return numbers, text, lists and "
            "dicts, with serial numbers in place of individuals"
        ) from error
    if state is None:
        raise _mistake(algorithm, "state", "everything that `tell` has changed")
    return text


def _mistake(algorithm: Algorithm, method: str, wanted: str) -> MorphoError:
    return MorphoError(f"the algorithm {algorithm.name} went wrong; its `{method}` must return {wanted}")
