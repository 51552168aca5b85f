"""What a search needs to know of the thing that it improves."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple

from numpy.random import default_rng
from pydantic import PositiveInt

from morpho.evolution.descriptors import CellAxis
from morpho.evolution.fitness import (
    RECORDED_MEASURE,
    Measure,
    Score,
    as_numbers_returned,
    checked_score,
)
from morpho.evolution.genetics import Genetics, Genome
from morpho.parallel.batches import batched
from morpho.support.errors import MorphoError

VALIDATION_STARTS = 2**31  # episodes numbered from here on are scored with no shaping and no short cuts


class Trial(NamedTuple):
    """A request to evaluate one genome."""

    genome: Any
    starts: range = range(1)  # the numbers of its episodes, each of which has its own start
    fitness_to_beat: float | None = None  # the evaluation may stop once it has plainly lost to this


class Problem(Genetics[Genome], Measure):
    """What a search improves: robots, controllers, or genomes of your own.

    Define `create`, `mutate` and `fitness`. For a fitness that depends on a numbered start, or that trains
    the genome, define `evaluate` in place of `fitness`; to score many at once, define `evaluate_batch`.
    Each must give the same result every time, whatever shares the batch.

    Attributes:
        steps_per_episode: The most that one episode charges to the budget.
        goal: A fitness that counts as solving the problem, if there is one.
        batch_size: How many genomes it likes to be given at once.
        trains: Whether `evaluate` returns a trained genome in its `Score`, to take the child's place.

    Example:
        class Sphere(morpho.Problem):
            lower_is_better = True

            def create(self, rng):
                return rng.normal(size=5)

            def mutate(self, genome, rng, progress):
                return genome + rng.normal(0, 0.1, 5)

            def fitness(self, genome):
                return (genome**2).sum()

        run = morpho.evolve(problem=Sphere())
    """

    role = "problem"
    home = "*/problem.py"
    fallbacks = MappingProxyType({**Genetics.fallbacks, "stored_sizes": lambda self, plain: {}})
    recorded = MappingProxyType(
        RECORDED_MEASURE | {"steps_per_episode": PositiveInt, "goal": float | None, "trains": bool}
    )
    steps_per_episode = 1
    goal: float | None = None
    batch_size = 1
    trains = False
    cell_axes: Sequence[CellAxis] = ()  # the dimensions of `cell`

    @property
    def task(self) -> Measure:
        """What its fitness means."""
        return self

    def fitness(self, genome: Genome) -> Any:
        """Return a genome's fitness, or a tuple of objectives."""
        raise MorphoError(f"the problem {self.name} cannot score a genome; give it a `fitness` method")

    def evaluate(
        self, genome: Genome, starts: range = range(1), fitness_to_beat: float | None = None
    ) -> Score:
        """Return a genome's mean score over the episodes with these numbered starts."""
        episodes = [as_numbers_returned(self.fitness(self.copy_of(genome))) for _ in starts]
        return Score.mean_of(episodes, len(starts))

    def evaluate_batch(self, trials: Sequence[Trial]) -> list[Score]:
        """Return the score of each trial, in order."""
        return [self.evaluate(self.copy_of(genome), starts, to_beat) for genome, starts, to_beat in trials]

    def scores(self, trials: Sequence[Trial]) -> list[Score]:
        """Return the checked results of `evaluate_batch`, with any descriptors of the user's added."""
        results = self.evaluate_batch(trials) if trials else []
        if not isinstance(results, Sized) or len(results) != len(trials):
            raise MorphoError(f"the problem {self.name} must return a score for each trial in a batch")
        descriptors, scores = self.settings.part("descriptors"), []
        for trial, result in zip(trials, results, strict=True):
            score = checked_score(result, len(trial.starts) * self.steps_per_episode)
            if (
                descriptors
                and score.fitness is not None
                and not score.descriptors
                and not descriptors.is_absent
            ):
                genome = self.copy_of(trial.genome if score.genome is None else score.genome)
                score = checked_score(replace(score, descriptors=descriptors.numbers(genome)), score.steps)
            scores.append(score)
        return scores

    def cell(self, genome: Genome) -> tuple[int, ...]:
        """Return a genome's cell in an archive, for a run that has no descriptors of its own."""
        raise NotImplementedError

    def lacks(self, method: str) -> str | None:
        if method == "cell" and type(self).cell is Problem.cell:
            return f"none were given, and the problem {self.name} has none"
        return super().lacks(method)

    def phenotype(self, genome: Genome) -> Any:
        """Return what a genome develops into."""
        return self.copy_of(genome)

    def can_develop(self, genome: Genome) -> bool:
        """Return whether a genome has a phenotype. One from a sampled vector may not."""
        return True

    def stored_phenotype(self, genome: Genome) -> Any:
        """Return plain data for a run to keep beside a genome, so that it can be shown without any code."""
        return None

    def stored_sizes(self, plain: Any) -> dict[str, int]:
        """Return counts of the parts of a stored phenotype, or else genome, for the history table."""
        return {}

    def measurements(self, genome: Genome) -> dict[str, float]:
        """Return the columns that `Run.history(descriptors=True)` adds for a genome."""
        return {}

    def rehearse(self) -> tuple[Genome, Score | None]:
        """Try the operators once, so that a fault shows before a run is made.

        Return a typical genome, and its score if scoring involves the user's code.
        """
        rng = default_rng(0)
        genome = self.as_stored(self.create(rng)) if self.founder is None else self.founder
        self.rehearse_mutation(genome, rng)
        return genome, self.scores([Trial(genome)])[0]


@batched
def evaluate_trials(problem: Problem[Any], trials: Sequence[Trial]) -> list[Score]:
    """Evaluate trials in a worker."""
    return problem.scores(trials)
