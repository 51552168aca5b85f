"""Running robots' episodes and scoring them, in batches of whatever size the engine likes."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice
from typing import Any, TypeVar

from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.evolution.descriptors import Descriptors
from morpho.evolution.fitness import Numbers, Score, as_numbers_returned, mean_fitness
from morpho.evolution.problem import Trial
from morpho.evolution.retest import Retest
from morpho.physics.channels import Channel, channels_of, checked_channel
from morpho.physics.engine import Engine
from morpho.physics.request import Cutoff, Progress, Request, Scene
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.measurements import extent_of
from morpho.robots.settings import RobotSettings
from morpho.robots.starts import retest_nudges, selection_nudge
from morpho.robots.task import Task

_FRAMES_PER_SECOND = 60
_FRAMES_PER_CYCLE = 10  # at least, of a voxel robot's clock, which may run at 40 Hz or more

Value = TypeVar("Value")
# Work that needs episodes: it yields a request for each, is sent its trajectory, and returns its result.
Script = Generator[Request, Trajectory, Value]


@dataclass(frozen=True)
class Result:
    """One episode's score. If it diverged or was stopped, it has no fitness and has gained nothing."""

    score: Score
    metres: float = 0.0

    @property
    def fitness(self) -> float | None:
        """The fitness, or the first of several objectives."""
        return self.score.fitness


class Scorer:
    """Scores developed robots with a run's engine, task, inputs and descriptors."""

    def __init__(self, settings: RobotSettings) -> None:
        self.settings = settings
        self.engine: Engine = settings.part("engine")
        self.task: Task = settings.part("task")
        self._descriptors: Descriptors | None = settings.part("descriptors")
        self._needs_every_frame = self.task.needs_every_frame or self._descriptors is not None
        # Recording a channel takes time, so one that the user's code reads is added only once it has.
        self._channels: set[Channel] = {"centre", *(self.task.channels or ())}

    @property
    def can_simulate(self) -> bool:
        """Whether the code of the engine and of every input is here."""
        return not any(each.is_absent for each in (self.engine, *self.settings.chosen("inputs")))

    @property
    def can_score(self) -> bool:
        """Whether the code of the task is here as well."""
        return self.can_simulate and not self.task.is_absent

    @cached_property
    def _scenes(self) -> list[Scene]:
        return self.task.scenes()

    @cached_property
    def _progress(self) -> Progress | None:
        return self.task.progress

    def scores(self, trials: Sequence[Trial]) -> list[Score]:
        """Return the mean score of each trial, whose genome is a developed robot."""
        return self._run_together([self._mean_score(*trial) for trial in trials])

    def results(self, episodes: Sequence[tuple[Robot, Nudge]]) -> list[Result]:
        """Return the result of each robot's episode from its start."""
        return self._run_together([self._result(robot, nudge) for robot, nudge in episodes])

    def result(self, robot: Robot, nudge: Nudge = NO_NUDGE) -> Result:
        """Return the result of one episode."""
        return self.results([(robot, nudge)])[0]

    def record(self, robot: Robot, nudge: Nudge = NO_NUDGE) -> Trajectory:
        """Return a robot's episode with every channel, at the frame rate of a replay."""
        return self._run_together(
            [self._legs(robot, nudge, channels_of(robot), self._frame_interval(robot))]
        )[0]

    def retest(self, robot: Robot, fitness: float | None = None) -> Retest:
        """Return a robot's mean score over nudged starts, given its `fitness` from the plain one."""
        return self.retest_of(
            self.results([(robot, nudge) for nudge in retest_nudges(self.settings)]), fitness
        )

    def retest_of(self, results: Sequence[Result], fitness: float | None = None) -> Retest:
        """Sum up the episodes of a retest. One that diverged counts no better than doing nothing.

        Doing nothing may score well in a user's task, so if all diverged they count no better than `fitness`.
        """
        metres, idle = (
            [result.metres for result in results if result.fitness is not None],
            self.task.idle_fitness,
        )
        if not metres and fitness is not None:
            idle = min(idle, fitness, key=self.task.gain)
        return Retest.of(self.task, [result.fitness for result in results], metres, idle)

    def judge(self, trajectory: Trajectory, nudge: Nudge = NO_NUDGE) -> Result:
        """Return the result of an episode that was run from this start."""
        score = self._score(trajectory, nudge)
        return Result(score, 0.0 if score.fitness is None else self.task.metres(trajectory))

    def _score(self, trajectory: Trajectory, nudge: Nudge) -> Score:
        steps = trajectory.steps_taken
        if trajectory.diverged or trajectory.stopped:
            return Score(None, steps, trajectory.stopped)
        # A task that does not say which channels it reads may read any.
        shown = self._for_reading(trajectory, nudge) if self.task.channels is None else trajectory.copy()
        objectives = as_numbers_returned(self.task.fitness(shown))
        descriptors: Numbers = ()
        if self._descriptors and not self._descriptors.is_absent:
            descriptors = self._descriptors.numbers(self._for_reading(trajectory, nudge))
        return Score.mean_of([objectives], steps, descriptors)

    def _mean_score(self, robot: Robot, starts: range, fitness_to_beat: float | None) -> Script[Score]:
        """With early stopping, the mean so far must beat the rival after every episode, not just the last."""
        task, settings = self.task, self.settings
        rival = (
            task.gain(fitness_to_beat) if settings.early_stopping and fitness_to_beat is not None else None
        )
        scores: list[Score] = []
        steps, needed = 0, rival or 0.0
        for start in starts:
            cutoff = None
            if rival is not None and (progress := self._progress):
                pace = max(rival / settings.steps, settings.least_rival_speed / settings.steps_per_second)
                cutoff = Cutoff(progress, needed, settings.catch_up * pace)
            nudge = selection_nudge(start, settings)
            score = self._score((yield from self._episode(robot, nudge, cutoff)), nudge)
            steps += score.steps
            if score.fitness is None:
                return Score(None, steps, score.stopped)
            if len(starts) == 1:
                return score
            scores.append(score)
            if rival is not None and start != starts[-1]:
                needed -= task.gain(score.fitness)
                if needed >= 0:
                    return Score(None, steps, stopped=True)
                needed += rival
        descriptors = tuple(map(mean_fitness, zip(*(score.descriptors for score in scores), strict=False)))
        return Score.mean_of([score.all_objectives for score in scores], steps, descriptors)

    def _result(self, robot: Robot, nudge: Nudge) -> Script[Result]:
        return self.judge((yield from self._episode(robot, nudge)), nudge)

    def _episode(self, robot: Robot, nudge: Nudge, cutoff: Cutoff | None = None) -> Script[Trajectory]:
        """Return the script of an episode that records no more than scoring reads."""
        channels = tuple([name for name in channels_of(robot) if name in self._channels])
        return self._legs(robot, nudge, channels, self._scoring_interval(robot), cutoff)

    def _frame_interval(self, robot: Robot) -> int:
        """Return the steps between the frames of a recording."""
        rate = max(_FRAMES_PER_SECOND, _FRAMES_PER_CYCLE * robot.clock_hz * isinstance(robot, VoxelRobot))
        return max(int(self.settings.steps_per_second // rate), 1)

    def _scoring_interval(self, robot: Robot) -> int | None:
        return self._frame_interval(robot) if self._needs_every_frame else None

    def _legs(
        self,
        robot: Robot,
        nudge: Nudge,
        channels: tuple[Channel, ...],
        interval: int | None,
        cutoff: Cutoff | None = None,
    ) -> Script[Trajectory]:
        inputs: Any = tuple(
            each
            for each in self.settings.chosen("inputs")
            if any(neuron.kind == each.name for neuron in robot.neurons)
        )
        legs: list[Trajectory] = []
        for scene in self._scenes:
            legs.append((yield Request(robot, scene, nudge, channels, interval, cutoff, inputs)))
            if legs[-1].diverged:
                break
        whole = Trajectory.joined(legs)
        return whole if whole.robot is robot else replace(whole, robot=robot)

    def _run_together(self, scripts: Sequence[Script[Value]]) -> list[Value]:
        """Carry scripts through to their results, giving the engine a request from several at a time."""
        results: dict[int, Value] = {}
        unstarted = iter(range(len(scripts)))
        replies: dict[int, Any] = {}
        while replies := replies | dict.fromkeys(islice(unstarted, self.engine.batch_size - len(replies))):
            requests = {}
            for index, reply in replies.items():
                try:
                    requests[index] = scripts[index].send(reply)
                except StopIteration as end:
                    results[index] = end.value
            replies = (
                dict(zip(requests, self.engine.run(list(requests.values())), strict=True)) if requests else {}
            )
        return [results[index] for index in range(len(scripts))]

    def _for_reading(self, trajectory: Trajectory, nudge: Nudge) -> Trajectory:
        """Return a copy that code may edit, and in which even an unrecorded channel can be read."""

        def run_again() -> Mapping[Channel, Any]:
            script = self._legs(
                trajectory.robot,
                nudge,
                channels_of(trajectory.robot),
                self._scoring_interval(trajectory.robot),
            )
            return self._run_together([script])[0].channels

        channels = _ChannelsOnDemand(trajectory, self._channels, cache(run_again))
        return replace(trajectory, steps=trajectory.steps.copy(), channels=channels)


class _ChannelsOnDemand(Mapping[Channel, Any]):
    """Copies of a trajectory's channels. A missing one is got by running the episode again, and is noted."""

    def __init__(
        self, trajectory: Trajectory, wanted: set[Channel], run_again: Callable[[], Mapping[Channel, Any]]
    ) -> None:
        self._names, self._recorded = channels_of(trajectory.robot), trajectory.channels
        self._wanted, self._run_again = wanted, run_again
        self._copies: dict[Channel, Any] = {}

    def __getitem__(self, name: Channel) -> Any:
        if checked_channel(name, self._names) not in self._copies:
            self._wanted.add(name)
            self._copies[name] = (self._recorded if name in self._recorded else self._run_again())[
                name
            ].copy()
        return self._copies[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[Channel]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # so that the user's code can copy or save a trajectory


def summary_of(result: Result, retest: Retest, robot: Robot, settings: RobotSettings) -> dict[str, Any]:
    """Return a robot's figures, under the names that every command and summary uses."""
    task, length = settings.part("task"), max(extent_of(robot))
    return {
        "fitness": result.fitness,
        **({"objectives": list(result.score.objectives)} if result.score.objectives else {}),
        "metres": result.metres,
        "body_lengths": task.distance(result.fitness or 0.0, result.metres) / length,
        "retest": retest.fitness,
        "retest_metres": retest.metres,
        "retest_body_lengths": task.distance(retest.fitness, retest.metres) / length,
        "retests_diverged": retest.diverged,
        "settings": settings.run_with,
    }
