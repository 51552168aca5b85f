"""`morpho replay`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from morpho.cli.options import PATH

if TYPE_CHECKING:
    from morpho.api.champion import Champion


def _announce(champion: "Champion") -> None:
    score = "diverged" if champion.fitness is None else f"fitness {champion.fitness:.2f}"
    seed, origin = champion.settings.seed, champion.origin
    click.echo(f"Seed {seed}, lineage {origin.lineage}, born in generation {origin.generation}: {score}")


@click.command()
@click.argument("source", metavar="ROBOT|RUN", type=PATH)
@click.option("--lineage", type=int, help="Show this lineage's best, counting from 0.")
@click.option("--generation", type=int, help="Show the best as of this generation.")
@click.option("--video", type=PATH, metavar="FILE", help="Write a .gif or .mp4 instead; needs no display.")
def replay(source: Path, lineage: int | None, generation: int | None, video: Path | None) -> None:
    """Watch a robot's scored episode in the PyBullet window.

    Give a champion's .pkl file, a run's folder (finished or not), or the folder of a search with --seeds.
    """
    from morpho.views import replay as view

    view.replay(source, lineage=lineage, generation=generation, video=video, announce=_announce)
    if video:
        click.echo(f"Wrote {video}")
