"""`morpho show`"""

from pathlib import Path

import click

from morpho.cli.options import PATH, ROBOT_HELP, import_option, robot_argument


@click.command(epilog=ROBOT_HELP)
@robot_argument
@click.option("--picture", type=PATH, metavar="FILE", help="Also save a .png of it.")
@import_option
def show(robot: tuple[Path, ...], picture: Path | None) -> None:
    """Print a robot's tree of links and the size of its brain."""
    from morpho.views.show import show

    click.echo(show(robot, picture=picture))
    if picture:
        click.echo(f"Wrote {picture}")
