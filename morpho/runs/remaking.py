"""Making again the children that a run did not keep.

A child depends only on its candidate and the seed. The candidates come from taking the algorithm through the
stored scores once more, so nothing is simulated.
"""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from morpho.evolution.candidate import Candidate, Individual, Outcome, make_genome
from morpho.evolution.fitness import Score
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.evolution.records import Child, Details
from morpho.runs.store import Scores, Store
from morpho.support.errors import MorphoError


class Remaker:
    """Gives the genome of any child that a store holds. It goes through the run once, as far as it must."""

    def __init__(self, problem: Problem[Any], store: Store) -> None:
        self._problem, self._store = problem, store
        self.rows = store.children()
        self._candidates: list[Candidate] = []
        self._replay = self._replayed()
        self._unchecked: Child | None = None  # the latest kept child, which shows whether remaking works

    def genome(self, serial: int) -> Any:
        """Return the genome of a child whose mutation was not aborted."""
        if (row := self.rows[serial]).genome is not None:
            return self._store.genome_of(row, self._problem)
        self._candidates += islice(self._replay, max(serial + 1 - len(self._candidates), 0))
        if len(self._candidates) <= serial:  # the replay has failed before
            raise self._mismatch(row)
        if (witness := self._unchecked) and witness.serial < len(self._candidates):
            if (
                json.dumps(self._problem.to_plain(self._made(self._candidates[witness.serial])))
                != witness.genome
            ):
                raise self._mismatch(witness)
            self._unchecked = None
        return self._made(self._candidates[serial])

    def every_child(self) -> Iterator[tuple[Child, Any]]:
        """Yield each child that was made, with its genome."""
        return ((row, self.genome(row.serial)) for row in self.rows if row.fate != "aborted")

    def _made(self, candidate: Candidate) -> Any:
        genome, mutation = make_genome(self._problem, candidate)
        if genome is None or mutation != self.rows[candidate.serial].mutation:
            raise self._mismatch(self.rows[candidate.serial])
        return genome

    def _replayed(self) -> Iterator[Candidate]:
        """Yield the candidate of each row, telling the algorithm what came of it as the search did."""
        problem, store, rows = self._problem, self._store, self.rows
        plan, details, moves, steps = Plan.of(problem), store.details(), store.moves(), 0
        algorithm = problem.settings.part("algorithm").started(problem, plan)
        latest: Scores = {}

        def find(serial: int) -> Individual:
            fitness, more = latest[serial]
            return Individual(
                serial, rows[serial].lineage, store.genome_of(rows[serial], problem), fitness, *more
            )

        for row in rows:
            for move in (move for move in moves if move.serial == row.serial > 0):
                scores = move.scores()
                have_changed = not scores.items() <= latest.items()
                latest |= scores
                state, algorithm = (
                    algorithm.state(),
                    problem.settings.part("algorithm").started(problem, plan),
                )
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
                raise self._mismatch(row)

            is_aborted, more, genome = row.fate == "aborted", details.get(row.serial, Details()), None
            if row.genome is not None:
                genome, latest[row.serial] = store.genome_of(row, problem), (row.fitness, more)
                if row.mutation not in ("founder", "rescore") and not problem.trains:
                    self._unchecked = row
            elif not is_aborted and candidate.is_wanted(problem, row.mutation, row.fitness):
                genome = self._made(candidate)
            score = Score(row.fitness, row.steps, row.fate == "stopped", *more)
            algorithm.tell(candidate, Outcome(row.mutation, score, genome, is_aborted))
            steps += row.steps
            yield candidate

    def _mismatch(self, row: Child) -> MorphoError:
        return MorphoError(
            f"child {row.serial} of {self._store.path.parent} comes out differently here, so lost children "
            "cannot be made again; use the processor, libraries and code that made the run"
        )
