"""`morpho export`"""

from pathlib import Path
from typing import Any

import click

from morpho.cli.options import PATH, ROBOT_HELP, episode_options, given, import_option, robot_argument


@click.command(epilog=ROBOT_HELP)
@robot_argument
@click.argument("folder", metavar="DIR", type=PATH)
@episode_options
@import_option
def export(robot: tuple[Path, ...], folder: Path, assignments: dict[str, Any], **flags: Any) -> None:
    """Write a robot as URDF, NNDF, MJCF and TOML, or a voxel robot as VXA, TOML and STL."""
    from morpho.robots.exporting import caveats, export, robot_to_export

    champion = robot_to_export(robot, **given(assignments, **flags))
    for line in [*(f"Wrote {path}" for path in export(champion, folder)), *caveats(champion)]:
        click.echo(line)
