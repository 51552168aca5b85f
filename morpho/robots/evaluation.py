"""The score of one robot's episode, with its trajectory and retest on demand."""

from functools import cached_property
from typing import Any

from morpho.anatomy.robot import Robot
from morpho.evolution.retest import Retest
from morpho.physics.trajectory import Trajectory
from morpho.robots.scoring import Result, Scorer, summary_of


class Evaluation:
    """The result of `morpho.evaluate` for a robot.

    Attributes:
        fitness: The episode's fitness, or None if it diverged. Of several objectives, it is the first.
        objectives: All of them, if there are several.
        metres: The ground that it gained toward the target.
        robot: The developed robot.
    """

    def __init__(self, scorer: Scorer, robot: Robot, result: Result) -> None:
        self._scorer, self._result = scorer, result
        self.robot = robot
        self.task = scorer.task
        self.fitness = result.fitness
        self.objectives = result.score.objectives
        self.metres = result.metres

    def __repr__(self) -> str:
        return f"Evaluation(fitness={self.fitness}, metres={self.metres})"

    @cached_property
    def trajectory(self) -> Trajectory:
        """The episode, with every channel. Recording is slow, so it is run again when this is first read."""
        return self._scorer.record(self.robot)

    @cached_property
    def retests(self) -> Retest:
        """The scores from nudged starts, which are run when this is first read."""
        return self._scorer.retest(self.robot, self.fitness)

    @property
    def retest(self) -> float:
        """The mean fitness over the nudged starts."""
        return self.retests.fitness

    @property
    def retest_metres(self) -> float:
        """The mean ground gained over the nudged starts."""
        return self.retests.metres

    def summary(self) -> dict[str, Any]:
        """Return all the figures, as `--json` prints them."""
        return summary_of(self._result, self.retests, self.robot, self._scorer.settings)
