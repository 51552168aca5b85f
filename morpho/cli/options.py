"""Options that several commands share."""

import sys
import tomllib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from morpho.support.errors import MorphoError, note
from morpho.support.files import proper_name
from morpho.support.reserved import API_ARGUMENTS


class _UserPath(click.Path):
    """Shells leave the `~` of `--out=~/runs` alone."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return Path(value).expanduser()


class _Numbers(click.types.StringParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from morpho.support.arguments import as_numbers

        try:
            return as_numbers(value)
        except MorphoError as error:
            self.fail(f"{error}.", param, ctx)


class _Generations(click.types.StringParamType):
    """Numbers, among which the word `last` may stand."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from morpho.support.arguments import LAST, as_numbers, is_last

        try:
            return [
                each for part in value.split(",") for each in ([LAST] if is_last(part) else as_numbers(part))
            ]
        except MorphoError as error:
            self.fail(f"{error}; the word {LAST} may be in the list too.", param, ctx)


IMPORTED = "morpho.imported"  # where click's context lists what `--import` was given
PATH = _UserPath()
NUMBERS = _Numbers()
GENERATIONS = _Generations()


def _parse_assignments(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, Any]:
    values = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if name in API_ARGUMENTS:
            raise click.BadParameter(f"{name} is not a setting; `morpho settings` lists them.")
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


def _import_all(context: click.Context, option: click.Parameter, modules: tuple[str, ...]) -> None:
    for module in modules:
        import_plugin(module)


def given(assignments: dict[str, Any], **flags: Any) -> dict[str, Any]:
    """Return the settings of `--set` and of the flags that were used."""
    used = {name: value for name, value in flags.items() if value is not None}
    return {name: value for name, value in assignments.items() if proper_name(name) not in used} | used


set_option = click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse_assignments,
    help="Change any setting; `morpho settings` lists them. May be repeated.",
)
workers_option = click.option("--workers", type=int, help="Worker processes.  [default: one for each core]")
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers instead."
)
import_option = click.option(
    "--import",
    metavar="MODULE",
    multiple=True,
    is_eager=True,
    expose_value=False,
    callback=_import_all,
    help="A module or .py file with plug-ins or environments of your own. May be repeated.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")


def episode_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that shape an episode. For a robot that is given, their defaults are its own."""
    options = [
        click.option("--engine", metavar="NAME", help="pybullet, rigid, mujoco, soft or your own."),
        click.option("--task", metavar="NAME", help="reach, travel, jump, steer, efficiency or your own."),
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
    return _with_all(options, command)


ROBOT_HELP = (
    "ROBOT is a champion's .pkl, a TOML robot, a ready-made name such as hexapod, a run's folder, "
    "voxels in a .npy, .vxa or .vxd file, or ludobots files: a folder, or the paths of a .urdf and an .nndf."
)
robot_argument = click.argument("robot", metavar="ROBOT", type=PATH, nargs=-1, required=True)


def search_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that every kind of search has."""
    options = [
        click.option(
            "--seed", type=int, help="The same seed gives the same run.  [default: drawn at random]"
        ),
        click.option(
            "--seeds", type=NUMBERS, metavar="A-B", help="Run one trial for each seed, such as 20-29."
        ),
        click.option("--generations", type=int, help="Length of the run; for robots, 500 by default."),
        click.option("--budget", type=int, metavar="STEPS", help="Length of the run in steps instead."),
        click.option("--population", type=int, help="Candidates in a generation; for robots, 10 by default."),
        click.option(
            "--preset",
            metavar="NAME",
            help="A named set of defaults, such as fast or voxels, or a .toml file.",
        ),
        click.option(
            "--config", type=PATH, metavar="FILE", help="A TOML file of settings; other options override it."
        ),
        click.option(
            "--out", type=PATH, metavar="DIR", help="A new folder for the run.  [default: one under runs/]"
        ),
        workers_option,
        scheduler_option,
        json_option,
    ]
    return _with_all(options, command)


def _with_all(options: list[Any], command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command


def import_plugin(module: str) -> None:
    """Import a module by its name or its path. Only what the user types leads here, and never a file."""
    folder, name = Path.cwd(), module.strip()
    if name.lower().endswith(".py"):
        if not (path := Path(name).expanduser().resolve()).is_file():
            raise MorphoError(f"cannot import {module}: there is no such file; check the path")
        folder, name = path.parent, path.stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # where the workers will look, too
    try:
        imported = import_module(name)
    except (ImportError, TypeError, ValueError, SyntaxError) as error:
        raise MorphoError(
            f"cannot import {module}: {error}; check it, and install it or give the path of its .py file"
        ) from error
    if context := click.get_current_context(silent=True):
        context.meta.setdefault(IMPORTED, []).append(module)
    beside = folder / f"{name}.py"
    if beside.is_file() and Path(getattr(imported, "__file__", None) or "").resolve() != beside.resolve():
        raise MorphoError(f"cannot import {module}, as another module is named {name}; rename your file")
    for kind in vars(imported).values():
        if getattr(kind, "__module__", "") == name and (taken := getattr(kind, "taken_name", "")):
            note(f"{taken} is the name of a built-in {kind.role}, so yours is {kind.name}")
