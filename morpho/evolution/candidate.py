"""A candidate is a recipe that an algorithm writes and a worker carries out."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from morpho.evolution.problem import Problem, Score, cost


@dataclass(frozen=True)
class Individual:
    """A genome that a search has kept."""

    serial: int
    genome: Any = field(compare=False)
    fitness: float | None = field(compare=False)


@dataclass(frozen=True)
class Candidate:
    """Equal candidates have equal outcomes, which is how the loop knows that a guess still holds."""

    serial: int
    generation: int
    lineage: int
    parent: Individual | None  # None asks for a random genome
    progress: float
    cost_to_beat: float | None  # None if the genome is wanted whatever it scores


@dataclass(frozen=True)
class Outcome:
    mutation: str
    score: Score
    genome: Any = None  # sent back only if it beat `cost_to_beat`
    aborted: bool = False


def try_candidate(problem: Problem[Any], seed: int, candidate: Candidate) -> Outcome:
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(candidate.serial,)))
    if candidate.parent is None:
        genome, mutation = problem.create(rng), "random"
    else:
        genome, mutation = problem.vary(candidate.parent.genome, rng, candidate.progress)
        if genome is None:
            return Outcome(mutation, Score(candidate.parent.fitness, steps=0), aborted=True)
    score = problem.evaluate(genome)
    wanted = candidate.cost_to_beat is None or cost(problem, score.fitness) < candidate.cost_to_beat
    return Outcome(mutation, score, genome if wanted else None)
