"""Choosing what to replay, and where."""

from collections.abc import Callable, Iterator

from morpho.api.arguments import PathLike, as_path, as_whole_number
from morpho.api.champion import Champion
from morpho.api.robots import RobotSource, load
from morpho.api.run import Run, seed_runs
from morpho.errors import MorphoError
from morpho.views.playback import Playback
from morpho.views.video import write_video
from morpho.views.window import show_in_window


def replay(
    source: RobotSource,
    *,
    lineage: int | None = None,
    generation: int | None = None,
    video: PathLike | None = None,
    announce: Callable[[Champion], None] | None = None,
) -> None:
    """Show the scored episode of a robot, of a run's best, or of each seed's best in turn.

    It plays in the PyBullet window, unless `video` names a GIF or MP4 to write. `announce` is called as each
    robot's turn comes.
    """
    champions = _choose(source, lineage, as_whole_number("generation", generation))

    def playbacks() -> Iterator[Playback]:
        for champion in champions:
            if announce:
                announce(champion)
            yield Playback.of(champion)

    if video is None:
        show_in_window(playbacks())
    else:
        write_video(playbacks(), as_path(video))


def _choose(source: RobotSource, lineage: int | None, generation: int | None) -> list[Champion]:
    if not isinstance(source, Champion) and as_path(source).is_dir():
        runs = seed_runs(as_path(source)) or [Run(as_path(source))]
        # Seeds run one after another, so the later ones may not have got far enough yet.
        ready = [run for run in runs if run.totals.children and run.totals.generation >= (generation or 0)]
        return [run.best(lineage, generation) for run in ready or runs]
    champion = load(source)
    if lineage is not None or generation is not None:
        raise MorphoError(
            "a pickle holds one robot; to choose a lineage or generation, give the run's folder"
        )
    return [champion]
