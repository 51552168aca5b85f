"""`morpho control`"""

from pathlib import Path
from typing import Any

import click

from morpho.cli.options import PATH, import_option, import_plugin, search_options, set_option
from morpho.cli.search import run_search


@click.command()
@click.argument("source", metavar="PRESET|ENV_ID")
@click.option("--algorithm", metavar="NAME", help="[default: a preset's own, or cma-restarts]")
@click.option(
    "--from", "start", type=PATH, metavar="CONTROLLER", help="Carry on evolving this champion or run."
)
@click.option(
    "--steps", type=int, help="Most steps in an episode.  [default: a preset's, or the environment's]"
)
@set_option
@search_options
@import_option
def control(source: str, start: Path | None, **options: Any) -> None:
    """Evolve a network that controls a Gymnasium environment.

    An id such as CartPole-v1 gets morpho's own method, which stops once the environment is solved. The
    presets are classic recipes: cartpole, mountain-car, mountain-car-ctrnn and bipedal-walker.
    `morpho settings PRESET` prints one to copy, and the copy's path serves here too.
    """
    if ":" in source and not source.lower().endswith(".toml"):
        module, _, source = source.rpartition(":")
        import_plugin(module)
    run_search(start, control=source, **options)
