import math

import numpy as np
import pytest

from morpho.evolution.fitness import Score
from morpho.physics.trajectory import Trajectory
from morpho.robots.scoring import Result
from morpho.robots.starts import retest_nudges
from tests.helpers import grown, robot_settings, robots


def journey(end, diverged=False):
    return Trajectory(
        np.array([0, 2000]),
        {"centre": np.array([(0, 0, 1), end])},
        diverged,
        robot=robots().phenotype(grown(0)),
    )


def test_fitness_is_the_level_distance_to_the_target():
    result = robots().scorer.judge(journey((-70, -60, 9)))
    assert (result.fitness, result.metres) == pytest.approx((50, 100 * math.sqrt(2) - 50))


def test_a_diverged_episode_has_no_fitness_however_far_it_got():
    assert robots().scorer.judge(journey((-100, -100, 1), diverged=True)).fitness is None


@pytest.mark.parametrize(("steps", "taken"), [([0], 0), ([0, 4, 7], 7), ([0, 4, 8, 0, 4, 8, 0, 3], 19)])
def test_the_steps_of_every_leg_are_counted(steps, taken):
    assert Trajectory(np.array(steps), {}, diverged=False).steps_taken == taken


def test_retest_starts_are_fixed_distinct_and_small():
    nudges = retest_nudges(robot_settings())
    assert nudges == retest_nudges(robot_settings())
    assert len(set(nudges)) == 20
    assert all(0.001 <= nudge.lift <= 0.02 and 0 < nudge.tilt <= math.radians(0.5) for nudge in nudges)


@pytest.mark.parametrize(("gains", "mean"), [((2, 4), 2), ((-3, 9), 1)])
def test_divergence_never_improves_a_retest(gains, mean):
    results = [*(Result(Score(50 - gain), gain) for gain in gains), Result(Score(None))]
    retest = robots(target=(30, 40)).scorer.retest_of(results)
    assert (retest.fitness, retest.metres, retest.diverged) == pytest.approx((50 - mean, mean, 1))
