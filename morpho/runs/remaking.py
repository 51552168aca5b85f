"""Making again the children that a run did not keep.

A child depends only on its candidate and the seed. The candidates come from taking the algorithm through the
stored scores once more, so nothing is simulated.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any

from morpho.evolution.candidate import Candidate, Individual, Outcome, make_genome
from morpho.evolution.fitness import Score
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.evolution.records import Child, Details
from morpho.runs.store import Store
from morpho.support.errors import MorphoError


def remade_genomes(
    problem: Problem[Any], store: Store, is_wanted: Callable[[Child], bool], last: int | None = None
) -> Iterator[tuple[Child, Any]]:
    """Yield each wanted child with its genome, in order of birth, up to the serial number `last`."""
    plan, details, steps = Plan.of(problem), store.details(), 0
    algorithm = problem.settings.part("algorithm").started(problem, plan)
    rows, moves = store.children(), store.moves()
    latest: dict[int, tuple[float | None, Details]] = {}
    unchecked: tuple[Candidate, Child] | None = None  # the latest kept child, which shows if remaking works

    def find(serial: int) -> Individual:
        fitness, more = latest[serial]
        return Individual(
            serial, rows[serial].lineage, store.genome_of(rows[serial], problem), fitness, *more
        )

    for row in rows[: None if last is None else last + 1]:
        for move in (move for move in moves if move.serial == row.serial > 0):
            scores = {
                serial: (fitness, move.details.get(serial, Details()))
                for serial, fitness in move.fitnesses.items()
            }
            have_changed = not scores.items() <= latest.items()
            latest |= scores
            state, algorithm = algorithm.state(), problem.settings.part("algorithm").started(problem, plan)
            algorithm.restore(json.loads(json.dumps(state)), find)
            if have_changed:
                algorithm.forget_old_scores(row.serial)
        candidate = algorithm.ask(row.serial, plan.progress(row.serial, steps))
        parent = candidate.parent.serial if candidate and candidate.parent else None
        if candidate is None or (parent, candidate.lineage, candidate.starts) != (
            row.parent,
            row.lineage,
            row.starts,
        ):
            raise _mismatch(store, row)

        is_aborted, more = row.fate == "aborted", details.get(row.serial, Details())
        is_told = not is_aborted and candidate.is_wanted(problem, row.mutation, row.fitness)
        genome = None
        if row.genome is not None:
            genome, latest[row.serial] = store.genome_of(row, problem), (row.fitness, more)
            if row.mutation not in ("founder", "rescore") and not problem.trains:
                unchecked = candidate, row
        elif not is_aborted and (is_told or is_wanted(row)):
            genome, mutation = make_genome(problem, candidate)
            if genome is None or mutation != row.mutation:
                raise _mismatch(store, row)
        if genome is not None and is_wanted(row):
            if unchecked and row.genome is None:
                _require_same(problem, store, *unchecked)
                unchecked = None
            yield row, genome
        score = Score(row.fitness, row.steps, row.fate == "stopped", *more)
        algorithm.tell(candidate, Outcome(row.mutation, score, genome if is_told else None, is_aborted))
        steps += row.steps


def _require_same(problem: Problem[Any], store: Store, candidate: Candidate, row: Child) -> None:
    genome = make_genome(problem, candidate).genome
    if genome is None or json.dumps(problem.to_plain(genome)) != row.genome:
        raise _mismatch(store, row)


def _mismatch(store: Store, row: Child) -> MorphoError:
    return MorphoError(
        f"child {row.serial} of {store.path.parent} comes out differently here, so lost children cannot be "
        "made again; use the processor, libraries and code that made the run, and draw only from `rng`"
    )
