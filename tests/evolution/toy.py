"""A problem without physics, with every awkward outcome: ties, aborts, divergence and uneven run times."""

import time
from dataclasses import dataclass

from morpho.evolution.fitness import Score
from morpho.evolution.loop import search
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.evolution.settings import SearchSettings
from morpho.parallel.pool import Pool
from morpho.runs.store import Store


@dataclass(frozen=True)
class Toy(Problem):
    lower_is_better: bool = True
    pause: float = 0.001
    stops: bool = False
    steps_per_episode: int = 10

    def create(self, rng):
        return int(rng.integers(1000))

    def vary(self, genome, rng, progress):
        if rng.random() < 0.1:
            return None, "blocked"
        change = int(rng.integers(-5, 6))
        return genome + change, f"{'leap' if abs(change) > 3 else 'step'} at {progress}"

    def changes_body(self, mutation):
        return mutation.startswith("leap")

    def evaluate(self, genome, starts, fitness_to_beat):
        time.sleep(self.pause * (genome % 3))
        if genome % 7 == 0:
            return Score(None, 4)
        if self.stops and fitness_to_beat is not None and genome // 2 > fitness_to_beat + 1:
            return Score(None, 3, stopped=True)
        return Score(float(genome // 2), 10 * len(starts))

    def descriptors(self, genome):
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


def checkpoints(store, problem, workers=1, founder=None, **settings):
    plan = Plan(SearchSettings(**{"seed": 1, "population": 4} | settings), problem.steps_per_episode, founder)
    with Pool(workers, timeout=30) as pool, pool.share(problem) as share:
        yield from search(problem, plan, store, share)


def searched(path, problem, workers=1, **settings):
    store = new_store(path)
    list(checkpoints(store, problem, workers, **settings))
    return store
