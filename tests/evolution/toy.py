"""A problem without physics, with every awkward outcome: ties, aborts, divergence and uneven run times."""

import time
from dataclasses import dataclass

from morpho.evolution.loop import search
from morpho.evolution.plan import Plan
from morpho.evolution.pool import Pool
from morpho.evolution.problem import Score
from morpho.evolution.settings import SearchSettings
from morpho.evolution.store import Store


@dataclass(frozen=True)
class Toy:
    lower_is_better: bool = True
    pause: float = 0.001
    steps_per_evaluation: int = 10

    def create(self, rng):
        return int(rng.integers(1000))

    def vary(self, genome, rng, progress):
        if rng.random() < 0.1:
            return None, "blocked"
        return genome + int(rng.integers(-5, 6)), f"step at {progress}"

    def evaluate(self, genome):
        time.sleep(self.pause * (genome % 3))
        return Score(None, 4) if genome % 7 == 0 else Score(float(genome // 2), 10)

    def to_plain(self, genome):
        return genome

    def from_plain(self, plain):
        return plain


def new_store(path):
    return Store.create(path, {}, {})


def checkpoints(store, problem, workers=1, **settings):
    plan = Plan(SearchSettings(**{"seed": 1, "population": 4} | settings), problem.steps_per_evaluation)
    with Pool(problem, workers, timeout=30) as pool:
        yield from search(problem, plan, store, pool)


def searched(path, problem, workers=1, **settings):
    store = new_store(path)
    list(checkpoints(store, problem, workers, **settings))
    return store
