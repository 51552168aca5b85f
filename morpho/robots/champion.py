"""A robot with its settings, and its score if a search made it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.evolution.fitness import Score, is_close
from morpho.evolution.problem import Trial
from morpho.evolution.settings import make_settings
from morpho.parallel.batches import batched
from morpho.parallel.dispatch import Dispatcher, Share
from morpho.physics.channels import channels_of, sample_shapes
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import Nudge
from morpho.robots.design import Design, build, design_from_plain, design_to_plain
from morpho.robots.evaluation import Evaluation
from morpho.robots.judging import check_judge, engine_title, judging, share_kept_text
from morpho.robots.problem import Robots
from morpho.robots.scoring import Result, Scorer, summary_of
from morpho.robots.settings import RobotSettings
from morpho.robots.sources import MemoryReader, read_files
from morpho.robots.starts import retest_nudges
from morpho.robots.task import Task
from morpho.robots.trees.weights import is_blank
from morpho.runs.champion_file import ChampionFile, PackedArray
from morpho.runs.evolved import Evolved
from morpho.runs.loading import RobotSource, load
from morpho.settings.catalogue import owners_of
from morpho.settings.layering import Layer
from morpho.support.errors import MorphoError, note

_OPTIONAL_CHANNELS = {"work", "angles", "torques"}  # earlier formats lack them


@dataclass(frozen=True, eq=False, repr=False)
class Champion(Evolved):
    """A robot, as `morpho.load` and a run's `best`, `child` and `front` return it.

    Besides the attributes of every evolved genome (`genome`, `settings`, `fitness`, `objectives`, `origin`,
    `retest`), it has the developed `robot`, and for a run's final champion the recorded `trajectory`.
    """

    settings: RobotSettings
    trajectory: Trajectory | None = None
    stored_design: tuple[Any, Design] | None = None  # with its genome; it runs without its encoding's code

    problem_name = "robots"
    noun = "robot"
    can_replay = True
    is_default_kind = True

    def __repr__(self) -> str:
        return f"<Champion of {self.robot.part_count} {self.robot.part_name}s, {self._score_text}>"

    @property
    def problem(self) -> Robots:
        return cast(Robots, self.settings.part("problem"))

    @cached_property
    def design(self) -> Design:
        """What its genome develops into, before any settings apply."""
        if self.stored_design and self.stored_design[0] is self.genome:  # which `replace` may have changed
            return self.stored_design[1]
        return self.problem.encoding.design(self.genome)

    @cached_property
    def robot(self) -> Robot:
        """The developed robot, with its `links`, `joints` and `neurons`."""
        return build(self.design, self.settings)

    @property
    def scorer(self) -> Scorer:
        """What runs and scores it."""
        return self.problem.scorer

    @classmethod
    def from_files(cls, paths: list[Path]) -> Self:
        return cls(*read_files(paths))

    @classmethod
    def reader(cls, settings: Layer) -> Callable[[Any], Self]:
        read = MemoryReader(settings).read
        return lambda value: cls(*read(value))

    def unscored_with(self, settings: Any) -> Self:
        return type(self)(self.genome, settings, stored_design=self.stored_design)

    def inherited_settings(self) -> dict[str, Any]:
        """Return the settings that it takes along. Plain defaults are left out, so that presets can apply."""
        settings = self.settings
        owners = owners_of(settings)
        changed = (
            settings.model_dump(exclude_defaults=True).keys()
            | settings.unused.keys()
            | settings.presets.keys()
        )
        return settings.as_layer(
            [name for name in changed | settings.own_parts().keys() if owners[name].scope != "search"]
        )

    @classmethod
    def search_settings(cls, layers: Sequence[Layer], start: Any) -> Any:
        inherited = start.inherited_settings() if start else {}
        # Its ranges are moved to hold it, so that a mutation is a change and not a leap.
        suited = start.problem.encoding.derived_settings(start.genome) if start else {}
        return make_settings({"problem": cls.problem_name}, inherited | suited, *layers)

    def as_founder(self, settings: Any) -> Any:
        encoding = settings.part("encoding")
        is_same = encoding.name == self.settings.encoding
        return encoding.as_founder(self.genome if is_same else encoding.genome_from(self.design))

    def check_finish(self) -> None:
        if self.settings.has_judge:
            check_judge(self.design, self.settings)

    def finished(self, pool: Share, workers: Dispatcher) -> Self:
        if not self.settings.has_judge:
            return self.with_retest(pool)
        with judging(self.design, self.settings, workers) as await_verdict:
            return replace(self.with_retest(pool), judge_retest=await_verdict())

    def with_retest(self, pool: Share) -> Self:
        """Return this champion with its retest and its recorded trajectory added.

        Whatever starts selection used, its own fitness becomes that of the episode that it replays.
        """
        recording = pool.submit(_recorded, self.robot)
        episodes = [pool.submit_item(_results, (self.robot, nudge)) for nudge in retest_nudges(self.settings)]
        (trajectory, result), results = (
            recording.result(),
            [each.result() for each in episodes],
        )
        score = result.score
        return replace(
            self,
            fitness=score.fitness,
            objectives=score.objectives,
            descriptors=score.descriptors,
            starts=range(1),
            retest=self.scorer.retest_of(results, score.fitness),
            trajectory=trajectory,
        )

    def scores(self) -> dict[str, Any]:
        assert self.trajectory and self.retest
        metres = 0.0 if self.fitness is None else self.problem.task.metres(self.trajectory)
        result = Result(Score(self.fitness, objectives=self.objectives), metres)
        scores = summary_of(result, self.retest, self.robot, self.settings)
        if self.settings.has_judge:
            scores |= {
                "judge_engine": self.settings.judge_engine,
                "judge_retest": self.judge_retest and self.judge_retest.fitness,
                "judge_retest_metres": self.judge_retest and self.judge_retest.metres,
            }
        return scores

    @classmethod
    def score_lines(cls, scores: dict[str, Any], problem: Any) -> list[str]:
        task: Task = problem.task
        settings = problem.settings

        def described(fitness: float, metres: float) -> str:
            if task.lower_is_better and task.has_target:
                return f"{fitness:.2f} {task.unit}".rstrip() + f", {metres:.2f} m gained"
            return (
                f"{fitness:.4g} {task.unit}".rstrip()
                + f", {metres:.2f} m toward the target" * task.has_target
            )

        diverged = f" ({scores['retests_diverged']} diverged)" if scores["retests_diverged"] else ""
        fitness = (
            "none: the episode diverged"
            if scores["fitness"] is None
            else described(scores["fitness"], scores["metres"])
        )
        retest = described(scores["retest"], scores["retest_metres"])
        # Metres say little about a robot that is centimetres long.
        if abs(lengths := scores["retest_body_lengths"]) > abs(scores["retest_metres"]):
            retest += f" ({lengths:.1f} body lengths)"
        lines = [f"Fitness  {fitness}", f"Retest   {retest}, on average over nudged starts{diverged}"]
        if (judged := scores.get("judge_retest")) is not None:
            title, verdict = (
                engine_title(settings.judge_engine),
                described(judged, scores["judge_retest_metres"]),
            )
            kept = share_kept_text(settings, scores["retest"], judged)
            lines.append(f"{title:8} {verdict}, by the same retest{kept}")
        return [*lines, f"Ran with {settings.run_with_text}, in {settings.engine}"]

    def evaluation(self) -> Evaluation:
        if is_blank(self.design) and not isinstance(self.design, VoxelRobot):
            note("this robot has no working brain, so it will not move; `morpho search --from` evolves one")
        scorer, robot = self.scorer, self.robot
        if scorer.task.channels is not None or not scorer.task.needs_every_frame:
            return Evaluation(scorer, robot, scorer.result(robot))
        # For one episode, recording every channel is quicker than finding out which the task reads.
        trajectory = scorer.record(robot)
        evaluation = Evaluation(scorer, robot, scorer.judge(trajectory))
        evaluation.trajectory = trajectory
        return evaluation

    def is_scored_alike_by(self, problem: Any) -> bool | None:
        """A recording tells the user's code from the physics: if the motion repeats, the code has changed."""
        if not self.trajectory:
            return None
        robot = problem.phenotype(self.genome)
        if robot != self.robot or np.array_equal(
            problem.scorer.record(robot)["shape"], self.trajectory["shape"]
        ):
            return False
        return is_close(problem.scorer.judge(self.trajectory).fitness, self.fitness)

    def with_phenotype(self, plain: Any) -> Self:
        return self if not plain else replace(self, stored_design=(self.genome, design_from_plain(plain)))

    def score_again(self) -> Score:
        return self.scorer.scores([Trial(self.robot, self.starts)])[0]

    def _file_extras(self) -> dict[str, Any]:
        extras: dict[str, Any] = {}
        if self.design is not self.genome:
            extras["design"] = design_to_plain(self.design)
        if self.trajectory is not None:
            arrays = [("steps", self.trajectory.steps), *self.trajectory.channels.items()]
            extras["trajectory"] = {name: PackedArray.pack(array) for name, array in arrays}
        return extras

    def _with_file_extras(self, file: ChampionFile) -> Self:
        champion = self.with_phenotype(file.design)
        robot, settings = champion.robot, self.settings
        if file.trajectory is None:
            return champion
        arrays = {name: each.unpack() for name, each in file.trajectory.items()}
        steps, shapes = arrays.pop("steps", np.empty(0)), sample_shapes(robot, self.scorer.engine.link_shape)
        names = [name for name in channels_of(robot) if name in arrays or name not in _OPTIONAL_CHANNELS]
        expected = {name: (steps.size, *shapes[name]) for name in names}
        if (
            steps.ndim != 1
            or not steps.size
            or {name: array.shape for name, array in arrays.items()} != expected
        ):
            raise ValueError("its trajectory does not fit its body")
        channels = {name: arrays[name] for name in names}
        return replace(
            champion,
            trajectory=Trajectory(
                steps, channels, self.fitness is None, False, settings.steps_per_second, robot
            ),
        )


def load_robot(source: RobotSource, **settings: Any) -> Champion:
    """Load a robot as `load` does, and refuse anything that has no body."""
    if not isinstance(robot := load(source, **settings), Champion):
        raise MorphoError(f"that is a {robot.noun}, which has no body; give a robot")
    return robot


def _recorded(problem: Robots, robot: Robot) -> tuple[Trajectory, Result]:
    trajectory = problem.scorer.record(robot)
    return trajectory, problem.scorer.judge(trajectory)


@batched
def _results(problem: Robots, episodes: Sequence[tuple[Robot, Nudge]]) -> list[Result]:
    return problem.scorer.results(episodes)
