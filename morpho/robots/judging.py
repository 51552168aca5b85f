"""The retest of a search's champion in a second engine, its judge.

Selection exploits whatever its own engine gets wrong, so a gait that works in another is more likely real.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from morpho.anatomy.robot import Robot
from morpho.evolution.retest import Retest
from morpho.evolution.settings import changed_for_episode
from morpho.parallel.batches import batched
from morpho.parallel.dispatch import Dispatcher
from morpho.parallel.job import Job
from morpho.physics.engine import Engine
from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.design import Design, build
from morpho.robots.problem import Robots
from morpho.robots.scoring import Result
from morpho.robots.settings import RobotSettings
from morpho.robots.starts import retest_nudges
from morpho.runs.sharing import share_problems
from morpho.settings.lookup import class_named
from morpho.support.errors import MorphoError, note


def check_judge(design: Design, settings: RobotSettings) -> None:
    """Raise MorphoError if the judge cannot run robots of this kind."""
    try:
        problem, robot = _in_judge(design, settings)
        problem.scorer.engine.check_robot(robot)
    except MorphoError as error:
        raise MorphoError(
            f"judge_engine={settings.judge_engine} cannot retest this search's champion, so choose another "
            f"or set judge_engine=none: {error}"
        ) from error


@contextmanager
def judging(
    design: Design, settings: RobotSettings, workers: Dispatcher
) -> Iterator[Callable[[], Retest | None]]:
    """Start a robot's retest in the judge, and yield a function that waits for it.

    If the judge cannot take the robot, that function gives a note and returns None.
    """
    try:
        problem, robot = _in_judge(design, settings)
    except MorphoError as error:  # as when a run is resumed without the judge's code
        yield partial(_note_failure, settings, str(error))
        return
    with share_problems(workers, problem, [problem]) as pool:
        # The plain start comes first, as it decides what a retest counts for if every episode diverges.
        nudges = [NO_NUDGE, *retest_nudges(settings)]
        yield partial(_awaited, problem, [pool.submit_item(_attempts, (robot, nudge)) for nudge in nudges])


def engine_title(name: str) -> str:
    """Return an engine's name as a sentence spells it, such as PyBullet."""
    try:
        return class_named(Engine, name).__name__
    except MorphoError:  # it is the user's, and has not been imported
        return name


def share_kept_text(settings: RobotSettings, retest: float, judge_retest: float) -> str:
    """Return words for how much of a retest's gain is left in the judge, or "" if it gained nothing."""
    gain = settings.part("task").gain
    return f" ({gain(judge_retest) / gain(retest):z.0%} of it)" if gain(retest) > 0 else ""


def _in_judge(design: Design, settings: RobotSettings) -> tuple[Robots, Robot]:
    """Return the problem and the robot that `morpho evaluate --engine JUDGE` would run."""
    problem: Robots = changed_for_episode(settings, {"engine": settings.judge_engine}, "robot").part(
        "problem"
    )
    return problem, build(design, problem.settings)


@batched
def _attempts(problem: Robots, episodes: Sequence[tuple[Robot, Nudge]]) -> list[Result | str]:
    """Return each episode's result, or else why there is none.

    A failure is caught in the worker, so that a lost worker or Ctrl-C still leaves the run to be resumed.
    """
    try:
        return list(problem.scorer.results(episodes))
    except MorphoError as error:
        return [str(error)] * len(episodes)
    except Exception as error:  # a fitness of the user's may rely on what only the search's engine records
        return [repr(error)] * len(episodes)


def _awaited(problem: Robots, jobs: Sequence[Job[Result | str]]) -> Retest | None:
    results = []
    for attempt in [job.result() for job in jobs]:
        if isinstance(attempt, str):
            _note_failure(problem.settings, attempt)
            return None
        results.append(attempt)
    plain, *nudged = results
    return problem.scorer.retest_of(nudged, plain.fitness)


def _note_failure(settings: RobotSettings, cause: str) -> None:
    note(f"the champion of seed {settings.seed} has no retest in {settings.judge_engine}: {cause}")
