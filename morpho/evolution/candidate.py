"""A candidate is a recipe for a genome. An algorithm writes it, and a worker carries it out."""

import json
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from morpho.evolution.fitness import Numbers, Score, cost
from morpho.evolution.genetics import Mutant
from morpho.evolution.problem import Problem, Trial
from morpho.parallel.batches import batched
from morpho.support.errors import MorphoError

# What the `mutation` of a child says when it is no mutant.
NOT_MUTATIONS = ("random", "founder", "rescore", "sample")


@dataclass(frozen=True)
class Individual:
    """A genome that a search has kept, with its score. Two are equal if they have the same serial number."""

    serial: int | None  # None for a founder, which comes from outside the run
    lineage: int = field(compare=False)
    genome: Any = field(compare=False)
    fitness: float | None = field(compare=False)
    objectives: Numbers = field(default=(), compare=False)  # empty unless there are several
    descriptors: Numbers = field(default=(), compare=False)

    def __reduce__(self) -> tuple[Any, ...]:
        # A parent goes to the workers with each batch of its children, so it is pickled only once.
        return _unpickled_individual, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps([getattr(self, each.name) for each in fields(self)])


def _unpickled_individual(pickled: bytes) -> Individual:
    return Individual(*pickle.loads(pickled))


@dataclass(frozen=True)
class Candidate:
    """How to make and score one child. Equal candidates have equal outcomes.

    Attributes:
        serial: Its number in the run, which seeds its random draws.
        lineage: The line of descent that plots and replays count it in.
        starts: The numbers of its episodes.
        parent: The individual to make it from, or None for a random genome.
        recipe: "vary" mutates the parent, "repeat" scores it again, and a tuple replaces its vector.
        progress: The share of the run that is over, which mutations may read.
        rival: The individual that it must beat to be wanted, or None if it is wanted whatever it scores.
        spares_new_bodies: Whether a child with a changed body has no rival.
        mate: An individual to cross the parent with, before the mutation.
    """

    serial: int
    lineage: int
    starts: range
    parent: Individual | None = None
    recipe: Literal["vary", "repeat"] | tuple[float, ...] = "vary"
    progress: float = 0.0
    rival: Individual | None = None
    spares_new_bodies: bool = False
    mate: Individual | None = None

    def __post_init__(self) -> None:
        # NumPy's integers and arrays would be stored as bytes, and compared item by item.
        if type(self.lineage) is not int:
            object.__setattr__(self, "lineage", int(self.lineage))
        if not isinstance(self.recipe, str | tuple):
            object.__setattr__(self, "recipe", tuple(map(float, self.recipe)))

    def born(self, outcome: "Outcome") -> Individual:
        """Return the individual that this candidate became."""
        score = outcome.score
        return Individual(
            self.serial, self.lineage, outcome.genome, score.fitness, score.objectives, score.descriptors
        )

    def fitness_to_beat(self, problem: Problem[Any], mutation: str) -> float | None:
        """Return its rival's fitness, if it has a rival after this mutation and the rival has a fitness."""
        return self.rival.fitness if self.rival and not self._is_spared(problem, mutation) else None

    def is_wanted(self, problem: Problem[Any], mutation: str, fitness: float | None) -> bool:
        """Return whether it has no rival, or has beaten it."""
        if self.rival is None or self._is_spared(problem, mutation):
            return True
        return cost(problem, fitness) < cost(problem, self.rival.fitness)

    def _is_spared(self, problem: Problem[Any], mutation: str) -> bool:
        is_mutant = self.parent is not None and self.recipe == "vary"
        return self.spares_new_bodies and is_mutant and problem.changes_body(mutation)


@dataclass(frozen=True)
class Outcome:
    """What came of a candidate. Its genome is None if it was aborted, or lost to its rival."""

    mutation: str
    score: Score
    genome: Any = None
    aborted: bool = False
    # The worker writes this if the genome has beaten a rival, and so is likely to be kept.
    genome_json: str | None = field(default=None, compare=False, repr=False)


def as_json(problem: Problem[Any], genome: Any) -> str:
    """Return a genome as a run stores it."""
    return json.dumps(problem.to_plain(genome))


def choice_stream(seed: int, serial: int) -> np.random.Generator:
    """Return the random stream for an algorithm's own choices about a candidate."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(serial, 1)))


def make_genome(problem: Problem[Any], candidate: Candidate) -> Mutant:
    """Carry out a candidate's recipe. The result depends only on the candidate and the run's seed."""
    rng = np.random.default_rng(np.random.SeedSequence(problem.settings.seed, spawn_key=(candidate.serial,)))
    parent, copied = candidate.parent, problem.copy_of
    if parent is None:
        return Mutant(problem.as_stored(problem.create(rng)), "random")
    if candidate.recipe == "repeat":
        return Mutant(copied(parent.genome), "founder" if parent.serial is None else "rescore")
    if candidate.recipe != "vary":
        return Mutant(
            problem.as_stored(problem.with_vector(copied(parent.genome), candidate.recipe)), "sample"
        )
    genome = parent.genome
    if candidate.mate:
        genome = problem.as_stored(problem.crossover(copied(genome), copied(candidate.mate.genome), rng))
    return problem.vary(genome, rng, candidate.progress)


@batched
def try_candidates(problem: Problem[Any], candidates: Sequence[Candidate]) -> list[Outcome]:
    """Make the genomes of some candidates, and evaluate them together."""
    made = [(candidate, *make_genome(problem, candidate)) for candidate in candidates]
    trials = [
        Trial(genome, candidate.starts, candidate.fitness_to_beat(problem, mutation))
        for candidate, genome, mutation in made
        if genome is not None
    ]
    scores, outcomes = iter(problem.scores(trials)), []
    for candidate, genome, mutation in made:
        if genome is None:
            assert candidate.parent
            outcomes.append(Outcome(mutation, Score(candidate.parent.fitness, steps=0), aborted=True))
            continue
        score = next(scores)
        if score.genome is not None:
            if not problem.trains:
                raise MorphoError(
                    f"the problem {problem.name} returned a trained genome; give it `trains = True`"
                )
            genome, score = problem.as_stored(score.genome), replace(score, genome=None)
        if candidate.is_wanted(problem, mutation, score.fitness):
            text = as_json(problem, genome) if candidate.rival else None
            outcomes.append(Outcome(mutation, score, genome, genome_json=text))
        else:
            outcomes.append(Outcome(mutation, score))
    return outcomes
