"""`morpho evaluate`"""

import json
from pathlib import Path
from typing import Any

import click

from morpho.cli.options import ROBOT_HELP, episode_options, given, json_option, robot_argument
from morpho.cli.summary import print_scores


@click.command(epilog=ROBOT_HELP)
@robot_argument
@episode_options
@json_option
def evaluate(robot: tuple[Path, ...], assignments: dict[str, Any], as_json: bool, **flags: Any) -> None:
    """Score a robot, and retest it from nudged starts. Options replace its own settings."""

    evaluation = evaluate(robot, **given(assignments, **flags))
    scores = evaluation.summary()
    if as_json:
        click.echo(json.dumps(scores))
    else:
        print_scores(scores, evaluation.task)
