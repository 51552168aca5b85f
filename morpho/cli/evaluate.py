"""`morpho evaluate`"""

import json
from pathlib import Path
from typing import Any

import click

from morpho.cli.options import ROBOT_HELP, episode_options, given, import_option, json_option, robot_argument
from morpho.cli.summary import print_scores


@click.command(epilog=ROBOT_HELP)
@robot_argument
@episode_options
@json_option
@import_option
def evaluate(robot: tuple[Path, ...], assignments: dict[str, Any], as_json: bool, **flags: Any) -> None:
    """Score a robot, and retest it from nudged starts. Options replace its own settings."""

    from morpho.runs.loading import load

    champion = load(robot, **given(assignments, **flags))
    scores = champion.evaluation().summary()
    if as_json:
        click.echo(json.dumps(scores))
    else:
        print_scores(scores, type(champion), champion.problem)
