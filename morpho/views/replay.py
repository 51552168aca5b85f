"""Choosing what to replay, and where."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

from morpho.control.champion import Controller
from morpho.robots.champion import load_robot
from morpho.runs.evolved import Evolved
from morpho.runs.groups import find_groups, source_names
from morpho.runs.loading import RobotSource, holds_runs, load, load_all, main_path, paired
from morpho.runs.run import EXPERIMENT_NAME, Run, seed_runs
from morpho.support.arguments import PathLike, as_path, as_whole_number
from morpho.support.errors import MorphoError
from morpho.views.environment import episode_pictures, show_episode
from morpho.views.film import film
from morpho.views.playback import Playback
from morpho.views.stage import Stage
from morpho.views.video import FRAMES_PER_SECOND, write_video
from morpho.views.window import show_in_window

MAX_LANES = 32
Numbers = int | Iterable[int] | None


def replay(
    *sources: RobotSource,
    lineage: Numbers = None,
    generation: Numbers = None,
    race: bool = False,
    video: PathLike | None = None,
    announce: Callable[[Evolved], None] | None = None,
    **settings: Any,
) -> None:
    """Show the scored episode of a robot, of a run's best, or of each seed's best in turn.

    Several sources, lineages or generations race side by side, and with `race` so do a folder's seeds. It
    plays in the PyBullet window, unless `video` names a GIF or MP4 to write. `announce` is called as each
    robot's turn comes. With any `settings`, the episode is simulated afresh under them.
    """
    if not sources:
        raise MorphoError("give a robot or a run to replay")
    lineages, generations = _listed("lineage", lineage), _listed("generation", generation)
    named = source_names(paired(sources))
    _check_lanes(len(named) * len(lineages) * len(generations))
    labels, chosen = [], []
    for name, source in named:
        for one_lineage, one_generation in product(lineages, generations):
            for part, champion in _choose(source, one_lineage, one_generation):
                words = [name] * (len(named) > 1) + [part] * bool(part)
                words += [f"lineage {one_lineage}"] * (len(lineages) > 1)
                words += [f"gen {one_generation}"] * (len(generations) > 1)
                labels.append(", ".join(words))
                chosen.append(champion)
    entrants = list(zip(labels, load_all(chosen, **settings), strict=True))
    if controllers := [each for _, each in entrants if isinstance(each, Controller)]:
        if len(controllers) < len(entrants):
            raise MorphoError("robots and controllers cannot share a replay; give one kind")
        _replay_controllers(controllers, video, announce)
        return
    is_race = race or max(len(named), len(lineages), len(generations)) > 1
    heats = [entrants] if is_race else [[entrant] for entrant in entrants]
    _check_lanes(len(heats[0]))
    stages = (stage for heat in heats for stage in _stages(heat, announce))
    if video is None:
        show_in_window(stages)
    else:
        write_video(film(stages), as_path(video))


def _replay_controllers(
    controllers: list[Controller], video: PathLike | None, announce: Callable[[Evolved], None] | None
) -> None:
    """In turn, since an environment draws only itself."""
    if announce:
        for controller in controllers:
            announce(controller)
    if video is None:
        for controller in controllers:
            show_episode(controller)
    else:
        write_video(
            (picture for each in controllers for picture in episode_pictures(each, FRAMES_PER_SECOND)),
            as_path(video),
        )


def _stages(heat: list[tuple[str, Evolved]], announce: Callable[[Evolved], None] | None) -> Iterator[Stage]:
    """One for each leg."""
    courses = []
    for label, champion in heat:
        if announce:
            announce(champion)
        courses.append(Playback.legs_of(load_robot(champion), label))
    for leg in range(max(map(len, courses))):
        yield Stage([legs[leg] for legs in courses if leg < len(legs)])


def _listed(name: str, numbers: Numbers) -> list[int | None]:
    listed = numbers if isinstance(numbers, Iterable) and not isinstance(numbers, str) else [numbers]
    return [as_whole_number(name, number) for number in listed] or [None]


def _check_lanes(count: int) -> None:
    if count > MAX_LANES:
        raise MorphoError(f"a race takes up to {MAX_LANES} robots, not {count}; choose fewer")


def _choose(source: RobotSource, lineage: int | None, generation: int | None) -> list[tuple[str, Evolved]]:
    """Each with what tells it from the source's others."""
    if not (folder := main_path(source)) or not holds_runs(source):
        champion = load(source)
        if lineage is not None or generation is not None:
            raise MorphoError(
                "that is a single robot; to choose a lineage or generation, give the run's folder"
            )
        return [("", champion)]
    if (folder / EXPERIMENT_NAME).exists():
        runs = {group.name: group.runs[group.leader] for group in find_groups([folder])}
    else:
        runs = {run.folder.name.replace("-", " "): run for run in seed_runs(folder)} or {"": Run(folder)}
    # The later seeds may not have got far enough yet.
    ready = {
        name: run
        for name, run in runs.items()
        if run.totals.children and run.totals.generation >= (generation or 0)
    }
    return [(name, run.best(lineage, generation)) for name, run in (ready or runs).items()]
