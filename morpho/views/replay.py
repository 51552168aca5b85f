"""Replaying robots and controllers, in a window or as a video."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any

from morpho.control.champion import Controller
from morpho.robots.champion import load_robot
from morpho.runs.evolved import Evolved
from morpho.runs.groups import find_groups, source_names
from morpho.runs.loading import RobotSource, holds_runs, load, load_all, main_path, paired
from morpho.runs.run import EXPERIMENT_NAME, as_run, seed_runs
from morpho.support.arguments import LAST, PathLike, as_generation, as_path, as_whole_number
from morpho.support.errors import MorphoError
from morpho.views.environment import episode_pictures, show_episode
from morpho.views.film import film
from morpho.views.playback import Playback
from morpho.views.stage import Stage
from morpho.views.video import FRAMES_PER_SECOND, write_video
from morpho.views.window import show_in_window

MAX_LANES = 32
Choice = int | Iterable[int] | None


def replay(
    *sources: RobotSource,
    lineage: Choice = None,
    generation: int | str | Iterable[int | str] | None = None,
    child: Choice = None,
    race: bool = False,
    video: PathLike | None = None,
    announce: Callable[[Evolved], None] | None = None,
    **settings: Any,
) -> None:
    """Show the episode that a robot or a controller was scored on, in a window or as a video.

    Robots from several sources, lineages or generations race side by side. Controllers play in turn.

    Args:
        *sources: What to show: a champion, a robot's file, or the folder of a run, of several seeds or of an
            experiment. A run gives its best robot, and a folder of seeds gives each seed's best in turn.
        lineage: The lineage, or lineages, whose best robot to show. It needs a run.
        generation: The generation, or generations, after which to take the best robot. It needs a run.
            "last" is the latest so far, which for a finished run gives its champion.
        child: The serial number, or numbers, of any children of a run to show, whether they won or lost.
        race: Whether a folder's robots race side by side, and do not play in turn.
        video: A .gif or .mp4 file to write. Without it, a window opens.
        announce: A function that is called with each robot when its turn comes.
        **settings: Settings to change, such as `gravity=1.6`. The episode is then simulated again.

    Example:
        >>> run = morpho.evolve(seed=20, generations=20)
        >>> morpho.replay(run, video="best.gif")
        >>> morpho.replay(run, generation=[0, 10, "last"], video="race.mp4")
    """
    if not sources:
        raise MorphoError("give a robot or a run to replay")
    lineages = [as_whole_number("lineage", each) for each in _listed(lineage)]
    generations = [as_generation(each) for each in _listed(generation)]
    named = source_names(paired(sources))
    if child is not None:
        if (lineages, generations) != ([None], [None]) or len(named) > 1 or not holds_runs(sources[0]):
            raise MorphoError("to choose a child, give one run, and no lineage or generation")
        _check_lanes(len(serials := [as_whole_number("child", each) for each in _listed(child)]))
        run = as_run(sources[0])
        named = [(f"child {serial}", run.child(serial)) for serial in serials]
    _check_lanes(len(named) * len(lineages) * len(generations))
    labels, chosen = [], []
    for name, source in named:
        for one_lineage, one_generation in product(lineages, generations):
            for part, champion in _choose(source, one_lineage, one_generation):
                words = [name] * (len(named) > 1) + [part] * bool(part)
                words += [f"lineage {one_lineage}"] * (len(lineages) > 1)
                words += [_generation_label(one_generation, champion)] * (len(generations) > 1)
                labels.append(", ".join(words))
                chosen.append(champion)
    entrants = list(zip(labels, load_all(chosen, **settings), strict=True))
    for _, champion in entrants:
        if not champion.can_replay:
            raise MorphoError(
                f"a {champion.noun} of your own problem has nothing to replay; try `morpho report`"
            )
    if controllers := [each for _, each in entrants if isinstance(each, Controller)]:
        if len(controllers) < len(entrants):
            raise MorphoError("robots and controllers cannot share a replay; give one kind")
        _replay_controllers(controllers, video, announce)
        return
    is_race = race or max(len(named), len(lineages), len(generations)) > 1
    races = [entrants] if is_race else [[entrant] for entrant in entrants]
    _check_lanes(len(races[0]))
    stages = (stage for racers in races for stage in _stages(racers, announce))
    if video is None:
        show_in_window(stages)
    else:
        write_video(film(stages), as_path(video))


def _replay_controllers(
    controllers: list[Controller], video: PathLike | None, announce: Callable[[Evolved], None] | None
) -> None:
    """Play the controllers one after another, since an environment cannot draw a race."""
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


def _stages(racers: list[tuple[str, Evolved]], announce: Callable[[Evolved], None] | None) -> Iterator[Stage]:
    """Yield a stage for each leg of the episode, with these robots side by side."""
    courses = []
    for label, champion in racers:
        if announce:
            announce(champion)
        courses.append(Playback.legs_of(load_robot(champion), label))
    for leg in range(max(map(len, courses))):
        yield Stage([legs[leg] for legs in courses if leg < len(legs)])


def _listed(choice: object) -> list[object]:
    listed = list(choice) if isinstance(choice, Iterable) and not isinstance(choice, str) else [choice]
    return listed or [None]


def _generation_label(generation: int | str | None, best: Evolved) -> str:
    if generation != LAST:
        return f"gen {generation}"
    return "champion" if best.retest else "last gen"  # only a finished run's champion has a retest


def _check_lanes(count: int) -> None:
    if count > MAX_LANES:
        raise MorphoError(f"a race takes up to {MAX_LANES} robots, not {count}; choose fewer")


def _choose(
    source: RobotSource, lineage: int | None, generation: int | str | None
) -> list[tuple[str, Evolved]]:
    """Return the champions that one source gives, each with a label such as "seed 20" if it needs one."""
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
        runs = {run.folder.name.replace("-", " "): run for run in seed_runs(folder)} or {"": as_run(source)}
    # The later seeds may not have got far enough yet.
    least = generation if isinstance(generation, int) else 0
    ready = {
        name: run for name, run in runs.items() if run.totals.children and run.totals.generation >= least
    }
    return [(name, run.best(lineage, generation)) for name, run in (ready or runs).items()]
