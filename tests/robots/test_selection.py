"""Several episodes, and early stopping."""

import math
from statistics import fmean

import pytest

from morpho.evolution.fitness import Score
from morpho.robots.starts import retest_nudges, selection_nudge
from tests.helpers import built, grown, link, robot_settings, robots

START = 100 * math.sqrt(2)
SLABS = built(link((3, 3, 1), sensor=True), link((3, 3, 1), 0))


def problem(**settings):
    return robots(engine="soft", **settings)


def test_a_fitness_is_the_mean_over_its_starts():
    plain = problem(steps=500)
    each = [
        plain.scorer.result(plain.phenotype(grown(5)), selection_nudge(start, plain.settings)).fitness
        for start in range(3)
    ]
    assert len(set(each)) == 3
    assert each[0] == plain.scorer.result(plain.phenotype(grown(5))).fitness
    assert plain.evaluate(grown(5), range(3)) == Score(fmean(each), 1500)


def test_selection_never_uses_a_retest_start():
    settings = robot_settings(retests=500)
    assert not {selection_nudge(start, settings) for start in range(500)} & set(retest_nudges(settings))


@pytest.mark.parametrize("change", [{"min_lift": 0.01}, {"max_lift": 1}, {"max_tilt": 20}])
def test_a_numbered_start_follows_the_settings(change):
    assert selection_nudge(1, robot_settings()) != selection_nudge(1, robot_settings(**change))


def test_editing_a_rotation_leaves_the_start_as_it_was():
    nudge = selection_nudge(1, robot_settings())
    before = nudge.rotation().tolist()
    nudge.rotation().fill(0)
    assert nudge.rotation().tolist() == before


@pytest.mark.parametrize(("catch_up", "last_step"), [(2, 1050), (1.5, 700)])
def test_a_robot_that_stands_still_is_stopped_once_it_could_not_catch_up(catch_up, last_step):
    stopping = problem(early_stopping=True, catch_up=catch_up, motor_range=0, target=(-100, -100))
    score = stopping.evaluate(SLABS, range(3), fitness_to_beat=START - 20)
    assert (score.fitness, score.stopped) == (None, True)
    assert last_step - 50 <= score.steps <= last_step


def test_nothing_is_stopped_unless_asked_for_or_without_a_rival():
    assert problem(motor_range=0).evaluate(SLABS, range(1), START - 20).steps == 2000
    assert problem(motor_range=0, early_stopping=True).evaluate(SLABS, range(1), None).steps == 2000


def test_a_winner_gets_its_whole_score_and_a_near_miss_only_one_episode():
    stopping = problem(early_stopping=True, motor_range=0)
    assert stopping.evaluate(SLABS, range(3), START + 0.1) == stopping.evaluate(SLABS, range(3))
    assert stopping.evaluate(SLABS, range(3), START - 0.02) == Score(None, 2000, stopped=True)
