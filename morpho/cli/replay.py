"""`morpho replay`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from morpho.cli.options import NUMBERS, PATH

if TYPE_CHECKING:
    from morpho.api.champion import Champion


def _announce(champion: "Champion") -> None:
    score = "diverged" if champion.fitness is None else f"fitness {champion.fitness:.5g}"
    seed, origin = champion.settings.seed, champion.origin
    click.echo(f"Seed {seed}, lineage {origin.lineage}, born in generation {origin.generation}: {score}")


@click.command()
@click.argument("sources", metavar="ROBOT|RUN...", type=PATH, nargs=-1, required=True)
@click.option("--lineage", type=NUMBERS, metavar="N", help="Show this lineage's best, from 0. Several race.")
@click.option(
    "--generation", type=NUMBERS, metavar="N", help="Show the best as of then. Several race: 0,100,200,500."
)
@click.option(
    "--race", is_flag=True, help="Race a folder's seeds or conditions, instead of showing each in turn."
)
@click.option("--video", type=PATH, metavar="FILE", help="Write a .gif or .mp4 instead; needs no display.")
def replay(
    sources: tuple[Path, ...],
    lineage: list[int] | None,
    generation: list[int] | None,
    race: bool,
    video: Path | None,
) -> None:
    """Watch a robot's scored episode in the PyBullet window, or race several side by side.

    Give a champion's .pkl file, or the folder of a run (finished or not), of --seeds, or of an experiment.
    """
    from morpho.views import replay as view

    view.replay(*sources, lineage=lineage, generation=generation, race=race, video=video, announce=_announce)
    if video:
        click.echo(f"Wrote {video}")
