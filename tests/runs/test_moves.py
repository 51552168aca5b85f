"""Every algorithm carries on where its genomes score differently."""

from dataclasses import dataclass
from itertools import count

import pytest

from morpho.evolution.fitness import Score
from morpho.runs.moves import prepare_to_resume, restore_algorithm
from morpho.runs.remaking import Remaker
from morpho.runs.store import Store
from morpho.support.errors import MorphoError
from tests.evolution.toy import Toy, new_store, saved_checkpoints, set_up
from tests.helpers import ALGORITHMS
from tests.in_process import Inline

pytestmark = pytest.mark.usefixtures("in_process")
EACH_ALGORITHM = pytest.mark.parametrize("algorithm", ALGORITHMS)


@dataclass
class Shifted(Toy):
    """Scores are worse by `shift`, so that no child could beat a parent that kept its old one."""

    pause: float = 0
    shift: float = 0

    def evaluate(self, genome, starts, fitness_to_beat):
        return Score(genome / 2 + self.shift, 10 * len(starts))


def plan_for(algorithm, **settings):
    return {"algorithm": algorithm, "generations": 24} | settings


def carry_on(store, problem, plan, until=None, **versions):
    """Returns the number of evaluations that settling in took."""
    problem = set_up(problem, **plan)
    prepare_to_resume(problem, store, pool := Inline(problem), versions)
    jobs = pool.jobs
    for totals in saved_checkpoints(problem, store, pool):
        if until is not None and totals.children >= until:
            break
    return jobs


@EACH_ALGORITHM
def test_a_run_that_moves_twice_compares_only_like_with_like(algorithm, tmp_path):
    store, plan = new_store(tmp_path / "run"), plan_for(algorithm)
    carry_on(store, Shifted(), plan, until=10)
    for shift, until in [(10_000, 40), (20_000, None)]:
        problem, rows = Shifted(shift=shift), store.children()
        carry_on(store, problem, plan, until=0)  # and it is killed just after the move
        restored, living = restore_algorithm(set_up(problem, **plan), store)
        assert [each.fitness for each in living] == [int(each.genome) / 2 + shift for each in living]
        assert store.totals().best_fitness == restored.best().fitness > shift - 2000

        carry_on(store, problem, plan, until)
        assert store.children()[: len(rows)] == rows
        is_unbeatable = any(each.genome == "-2000" for each in living)  # the end of a vector's range
        assert is_unbeatable or any(child.genome for child in store.children()[len(rows) :])
        best = store.child(store.totals().best_serial)
        assert store.totals().best_fitness == int(best.genome) / 2 + shift
    assert [move.serial for move in store.moves()] == [14, 42]


@EACH_ALGORITHM
def test_being_killed_just_after_a_move_changes_nothing(algorithm, tmp_path):
    stores, plan = (
        [new_store(tmp_path / name) for name in ("once", "killed")],
        plan_for(algorithm, generations=8),
    )
    for store, stops in zip(stores, [[None], [0, 20, None]], strict=True):
        carry_on(store, Shifted(), plan, until=10)
        for until in stops:
            carry_on(store, Shifted(shift=1e-12), plan, until)
    assert stores[0].children() == stores[1].children()
    assert stores[0].moves() == stores[1].moves() != []


@EACH_ALGORITHM
def test_new_versions_that_score_alike_are_recorded_and_change_nothing(algorithm, tmp_path):
    plan = plan_for(algorithm, generations=8)
    whole, moved = (Store.create(tmp_path / name, {}, {"numpy": "1"}) for name in "ab")
    carry_on(whole, Shifted(), plan, numpy="1")
    carry_on(moved, Shifted(), plan, until=10, numpy="1")
    carry_on(moved, Shifted(), plan, numpy="2")
    assert moved.children() == whole.children()
    assert (whole.moves(), moved.latest_versions(), moved.get("versions")) == (
        [],
        {"numpy": "2"},
        {"numpy": "1"},
    )


@pytest.mark.parametrize("algorithm", ["cma-es", "cma-restarts"])
def test_an_optimiser_that_is_rebuilt_otherwise_starts_again_from_the_best(algorithm, tmp_path):
    store, plan = new_store(tmp_path / "run"), plan_for(algorithm)
    carry_on(store, Shifted(), plan, until=40)
    best = int(store.child(store.totals().best_serial).genome)
    # Other samples for the same costs, as other eigenvectors would give.
    carry_on(store, Shifted(), plan_for(algorithm, cma_spread=1e-6), until=43)
    assert [move.serial for move in store.moves()] == [42]
    assert store.child(42).fitness == best / 2


def test_an_unmoved_run_scores_only_a_few_again_but_not_only_its_best(tmp_path):
    store, plan = new_store(tmp_path / "run"), plan_for("hill-climber", population=20)
    carry_on(store, Shifted(), plan, until=20)
    assert (carry_on(store, Shifted(), plan, until=0), store.moves()) == (4, [])

    class AllButTheBest(Shifted):
        def evaluate(self, genome, starts, fitness_to_beat):
            return Score(genome / 2 + (genome / 2 != best), 10)

    best = store.totals().best_fitness
    carry_on(store, AllButTheBest(), plan, until=0)
    assert len(store.moves()[0].fitnesses) == 20


def test_a_survivor_s_old_record_does_not_make_it_champion(tmp_path):
    store, plan = new_store(tmp_path / "run"), plan_for("genetic", population=8)
    carry_on(store, Shifted(), plan, until=50)
    carry_on(store, Shifted(shift=10_000), plan, until=0)
    _, _, *groups = store.get("algorithm")
    fitnesses = store.moves()[0].fitnesses
    records = [record for members in groups for record in members]
    assert records == [[serial, fitnesses[serial], 1] for serial, _, _ in records] != []


def test_random_scores_are_not_taken_for_a_move(tmp_path):
    class Fickle(Shifted):
        calls = count()

        def evaluate(self, genome, starts, fitness_to_beat):
            return Score(next(self.calls), 10)

    store, plan = new_store(tmp_path / "run"), plan_for("hill-climber")
    carry_on(store, Shifted(), plan, until=10)
    with pytest.raises(MorphoError, match="differently each time"):
        carry_on(store, Fickle(), plan)
    assert store.moves() == []


@EACH_ALGORITHM
def test_children_from_either_side_of_a_move_can_be_made_again(algorithm, tmp_path):
    store, plan = new_store(tmp_path / "run"), plan_for(algorithm)
    carry_on(store, Shifted(), plan, until=30)
    carry_on(store, Shifted(shift=10_000), plan)
    [move] = store.moves()
    remade = list(Remaker(set_up(Shifted(), **plan), store).every_child())
    assert remade[-1][0].serial > move.serial
    assert all(row.fitness == genome / 2 + 10_000 * (row.serial >= move.serial) for row, genome in remade)
