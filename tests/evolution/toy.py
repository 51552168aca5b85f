"""A problem without physics, with every awkward outcome: ties, aborts, divergence and uneven run times."""

import time
from dataclasses import dataclass

from morpho.evolution.candidate import try_candidates
from morpho.evolution.descriptors import CellAxis
from morpho.evolution.fitness import Score
from morpho.evolution.genetics import Mutant
from morpho.evolution.loop import search
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.evolution.settings import make_settings
from morpho.parallel.pool import Pool
from morpho.runs.moves import restore_algorithm
from morpho.runs.store import Store


@dataclass
class Toy(Problem):
    lower_is_better: bool = True
    pause: float = 0.001
    stops: bool = False
    steps_per_episode: int = 10

    is_immutable = varies_body = True
    cell_axes = (CellAxis("remainder", "Remainder"),)

    def create(self, rng):
        return int(rng.integers(1000))

    def mutate(self, genome, rng, progress):
        if rng.random() < 0.1:
            return Mutant(None, "blocked")
        change = int(rng.integers(-5, 6))
        return Mutant(genome + change, f"{'leap' if abs(change) > 3 else 'step'} at {progress}")

    def changes_body(self, mutation):
        return mutation.startswith("leap")

    def evaluate(self, genome, starts, fitness_to_beat):
        time.sleep(self.pause * (genome % 3))
        if genome % 7 == 0:
            return Score(None, 4)
        if self.stops and fitness_to_beat is not None and genome // 2 > fitness_to_beat + 1:
            return Score(None, 3, stopped=True)
        return Score(float(genome // 2), 10 * len(starts))

    def cell(self, genome):
        return (genome % 5,)

    def vector(self, genome):
        return genome / 1000, 0.0

    def with_vector(self, genome, vector):
        return round(1000 * min(max(vector[0], -2), 2))

    def to_plain(self, genome):
        return genome

    def from_plain(self, plain):
        return plain


def new_store(path):
    return Store.create(path, {}, {})


def set_up(problem, founder=None, **settings):
    """Return the problem as a search with these settings would have it."""
    return (
        make_settings({"seed": 1, "population": 4, "problem": problem} | settings)
        .part("problem")
        .with_founder(founder)
    )


def checkpoints(store, problem, workers=1, founder=None, **settings):
    problem = set_up(problem, founder, **settings)
    with Pool(workers, timeout=30) as pool, pool.share(problem) as share:
        yield from saved_checkpoints(problem, store, share)


def searched(path, problem, workers=1, **settings):
    store = new_store(path)
    list(checkpoints(store, problem, workers, **settings))
    return store


def started(problem):
    """Return the algorithm of a problem that is set up, with nothing told yet."""
    return problem.settings.part("algorithm").started(problem, Plan.of(problem))


def tried(problem, candidate):
    return try_candidates(problem, [candidate])[0]


def saved_checkpoints(problem, store, pool):
    """Carry a stored search on, and yield its totals at first and after each checkpoint."""
    yield (totals := store.totals())
    for checkpoint in search(restore_algorithm(problem, store)[0], totals, pool):
        store.checkpoint(checkpoint)
        yield totals
