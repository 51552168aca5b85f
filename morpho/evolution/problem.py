"""What a search needs to know of the thing that it improves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.random import default_rng

from morpho.evolution.descriptors import CellAxis
from morpho.evolution.fitness import RECORDED_MEASURE, Measure, Numbers, Score, as_numbers_returned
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
    recorded = (*RECORDED_MEASURE, "steps_per_episode", "goal", "trains")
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
        return Score.mean_of(episodes, len(starts), self.descriptors_of(genome))

    def descriptors_of(self, genome: Genome) -> Numbers:
        """Return the user's descriptors of a genome, if the run has any."""
        descriptors = self.settings.part("descriptors")
        return descriptors.numbers(self.copy_of(genome)) if descriptors else ()

    def evaluate_batch(self, trials: Sequence[Trial]) -> list[Score]:
        """Return the score of each trial, in order."""
        return [self.evaluate(self.copy_of(genome), starts, to_beat) for genome, starts, to_beat in trials]

    def cell(self, genome: Genome) -> tuple[int, ...]:
        """Return a genome's cell in an archive, for a run that has no descriptors of its own."""
        raise NotImplementedError

    def lacks(self, method: str) -> str | None:
        if method == "cell" and type(self).cell is Problem.cell:
            return f"the problem {self.name} has none, and none were given"
        return super().lacks(method)

    def phenotype(self, genome: Genome) -> Any:
        """Return what a genome develops into."""
        return self.copy_of(genome)

    def measurements(self, genome: Genome) -> dict[str, float]:
        """Return the columns that `Run.history(descriptors=True)` adds for a genome."""
        return {}

    def rehearse(self) -> tuple[Genome, Score | None]:
        """Try the operators once, so that a fault shows before a run is made.

        Return a typical genome, and its score if scoring involves the user's code.
        """
        rng = default_rng(0)
        genome = self.as_stored(self.create(rng)) if self.founder is None else self.founder
        self.vary(genome, rng, 0.0)
        return genome, self.evaluate_batch([Trial(genome)])[0]


@batched
def evaluate_trials(problem: Problem[Any], trials: Sequence[Trial]) -> list[Score]:
    """Evaluate trials in a worker."""
    return problem.evaluate_batch(trials)
