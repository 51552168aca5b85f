"""What is particular to each algorithm."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

from morpho.evolution.fitness import Score
from morpho.evolution.plan import Plan
from tests.evolution.toy import Toy, set_up, started, tried

QUICK = Toy(pause=0)


def history(problem=QUICK, **settings):
    """The algorithm, and (candidate, outcome, kept) after each tell."""
    problem = set_up(problem, **{"population": 10} | settings)
    algorithm, plan, serial, steps = started(problem), Plan.of(problem), 0, 0
    while plan.allows(serial, steps):
        candidate = algorithm.ask(serial, plan.progress(serial, steps))
        outcome = tried(problem, candidate)
        serial, steps = serial + 1, steps + outcome.score.steps
        yield algorithm, candidate, outcome, algorithm.tell(candidate, outcome)


def test_random_search_inherits_nothing():
    assert {outcome.mutation for _, _, outcome, _ in history(algorithm="random", generations=20)} == {
        "random"
    }


def test_halving_moves_its_budget_to_ever_fewer_lineages_on_fresh_starts():
    rounds = {}
    for _, candidate, _, _ in history(algorithm="halving", budget=50_000, episodes=3):
        if candidate.rival and candidate.parent:
            rounds.setdefault(candidate.starts[0], set()).add(candidate.lineage)
    assert [len(lineages) for lineages in rounds.values()] == [16, 16, 8, 8, 4, 4, 2, 2]


@dataclass
class Lucky(Toy):
    """Odd genomes look wonderful on start 0, and are poor on all others."""

    def evaluate(self, genome, starts, fitness_to_beat):
        scores = [genome + (genome % 2) * (5000 if start else -5000) for start in starts]
        return Score(float(np.mean(scores)), 10 * len(starts))


def test_halving_sees_through_luck():
    def champion(name):
        *_, (algorithm, *_) = history(
            Lucky(), algorithm=name, budget=20_000, episodes=1 + 2 * (name == "halving")
        )
        return algorithm.best().genome

    assert (champion("hill-climber") % 2, champion("halving") % 2) == (1, 0)


@pytest.mark.parametrize("resets", [False, True])
def test_afpo_drops_only_the_dominated_and_can_protect_new_bodies(resets):
    fitnesses, before, worse_children_kept = {}, set(), 0
    for algorithm, candidate, outcome, kept in history(
        algorithm="afpo", population=20, generations=40, reset_age_on_body_change=resets
    ):
        fitnesses[candidate.serial] = np.inf if outcome.score.fitness is None else outcome.score.fitness
        members = set(algorithm.state())
        assert len(members) == min(candidate.serial + 1, 20)
        for gone, began in before - members:
            assert any(fitnesses[other] <= fitnesses[gone] and later >= began for other, later in members)
        if kept and candidate.parent:
            worse_children_kept += fitnesses[candidate.serial] >= fitnesses[candidate.parent.serial]
        before = members
    assert (worse_children_kept > 0) == resets


def test_map_elites_holds_the_best_seen_of_each_kind():
    best = {}
    for algorithm, candidate, outcome, _ in history(algorithm="map-elites", generations=40):  # noqa: B007
        if outcome.genome is not None and outcome.score.fitness is not None:
            cell, entry = outcome.genome % 5, (outcome.score.fitness, candidate.serial)
            best[cell] = min(best.get(cell, entry), entry)
    assert Counter(algorithm.state()) == Counter(serial for _, serial in best.values())
    assert len(best) == 5


@dataclass
class Bowl(Toy):
    def create(self, rng):
        return tuple(rng.uniform(-1, 1, 6))

    def evaluate(self, genome, starts, fitness_to_beat):
        return Score(float(np.sum((np.array(genome) - 0.3) ** 2 * 10.0 ** np.arange(6))), 10)

    def vector(self, genome):
        return genome

    def with_vector(self, genome, vector):
        return vector


def test_cma_es_finds_the_bottom_of_a_narrow_bowl_and_outlasts_convergence():
    *_, (algorithm, *_) = history(Bowl(), algorithm="cma-es", generations=600)
    assert algorithm.best().genome == pytest.approx([0.3] * 6, abs=1e-5)


def test_halvings_explorers_take_a_worse_body_once_a_round():
    setbacks = Counter(
        (candidate.starts[0], candidate.lineage)
        for _, candidate, outcome, kept in history(algorithm="halving", budget=50_000, episodes=3)
        if kept
        and candidate.rival
        and candidate.parent
        and outcome.genome // 2 >= candidate.parent.genome // 2
        if candidate.parent.fitness is not None and outcome.score.fitness is not None
    )
    assert set(setbacks.values()) == {1}


@dataclass
class Fickle(Toy):
    """Scores are noise, and a third of them diverge."""

    def evaluate(self, genome, starts, fitness_to_beat):
        noise = np.random.default_rng((abs(genome), starts[0])).random()
        return Score(None if noise < 1 / 3 else noise, 10 * len(starts))


def test_halvings_final_adds_up_its_scores_and_outlasts_divergence():
    records = {}
    for algorithm, candidate, outcome, _ in history(Fickle(), algorithm="halving", budget=50_000, episodes=3):
        if candidate.recipe == "repeat" and candidate.parent and algorithm.state()["final_costs"]:
            line = [*records.get(candidate.parent.serial, []), outcome.score.fitness]
            records[candidate.serial] = records[candidate.parent.serial] = line
    state = algorithm.state()
    scores = records[algorithm.best().serial][: state["round"] - 9]
    assert len(scores) > 3
    assert state["final_costs"][0] == (scores.count(None), pytest.approx(sum(filter(None, scores))))
    assert state["final_costs"] == sorted(state["final_costs"])
    assert algorithm.best().fitness is not None
