"""`morpho evaluate`"""

import json
from pathlib import Path
from typing import Any

import click

from morpho.cli.options import PATH, given, json_option, set_option, task_option, terrain_option
from morpho.cli.summary import print_scores


@click.command()
@click.argument("robot", type=PATH)
@click.option("--engine", metavar="NAME", help="The physics engine.  [default: the robot's own]")
@click.option("--steps", type=int, help="Steps in an episode.  [default: the robot's own]")
@task_option
@terrain_option
@set_option
@json_option
def evaluate(robot: Path, assignments: dict[str, Any], as_json: bool, **flags: Any) -> None:
    """Score a robot, and retest it from nudged starts.

    ROBOT is a champion's .pkl file, or a run's folder for its best so far.
    """
    from morpho.api import robots

    evaluation = robots.evaluate(robot, **given(assignments, **flags))
    scores = evaluation.summary()
    if as_json:
        click.echo(json.dumps(scores))
    else:
        print_scores(scores, evaluation.task)
