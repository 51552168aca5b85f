"""Robots from wherever they are kept."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from morpho.support.arguments import PathLike, as_path
from morpho.robots.champion import Champion
from morpho.runs.evolved import Evolved
from morpho.runs.kinds import read_evolved
from morpho.runs.run import EXPERIMENT_NAME, STORE_NAME, TRIALS_NAME, Run
from morpho.settings.layering import HERITABLE, make_settings, validate_settings, with_proper_names
from morpho.settings.unread import Job, refuse_unread_settings
from morpho.support.errors import MorphoError, blamed_on, note
from morpho.anatomy.formats.ludobots import SUFFIXES, files_in, read_pair
from morpho.robots.formats.robot_toml import read_robot_toml
from morpho.robots.settings import EPISODE_SETTINGS

RobotSource = Evolved | PathLike | tuple[PathLike, ...] | list[PathLike]


def load(source: RobotSource, **settings: Any) -> Evolved:
    """A champion from a pickle or a run; or a robot from TOML, a ludobots pair, or a ready-made one's name.

    Any `settings` replace its own, and it then has no score until it is evaluated.
    """
    [champion] = load_all([source], **settings)
    return champion


def load_all(sources: Sequence[RobotSource], **settings: Any) -> list[Evolved]:
    """Load several with the same settings, each of which must matter to at least one of them."""
    originals = list(map(_read, sources))
    champions = [with_settings(original, settings) for original in originals]
    jobs = []
    for original, champion in zip(originals, champions, strict=True):
        names = with_proper_names(settings, champion.settings_model)
        changed = [
            name for name in names if getattr(champion.settings, name) != getattr(original.settings, name)
        ]
        jobs.append(Job(changed, champion.settings, champion.genome))
    refuse_unread_settings(jobs)
    return champions


def with_settings(champion: Evolved, settings: Mapping[str, Any]) -> Evolved:
    """Return it with some of its settings replaced, whether or not its engine reads them."""
    model = champion.settings_model
    allowed = EPISODE_SETTINGS if isinstance(champion, Champion) else {"steps", "retests"}
    for name in with_proper_names(settings, model).keys() - allowed:
        raise MorphoError(
            f"{name} shapes a search, and cannot change a {champion.noun}'s score; leave it out"
        )
    if not settings:
        return champion
    changed = validate_settings(model, champion.settings.plain(), {"budget": None}, settings)
    return type(champion)(
        champion.genome, changed, starts=range(1) if isinstance(champion, Champion) else champion.starts
    )


def load_robot(source: RobotSource, **settings: Any) -> Champion:
    if not isinstance(robot := load(source, **settings), Champion):
        raise MorphoError(f"that is a {robot.noun}, which has no body; give a robot")
    return robot


def holds_runs(source: RobotSource) -> bool:
    """Whether it is a folder, and no ludobots project. `Run` says what is wrong with one that is neither."""
    if isinstance(source, Evolved | tuple | list) or not (folder := as_path(source)).is_dir():
        return False
    is_marked = any((folder / name).exists() for name in (STORE_NAME, TRIALS_NAME, EXPERIMENT_NAME))
    return is_marked or not (files_in(folder) or str(source) in ready_made())


def paired(sources: Iterable[RobotSource]) -> list[RobotSource]:
    """Joins each body with a brain that is listed beside it."""
    robots: list[RobotSource] = []
    for source in sources:
        both = [each for each in (*robots[-1:], source) if not isinstance(each, Evolved | tuple | list)]
        if {as_path(each).suffix.lower() for each in both} == set(SUFFIXES):
            robots[-1] = tuple(both)
        else:
            robots.append(source)
    return robots


def main_path(source: RobotSource) -> Path | None:
    """The one that names it."""
    if isinstance(source, Evolved):
        return None
    return as_path(source[0] if isinstance(source, tuple | list) else source)


def ready_made() -> dict[str, Path]:
    paths = sorted(Path(str(files("morpho.bodies"))).iterdir())
    return {path.stem: path for path in paths if path.suffix in (".toml", ".pkl")}


def _read(source: RobotSource) -> Evolved:
    if isinstance(source, Evolved):
        return source
    paths = list(map(as_path, source if isinstance(source, tuple | list) else [source]))
    if len(paths) != 1 or paths[0].suffix.lower() in SUFFIXES:
        return _imported(paths)
    [path] = paths
    if holds_runs(path):
        return Run(path).best()
    if path.is_dir() and files_in(path):
        if (path / "robot.toml").is_file():
            note(f"{path} is read as its URDF and NNDF, with default settings; robot.toml has its own")
        return _imported(files_in(path))
    if not path.is_file():
        if str(path).lower() not in (named := ready_made()):
            raise MorphoError(
                f"{path} does not exist; give a robot's file or folder, a run's folder, "
                f"or one of {', '.join(named)}"
            )
        path = named[str(path).lower()]
    if path.suffix.lower() != ".toml":
        return read_evolved(path)
    genome, settings = read_robot_toml(path)
    with blamed_on(path):
        for name in with_proper_names(settings).keys() - HERITABLE:
            raise MorphoError(
                f"{name} shapes a search, not a robot; give it as an option, or in a --config file"
            )
        return Champion(genome, make_settings({"seed": 0}, settings))


def _imported(paths: list[Path]) -> Champion:
    imported, settings = read_pair(paths)
    return Champion(imported, make_settings({"seed": 0}, settings))
