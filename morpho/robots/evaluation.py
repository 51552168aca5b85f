"""Scoring single robots and controllers."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from morpho.control.controller import Controller
from morpho.evolution.retest import Retest
from morpho.robots.encodings.tree.genome import AnyGenome
from morpho.robots.encodings.weights import is_blank
from morpho.robots.problem import Locomotion
from morpho.robots.starts import retest_nudges, scores, summarise
from morpho.robots.tasks.all import FitnessFunction
from morpho.runs.loading import RobotSource, load, load_robot
from morpho.settings.layering import with_custom_task
from morpho.support.errors import note


class Evaluation:
    """One episode's score. The retest is many more episodes, so it is run only when it is first read."""

    def __init__(self, problem: Locomotion, genome: AnyGenome) -> None:
        self._problem = problem
        self._genome = genome
        self._result = problem.run(genome)
        self.task = problem.task
        self.fitness = self._result.fitness  # None if the episode diverged
        self.metres = self._result.metres  # gained toward the target

    def __repr__(self) -> str:
        return f"Evaluation(fitness={self.fitness}, metres={self.metres})"

    @property
    def retest(self) -> float:
        """Mean fitness over the nudged starts."""
        return self.retests.fitness

    @property
    def retest_metres(self) -> float:
        return self.retests.metres

    def summary(self) -> dict[str, Any]:
        """All the figures, as `--json` prints them."""
        return scores(self._result, self.retests, self._problem.settings)

    @cached_property
    def retests(self) -> Retest:
        nudges = retest_nudges(self._problem.settings)
        return summarise([self._problem.run(self._genome, nudge) for nudge in nudges], self._problem.task)


class ControlEvaluation:
    """A controller's fitness on the starts that it was scored on, and its retest."""

    def __init__(self, controller: Controller) -> None:
        self.task = controller.problem.task
        self.fitness = controller.problem.evaluate(controller.genome, controller.starts).fitness
        self._controller = replace(controller, fitness=self.fitness)

    @cached_property
    def _scores(self) -> dict[str, Any]:
        return self._controller.retested_here().scores()

    @property
    def retest(self) -> float:
        """The mean unshaped reward over unseen episodes."""
        return float(self._scores["retest"])

    def summary(self) -> dict[str, Any]:
        return dict(self._scores)


def evaluate(
    robot: RobotSource, *, fitness: FitnessFunction | None = None, **settings: Any
) -> Evaluation | ControlEvaluation:
    """Score a robot or a controller under its own settings, changed by any given here."""
    robot = robot if fitness is None else load_robot(robot)
    champion = load(robot, **{**settings, **with_custom_task([settings], fitness)[-1]})
    if isinstance(champion, Controller):
        return ControlEvaluation(champion)
    champion = load_robot(champion)
    if is_blank(champion.genome):
        note("this robot has no working brain, so it will not move; `morpho search --from` evolves one")
    return Evaluation(Locomotion(champion.settings, fitness), champion.genome)
