import math

from morpho.evolution.plan import Plan
from tests.evolution.toy import Toy, searched
from tests.helpers import robot_settings


def test_a_child_replaces_its_parent_only_if_strictly_better(tmp_path):
    store = searched(tmp_path / "run", Toy(pause=0), population=12, generations=30)
    children, parents, ties = store.children(), {}, 0
    assert [(child.generation, child.lineage) for child in children] == [
        divmod(n, 12) for n in range(12 * 31)
    ]

    def cost(child):
        return math.inf if child.fitness is None else child.fitness

    for child in children:
        parent = parents.get(child.lineage)
        if parent is None or cost(child) < cost(parent):
            parents[child.lineage] = child
        assert (child.genome is not None) == (parents[child.lineage] is child)
        assert child.parent == (parent and parent.serial)
        if child.fate == "aborted":
            assert (child.steps, child.fitness) == (0, parent.fitness)
        ties += child.fate == "lost" and child.fitness == parent.fitness
        if child.lineage == 11:
            assert store.parents_at(child.generation) == list(parents.values())

    totals = store.totals()
    assert ties > 0
    assert totals.diverged == sum(child.fate == "diverged" for child in children) > 0
    assert totals.evaluations == sum(child.mutation != "blocked" for child in children) < len(children)


def test_progress_scales_with_the_planned_length():
    assert Plan(robot_settings(), 2000).progress(4000, 0) == 0.8
    assert Plan(robot_settings(generations=50), 2000).progress(400, 0) == 0.8
    assert Plan(robot_settings(budget=10_000_000), 2000).progress(7, 8_000_000) == 0.8


def test_extending_a_run_leaves_its_past_schedule_alone():
    plan = Plan(robot_settings(generations=100, earlier_lengths=[20]), 2000)
    assert [plan.progress(10 * generation, 0) for generation in (10, 20, 21, 100)] == [0.5, 1, 0.21, 1]
