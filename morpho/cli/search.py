"""`morpho search`"""

from pathlib import Path
from typing import Any

import click

from morpho.cli.options import (
    NUMBERS,
    PATH,
    given,
    json_option,
    set_option,
    task_option,
    terrain_option,
    workers_option,
)
from morpho.cli.summary import print_run, print_seeds, watching


@click.command()
@click.option("--seed", type=int, help="The same seed gives the same run.  [default: drawn at random]")
@click.option("--seeds", type=NUMBERS, metavar="A-B", help="Run one trial for each seed, such as 20-29.")
@click.option("--generations", type=int, help="Length of the run.  [default: 500]")
@click.option("--budget", type=int, metavar="STEPS", help="Length of the run in physics steps instead.")
@click.option("--population", type=int, help="Candidates in a generation.  [default: 10]")
@click.option("--steps", type=int, help="Steps of 1/240 s in an episode.  [default: 2000]")
@click.option("--engine", metavar="NAME", help="pybullet, mujoco or soft.  [default: pybullet]")
@click.option(
    "--algorithm",
    metavar="NAME",
    help="halving is the strongest; also random, afpo, map-elites, cma-es.  [default: hill-climber]",
)
@task_option
@terrain_option
@click.option("--from", "start", type=PATH, metavar="ROBOT", help="Carry on evolving this robot.")
@click.option(
    "--config", type=PATH, metavar="FILE", help="A TOML file of settings; other options override it."
)
@set_option
@click.option("--out", type=PATH, metavar="DIR", help="A new folder for the run.  [default: one under runs/]")
@workers_option
@json_option
def search(
    seeds: list[int] | None,
    config: Path | None,
    start: Path | None,
    assignments: dict[str, Any],
    out: Path | None,
    workers: int | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Evolve a robot: by default, to walk toward a target on flat ground."""
    from morpho.api.evolving import evolve
    from morpho.api.trials import evolve_seeds

    settings = given(assignments, **flags)
    if seeds is None:
        with watching(several_seeds=False) as watch:
            run = evolve(out=out, workers=workers, config=config, start=start, watch=watch, **settings)
        print_run(run, as_json)
    else:
        with watching(several_seeds=True) as watch:
            runs = evolve_seeds(
                seeds, out=out, workers=workers, config=config, start=start, watch=watch, **settings
            )
        print_seeds(runs, as_json)
