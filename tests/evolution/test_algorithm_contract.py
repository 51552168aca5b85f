"""What holds for every algorithm."""

import json
from contextlib import closing
from itertools import count

import pytest

from morpho.evolution.plan import Plan
from morpho.runs.remaking import Remaker
from tests.evolution.toy import Toy, checkpoints, new_store, searched, set_up, started, tried
from tests.helpers import ALGORITHMS

pytestmark = pytest.mark.parametrize("algorithm", ALGORITHMS)


def test_evaluating_ahead_gives_what_one_at_a_time_would(algorithm, tmp_path):
    store = searched(tmp_path / "run", Toy(stops=True), workers=7, algorithm=algorithm, generations=60)
    problem = set_up(Toy(pause=0, stops=True), generations=60, algorithm=algorithm)
    patient, plan = started(problem), Plan.of(problem)
    steps = 0
    for child in store.children():
        candidate = patient.ask(child.serial, plan.progress(child.serial, steps))
        steps += child.steps
        outcome = tried(problem, candidate)
        kept = patient.tell(candidate, outcome)
        assert (outcome.mutation, outcome.score.fitness) == (child.mutation, child.fitness)
        assert kept == (child.genome is not None)
    assert store.totals().steps == steps


@pytest.mark.usefixtures("frequent_checkpoints")
def test_a_resumed_search_equals_an_unbroken_one(algorithm, tmp_path):
    whole = searched(tmp_path / "whole", Toy(pause=0), algorithm=algorithm, generations=40)
    broken = new_store(tmp_path / "broken")
    with closing(checkpoints(broken, Toy(), algorithm=algorithm, generations=40)) as first_try:
        next(totals for totals in first_try if totals.children > 45)
    assert broken.totals().children < whole.totals().children
    list(checkpoints(broken, Toy(), workers=3, algorithm=algorithm, generations=40))
    assert broken.children() == whole.children()


def test_the_state_holds_everything_after_any_candidate(algorithm):
    problem = set_up(Toy(pause=0), budget=5000, episodes=2, algorithm=algorithm)
    plan = Plan.of(problem)
    steady, kept, steps = started(problem), {}, 0
    for serial in count():
        if not plan.allows(serial, steps):
            break
        restored, progress = started(problem), plan.progress(serial, steps)
        if serial:
            restored.restore(json.loads(json.dumps(steady.state())), kept.__getitem__)
        candidate = steady.ask(serial, progress)
        assert restored.ask(serial, progress) == candidate
        outcome = tried(problem, candidate)
        steps += outcome.score.steps
        if steady.tell(candidate, outcome):
            kept[serial] = candidate.born(outcome)
        restored.tell(candidate, outcome)
        assert (restored.state(), restored.best()) == (steady.state(), steady.best())


def test_a_search_can_start_from_a_founder(algorithm, tmp_path):
    store = searched(tmp_path / "run", Toy(pause=0), founder=-5000, algorithm=algorithm, generations=20)
    first = store.child(0)
    assert (first.mutation, first.parent, first.fitness) == ("founder", None, -2500)
    assert store.totals().best_fitness <= -2500


def test_a_budget_is_spent_but_never_passed(algorithm, tmp_path):
    alone, together = (
        searched(tmp_path / str(n), Toy(), n, algorithm=algorithm, budget=1003) for n in (1, 4)
    )
    assert alone.children() == together.children()
    assert (
        1003 - 10 * started(set_up(Toy(), algorithm=algorithm)).most_episodes < alone.totals().steps <= 1003
    )


@pytest.mark.parametrize(("lower_is_better", "best_of"), [(True, min), (False, max)])
def test_the_search_improves_in_the_right_direction(algorithm, lower_is_better, best_of, tmp_path):
    store = searched(tmp_path / "run", Toy(lower_is_better, pause=0), algorithm=algorithm, generations=60)
    scored = [child for child in store.children() if child.fitness is not None]
    best = store.totals().best_fitness
    assert best == best_of(child.fitness for child in scored)
    assert best != best_of(child.fitness for child in scored if child.generation == 0)


def test_every_child_can_be_made_again_as_it_was_scored(algorithm, tmp_path):
    settings = {"algorithm": algorithm, "generations": 30}
    store = searched(tmp_path / "run", Toy(pause=0), **settings)
    remade = list(Remaker(set_up(Toy(), **settings), store).every_child())
    assert [row for row, _ in remade] == [row for row in store.children() if row.fate != "aborted"]
    assert [row.fitness for row, _ in remade] == [genome // 2 if genome % 7 else None for _, genome in remade]
