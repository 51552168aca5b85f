import math

import numpy as np
import pytest

from morpho.physics.trajectory import Trajectory
from morpho.robots.problem import Locomotion
from morpho.robots.settings import RobotSettings
from morpho.robots.starts import Result, retest_nudges, summarise


def journey(end, diverged=False):
    return Trajectory(np.array([0, 2000]), {"centre": np.array([(0, 0, 1), end])}, diverged)


def test_fitness_is_the_level_distance_to_the_target():
    result = Locomotion(RobotSettings()).judge(journey((-70, -60, 9)), None)
    assert (result.fitness, result.metres) == pytest.approx((50, 100 * math.sqrt(2) - 50))


def test_a_diverged_episode_has_no_fitness_however_far_it_got():
    assert Locomotion(RobotSettings()).judge(journey((-100, -100, 1), diverged=True), None).fitness is None


def test_retest_starts_are_fixed_distinct_and_small():
    nudges = retest_nudges(RobotSettings())
    assert nudges == retest_nudges(RobotSettings())
    assert len(set(nudges)) == 20
    assert all(0.001 <= nudge.lift <= 0.02 and 0 < nudge.tilt <= math.radians(0.5) for nudge in nudges)


@pytest.mark.parametrize(("gains", "mean"), [((2, 4), 2), ((-3, 9), 1)])
def test_divergence_never_improves_a_retest(gains, mean):
    results = [*(Result(50 - gain, gain, 9) for gain in gains), Result(None, 0, 9)]
    retest = summarise(results, Locomotion(RobotSettings(target=(30, 40))).task)
    assert (retest.fitness, retest.metres, retest.diverged) == pytest.approx((50 - mean, mean, 1))
