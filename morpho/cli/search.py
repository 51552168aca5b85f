"""`morpho search`"""

from pathlib import Path
from typing import Any

import click

from morpho.cli.options import PATH, ROBOT_HELP, episode_options, given, import_option, search_options
from morpho.cli.summary import print_run, print_seeds, watching


@click.command(epilog=ROBOT_HELP)
@click.option(
    "--algorithm",
    metavar="NAME",
    help="islands and halving are the strongest; `morpho settings` lists all.  [default: hill-climber]",
)
@click.option("--encoding", metavar="NAME", help="tree, cppn, voxels or your own.  [default: tree]")
@click.option("--problem", metavar="NAME", help="A problem of your own, in place of robots.")
@click.option(
    "--from", "start", type=PATH, metavar="ROBOT", multiple=True, help="Carry on evolving this robot."
)
@click.argument("other_file", metavar="", type=PATH, required=False)
@click.option(
    "--mutate", metavar="PART", help="both, brain or body.  [default: both, or a URDF robot's brain]"
)
@episode_options
@search_options
@import_option
def search(start: tuple[Path, ...], other_file: Path | None, **options: Any) -> None:
    """Evolve a robot: by default, to walk toward a target on flat ground."""
    if other_file and len(start) != 1:
        raise click.UsageError(
            f"Got an unexpected argument, {other_file}; a robot to start from follows --from."
        )
    run_search((*start, *filter(None, [other_file])) or None, **options)


def run_search(
    start: Any,
    seeds: list[int] | None,
    config: Path | None,
    out: Path | None,
    workers: int | None,
    scheduler: str | None,
    assignments: dict[str, Any],
    as_json: bool,
    **flags: Any,
) -> None:
    """Run one search, or one for each seed, and print the result."""
    from morpho.runs.evolving import evolve
    from morpho.runs.seed_sets import evolve_seeds

    options = {
        "out": out,
        "workers": workers,
        "scheduler": scheduler,
        "config": config,
        "start": start,
    } | given(assignments, **flags)
    if seeds is None:
        with watching(several_seeds=False) as watch:
            run = evolve(watch=watch, **options)
        print_run(run, as_json)
    else:
        with watching(several_seeds=True) as watch:
            runs = evolve_seeds(seeds, watch=watch, **options)
        print_seeds(runs, as_json)
