"""`morpho search`"""

from pathlib import Path
from typing import Any

import click

from morpho.cli.options import (
    NUMBERS,
    PATH,
    episode_options,
    given,
    json_option,
    workers_option,
)
from morpho.cli.summary import print_run, print_seeds, watching


@click.command()
@click.option("--seed", type=int, help="The same seed gives the same run.  [default: drawn at random]")
@click.option("--seeds", type=NUMBERS, metavar="A-B", help="Run one trial for each seed, such as 20-29.")
@click.option("--generations", type=int, help="Length of the run.  [default: 500]")
@click.option("--budget", type=int, metavar="STEPS", help="Length of the run in physics steps instead.")
@click.option("--population", type=int, help="Candidates in a generation.  [default: 10]")
@click.option(
    "--algorithm",
    metavar="NAME",
    help="halving is the strongest; also random, afpo, map-elites, cma-es.  [default: hill-climber]",
)
@click.option(
    "--from",
    "start",
    type=PATH,
    metavar="ROBOT",
    multiple=True,
    help="Carry on evolving this robot, or this .urdf and .nndf.",
)
@click.argument("other_file", metavar="", type=PATH, required=False)
@click.option(
    "--mutate", metavar="PART", help="both, brain or body.  [default: both, or a URDF robot's brain]"
)
@click.option(
    "--config", type=PATH, metavar="FILE", help="A TOML file of settings; other options override it."
)
@episode_options
@click.option("--out", type=PATH, metavar="DIR", help="A new folder for the run.  [default: one under runs/]")
@workers_option
@json_option
def search(
    seeds: list[int] | None,
    config: Path | None,
    start: tuple[Path, ...],
    other_file: Path | None,
    assignments: dict[str, Any],
    out: Path | None,
    workers: int | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Evolve a robot: by default, to walk toward a target on flat ground."""
    from morpho.api.evolving import evolve
    from morpho.api.trials import evolve_seeds

    if other_file and len(start) != 1:
        raise click.UsageError(
            f"Got an unexpected argument, {other_file}; a robot to start from follows --from."
        )
    settings, robot = given(assignments, **flags), (*start, *filter(None, [other_file])) or None
    if seeds is None:
        with watching(several_seeds=False) as watch:
            run = evolve(out=out, workers=workers, config=config, start=robot, watch=watch, **settings)
        print_run(run, as_json)
    else:
        with watching(several_seeds=True) as watch:
            runs = evolve_seeds(
                seeds, out=out, workers=workers, config=config, start=robot, watch=watch, **settings
            )
        print_seeds(runs, as_json)
