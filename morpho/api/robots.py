"""Loading, scoring and exporting single robots."""

from functools import cached_property
from pathlib import Path
from typing import Any

from morpho.api.arguments import PathLike, as_path
from morpho.api.champion import Champion
from morpho.api.run import Run
from morpho.api.settings import make_settings, with_custom_task, with_proper_names
from morpho.errors import MorphoError
from morpho.files import write_whole
from morpho.formats.nndf import brain_nndf
from morpho.formats.urdf import body_urdf, ground_urdf
from morpho.genome.genome import Genome
from morpho.locomotion.problem import Locomotion
from morpho.locomotion.retest import Retest, retest_nudges, scores, summarise
from morpho.locomotion.settings import EPISODE_SETTINGS
from morpho.locomotion.tasks import FitnessFunction
from morpho.physics.blocks import ground_round

RobotSource = Champion | PathLike

# URDF and NNDF have no place for these, so whatever runs an export must be told them.
NOT_IN_EXPORTS = (
    "steps",
    "steps_per_second",
    "gravity",
    "air_drag",
    "self_collision",
    "motor_range",
    "motor_torque",
)


class Evaluation:
    """One episode's score. The retest is many more episodes, so it is run only when it is first read."""

    def __init__(self, problem: Locomotion, genome: Genome) -> None:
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

    def summary(self) -> dict[str, float | None]:
        """All the figures, as `--json` prints them."""
        return scores(self._result, self.retests)

    @cached_property
    def retests(self) -> Retest:
        nudges = retest_nudges(self._problem.settings)
        return summarise([self._problem.run(self._genome, nudge) for nudge in nudges], self._problem.task)


def load(source: RobotSource) -> Champion:
    """The robot in a champion pickle, or the best so far in a run's folder."""
    if isinstance(source, Champion):
        return source
    path = as_path(source)
    if not path.exists():
        raise MorphoError(f"{path} does not exist; give a champion's .pkl file or a run's folder")
    return Run(path).best() if path.is_dir() else Champion.read(path)


def evaluate(robot: RobotSource, *, fitness: FitnessFunction | None = None, **settings: Any) -> Evaluation:
    """Score a robot under the settings that it evolved with, changed by any given here."""
    champion = load(robot)
    for name in with_proper_names(settings).keys() - EPISODE_SETTINGS:
        raise MorphoError(f"{name} shapes a search, and cannot change a robot's score; leave it out")
    changed = make_settings(
        champion.settings.plain(), {"budget": None}, *with_custom_task([settings], fitness)
    )
    return Evaluation(Locomotion(changed, fitness), champion.genome)


def export(robot: RobotSource, folder: PathLike) -> list[Path]:
    """Write `body.urdf`, `brain.nndf` and `ground.urdf`. Other files of those names are not replaced.

    These formats hold only rigid robots, so a soft one is written as its genome would grow on a rigid engine.
    """
    champion = load(robot)
    rigid = Locomotion(champion.settings.model_copy(update={"engine": "pybullet"})).robot(champion.genome)
    texts = {
        "body.urdf": body_urdf(rigid, champion.settings.link_friction),
        "brain.nndf": brain_nndf(rigid),
        "ground.urdf": ground_urdf(
            champion.settings.ground_friction, *ground_round(rigid, champion.settings)
        ),
    }
    contents = {as_path(folder) / name: text.encode() for name, text in texts.items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise MorphoError(f"{path} exists and is another robot's; remove it, or choose another folder")
    for path, content in contents.items():
        write_whole(path, content)
    return list(contents)
