"""`morpho replay`"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from morpho.cli.options import GENERATIONS, NUMBERS, PATH, ROBOT_HELP, episode_options, given, import_option

if TYPE_CHECKING:
    from morpho.runs.evolved import Evolved


def _announce(champion: "Evolved") -> None:
    if not (origin := champion.origin):
        click.echo(f"Running with {getattr(champion.settings, 'run_with_text', 'the settings given')}")
        return
    score = "diverged" if champion.fitness is None else f"fitness {champion.fitness:.5g}"
    seed = champion.settings.seed
    click.echo(f"Seed {seed}, lineage {origin.lineage}, born in generation {origin.generation}: {score}")


@click.command(epilog=ROBOT_HELP)
@click.argument("sources", metavar="ROBOT|RUN...", type=PATH, nargs=-1, required=True)
@click.option("--lineage", type=NUMBERS, metavar="N", help="Show this lineage's best, from 0. Several race.")
@click.option(
    "--generation",
    type=GENERATIONS,
    metavar="N",
    help="Show the best as of then. Several race: 0,100,200,last.",
)
@click.option(
    "--child", type=NUMBERS, metavar="N", help="Show the child with this serial number. Several race."
)
@click.option(
    "--race", is_flag=True, help="Race a folder's seeds or conditions, instead of showing each in turn."
)
@click.option("--video", type=PATH, metavar="FILE", help="Write a .gif or .mp4 instead; needs no display.")
@episode_options
@import_option
def replay(
    sources: tuple[Path, ...],
    lineage: list[int] | None,
    generation: list[int | str] | None,
    child: list[int] | None,
    race: bool,
    video: Path | None,
    assignments: dict[str, Any],
    **flags: Any,
) -> None:
    """Watch a robot's scored episode in the PyBullet window, or race several side by side.

    RUN is the folder of a run (finished or not), of a search with --seeds, or of an experiment.
    """
    from morpho.views import replay as view

    view.replay(
        *sources,
        lineage=lineage,
        generation=generation,
        child=child,
        race=race,
        video=video,
        announce=_announce,
        **given(assignments, **flags),
    )
    if video:
        click.echo(f"Wrote {video}")
