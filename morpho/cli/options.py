"""Options that several commands share."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from morpho.errors import MorphoError


class _UserPath(click.Path):
    """Shells leave the `~` of `--out=~/runs` alone."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return Path(value).expanduser()


class _Numbers(click.types.StringParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from morpho.api.arguments import as_numbers

        try:
            return as_numbers(value)
        except MorphoError as error:
            self.fail(f"{error}.", param, ctx)


PATH = _UserPath()
NUMBERS = _Numbers()


def _parse_assignments(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Any]:
    values = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise click.BadParameter(f"{text!r} is not of the form KEY=VALUE.")
        try:
            values[name] = tomllib.loads(f"value = {f'[{value}]' if _is_bare_list(value) else value}")[
                "value"
            ]
        except (ValueError, RecursionError):
            values[name] = value  # a word, such as an engine's name
    return values


def _is_bare_list(value: str) -> bool:
    return "," in value and "[" not in value


def given(assignments: dict[str, Any], **flags: Any) -> dict[str, Any]:
    """The settings of `--set` and of the flags that were used."""
    from morpho.api.settings import with_proper_names

    return with_proper_names(assignments) | {
        name: value for name, value in flags.items() if value is not None
    }


set_option = click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse_assignments,
    help="Change any setting; `morpho settings` lists them. May be repeated.",
)
workers_option = click.option("--workers", type=int, help="Worker processes.  [default: one for each core]")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")


def episode_options(command: Callable[..., None]) -> Callable[..., None]:
    """For a robot that is given, their defaults are its own."""
    options = [
        click.option("--engine", metavar="NAME", help="pybullet, mujoco or soft."),
        click.option("--task", metavar="NAME", help="reach, travel, jump, steer or efficiency."),
        click.option("--terrain", metavar="NAME", help="flat, slope, steps or rough."),
        click.option("--steps", type=int, help="Steps of 1/240 s in an episode; at first 2000."),
        click.option(
            "--motor-torque", "--force", type=float, help="Most torque of a motor; at first 100 N·m."
        ),
        click.option(
            "--motor-range", "--range", type=float, help="A joint's turn each way; at first 0.4 rad."
        ),
        set_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


ROBOT_HELP = (
    "ROBOT is a champion's .pkl, a TOML robot, a ready-made name such as hexapod, a run's folder, "
    "or ludobots files: a folder, or the paths of a .urdf and an .nndf."
)
robot_argument = click.argument("robot", metavar="ROBOT", type=PATH, nargs=-1, required=True)
