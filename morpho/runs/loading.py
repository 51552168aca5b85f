"""Robots and other champions, from wherever they are kept."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from importlib.resources import files
from pathlib import Path
from typing import Any

from morpho.anatomy.formats import ludobots, vxa_reader
from morpho.anatomy.formats.ludobots import files_in
from morpho.runs.evolved import Evolved
from morpho.runs.kinds import default_kind, read_evolved
from morpho.runs.run import EXPERIMENT_NAME, SEEDS_NAME, STORE_NAME, as_run
from morpho.settings.combined import Settings
from morpho.settings.layering import Layer, with_proper_names
from morpho.settings.unread import Job, refuse_unread_settings
from morpho.support.arguments import as_path, is_path, is_path_list
from morpho.support.errors import MorphoError, blamed_on

# A champion, a path or a ready-made name, the paths of a pair of files, or a robot in memory.
RobotSource = Any

# The suffixes of two files that may be given as one robot.
_PAIRS = (set(ludobots.SUFFIXES), set(vxa_reader.SUFFIXES))
_NOT_PICKLES = (".toml", ".npy", *vxa_reader.SUFFIXES)


def load(source: RobotSource, **settings: Any) -> Any:
    """Return a robot or a controller with its settings, ready to evaluate, replay, export or evolve from.

    Args:
        source: A champion's .pkl, a run or its folder, a TOML robot, a ready-made name such as "hexapod",
            a ludobots folder or pair of paths, or voxels in a .npy, a .vxa, or a .vxd with its base.
            In memory: a champion, its `genome` or its `robot`, a `voxel_robot`, or a dict shaped like a
            TOML robot; or a genome of your own, with `encoding=`.
        **settings: Any that replace its own. It then has no score until it is evaluated.

    Returns:
        A `Champion` for a robot, or a `Controller` for a network.
    """
    [champion] = load_all([source], **settings)
    return champion


def load_all(sources: Sequence[RobotSource], **settings: Any) -> list[Evolved]:
    """Load several with the same settings, each of which must matter to at least one of them."""
    given, champions = with_proper_names(settings), []
    read_value = default_kind().reader(given) if any(map(is_in_memory, sources)) else None
    # Robots often share their settings, which are then changed and checked only once.
    jobs: dict[int, tuple[Settings, Job]] = {}
    for place, source in enumerate(sources):
        with blamed_on(f"robot {place}") if read_value and len(sources) > 1 else nullcontext():
            original = read_value(source) if read_value and is_in_memory(source) else _read(source)
        if given and id(original.settings) not in jobs:
            job = (
                Job(given, original.settings, original.genome)
                if is_in_memory(source)
                else _job_of(original, given)
            )
            jobs[id(original.settings)] = original.settings, job
        champions.append(
            original.unscored_with(jobs[id(original.settings)][1].settings) if given else original
        )
    refuse_unread_settings([job for _, job in jobs.values()])
    return champions


def _job_of(original: Evolved, given: Layer) -> Job:
    """Describe running a champion with other settings. A value that it has already is no change."""
    changed = original.with_settings(given).settings
    before, after = original.settings.as_layer(given), changed.as_layer(given)
    return Job([name for name in given if before.get(name) != after.get(name)], changed, original.genome)


def is_in_memory(source: RobotSource) -> bool:
    """Return whether a source is a bare robot or genome, and not a champion or a path."""
    return not (isinstance(source, Evolved) or is_path(source) or is_path_list(source))


def evaluate(robot: RobotSource, *, fitness: Callable[..., Any] | None = None, **settings: Any) -> Any:
    """Score a robot or a controller in one episode.

    Args:
        robot: Any that `load` takes.
        fitness: A function of a trajectory, to score a robot with in place of its task.
        **settings: Any that replace its own, such as `gravity=1.6`.

    Returns:
        An `Evaluation`, with `fitness` and `metres`. Its `trajectory` and `retest` are run when first read.

    Example:
        print(morpho.evaluate("hexapod", engine="mujoco").metres)
    """
    return load(robot, **with_fitness(settings, fitness)).evaluation()


def with_fitness(layer: Layer, fitness: object) -> dict[str, Any]:
    """Return a layer of settings whose task is the user's fitness function, if one was passed."""
    if fitness is None:
        return dict(layer)
    if not callable(fitness):
        raise MorphoError("fitness must be a function of a trajectory; to choose a task by name, use task=")
    if layer.get("task", "custom") != "custom":
        raise MorphoError("give either a task or a fitness function, not both")
    return {**layer, "task": fitness}


def holds_runs(source: RobotSource) -> bool:
    """Return whether it is a folder, and no robot's. If it is no run either, `Run` says so."""
    if not is_path(source) or not (folder := as_path(source)).is_dir():
        return False
    is_marked = any((folder / name).exists() for name in (STORE_NAME, SEEDS_NAME, EXPERIMENT_NAME))
    return is_marked or not (files_in(folder) or _is_voxel_export(folder) or str(source) in ready_made())


def _is_voxel_export(folder: Path) -> bool:
    return all((folder / name).is_file() for name in ("robot.toml", "robot.vxa"))


def paired(sources: Iterable[RobotSource]) -> list[RobotSource]:
    """Return the sources with each body's path joined to that of a brain, or a VXD's to a base, beside it."""
    robots: list[RobotSource] = []
    for source in sources:
        both = list(filter(is_path, (*robots[-1:], source)))
        if {as_path(each).suffix.lower() for each in both} in _PAIRS:
            robots[-1] = tuple(both)
        else:
            robots.append(source)
    return robots


def main_path(source: RobotSource) -> Path | None:
    """Return the path that names a source, or None for one in memory."""
    first = source[0] if is_path_list(source) else source
    return as_path(first) if is_path(first) else None


def ready_made() -> dict[str, Path]:
    """Return the files of the robots that come with morpho, by name."""
    paths = sorted(Path(str(files("morpho.bodies"))).iterdir())
    return {path.stem: path for path in paths if path.suffix in (".toml", ".pkl")}


def _read(source: RobotSource) -> Evolved:
    if isinstance(source, Evolved):
        return source
    paths = list(map(as_path, [source] if is_path(source) else source))
    if len(paths) != 1 or paths[0].suffix.lower() in ludobots.SUFFIXES:
        return default_kind().from_files(paths)
    [path] = paths
    if holds_runs(path):
        best: Evolved = as_run(source if is_path(source) else path).best()
        return best
    if _is_voxel_export(path):
        path /= "robot.toml"
    if not path.is_file() and not (path.is_dir() and files_in(path)):
        if str(path).lower() not in (named := ready_made()):
            raise MorphoError(
                f"{path} does not exist; give a robot's file or folder, a run's folder, "
                f"or one of {', '.join(named)}"
            )
        path = named[str(path).lower()]
    is_pickle = path.is_file() and path.suffix.lower() not in _NOT_PICKLES
    return read_evolved(path) if is_pickle else default_kind().from_files([path])
