"""`morpho export`"""

from pathlib import Path

import click

from morpho.cli.options import PATH


@click.command()
@click.argument("robot", type=PATH)
@click.argument("folder", metavar="DIR", type=PATH)
def export(robot: Path, folder: Path) -> None:
    """Write a robot as URDF and NNDF, with its ground.

    ROBOT is a champion's .pkl file, or a run's folder for its best so far.
    """
    from morpho.api import robots
    from morpho.formats.nndf import kinds_unknown_to_pyrosim
    from morpho.physics.blocks import EXPORTED_BLOCKS_AHEAD
    from morpho.physics.world import Nudge

    champion = robots.load(robot)
    for path in robots.export(champion, folder):
        click.echo(f"Wrote {path}")
    unwritten = champion.settings.plain(*robots.NOT_IN_EXPORTS)
    click.echo(f"Run them with: {', '.join(f'{name}={value}' for name, value in unwritten.items())}")
    if champion.settings.incline:
        x, y, z = Nudge(turn=champion.settings.uphill).rotation() @ champion.settings.gravity_vector
        click.echo(
            f"The ground is level, so make the slope by slanting gravity to ({x:.6g}, {y:.6g}, {z:.6g})."
        )
    if champion.settings.has_blocks:
        click.echo(f"The ground ends {EXPORTED_BLOCKS_AHEAD} blocks from the start.")
    if champion.settings.is_soft:
        click.echo(
            "URDF has no flesh, so this is the same body and brain with rigid links. It moves differently."
        )
    if unknown := kinds_unknown_to_pyrosim(champion.robot):
        click.echo(f"pyrosim cannot run this brain: it has no neurons of the types {', '.join(unknown)}.")
