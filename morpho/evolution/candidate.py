"""A candidate is a recipe that an algorithm writes and a worker carries out."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from morpho.evolution.problem import Problem, Score, cost


@dataclass(frozen=True)
class Individual:
    """A genome that a search has kept."""

    serial: int | None  # None for a founder, which comes from outside the run
    lineage: int = field(compare=False)
    genome: Any = field(compare=False)
    fitness: float | None = field(compare=False)


@dataclass(frozen=True)
class Candidate:
    """Equal candidates have equal outcomes, which is how the loop knows that a guess still holds."""

    serial: int
    lineage: int
    starts: range  # of its episodes
    parent: Individual | None = None  # None asks for a random genome
    # Mutate the parent, score it again as it is, or give it this vector.
    recipe: Literal["vary", "repeat"] | tuple[float, ...] = "vary"
    progress: float = 0.0
    rival: Individual | None = None  # the one that it must beat, or None if it is wanted whatever it scores
    spares_new_bodies: bool = False  # whether a child with a changed body has no rival
    mate: Individual | None = None  # to cross the parent with, before the mutation

    def born(self, outcome: "Outcome") -> Individual:
        return Individual(self.serial, self.lineage, outcome.genome, outcome.score.fitness)


@dataclass(frozen=True)
class Outcome:
    mutation: str
    score: Score
    genome: Any = None  # sent back only if it beat its rival
    aborted: bool = False


def choice_stream(seed: int, serial: int) -> np.random.Generator:
    """For an algorithm's own draws about a candidate, apart from those that make its genome."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(serial, 1)))


def try_candidate(problem: Problem[Any], seed: int, candidate: Candidate) -> Outcome:
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(candidate.serial,)))
    parent, rival = candidate.parent, candidate.rival
    if parent is None:
        genome, mutation = problem.create(rng), "random"
    elif candidate.recipe == "vary":
        mixed = (
            problem.crossover(parent.genome, candidate.mate.genome, rng) if candidate.mate else parent.genome
        )
        genome, mutation = problem.vary(mixed, rng, candidate.progress)
        if genome is None:
            return Outcome(mutation, Score(parent.fitness, steps=0), aborted=True)
        if candidate.spares_new_bodies and problem.changes_body(mutation):
            rival = None
    elif candidate.recipe == "repeat":
        genome, mutation = parent.genome, "founder" if parent.serial is None else "rescore"
    else:
        genome, mutation = problem.with_vector(parent.genome, candidate.recipe), "sample"
    score = problem.evaluate(genome, candidate.starts, rival.fitness if rival else None)
    wanted = rival is None or cost(problem, score.fitness) < cost(problem, rival.fitness)
    return Outcome(mutation, score, genome if wanted else None)
