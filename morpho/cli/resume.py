"""`morpho resume`"""

from pathlib import Path
from typing import Any

import click

from morpho.cli.options import PATH, import_option, json_option, scheduler_option, workers_option
from morpho.cli.summary import print_run, print_seeds, watching


@click.command()
@click.argument("folder", metavar="RUN", type=PATH)
@click.option("--generations", type=int, help="Extend the run to this length.")
@click.option("--budget", type=int, metavar="STEPS", help="Extend a run that has a budget to this total.")
@click.option("--same-function", is_flag=True, help="Vouch that your imported code is unchanged.")
@workers_option
@scheduler_option
@json_option
@import_option
def resume(folder: Path, as_json: bool, **options: Any) -> None:
    """Carry on a stopped run, or extend a finished one.

    RUN is the folder of a run, or of a search with --seeds. On another processor, or with other library
    versions, its living robots are scored again first.
    """
    from morpho.runs import evolving, seed_sets
    from morpho.runs.run import SEEDS_NAME

    if not (folder / SEEDS_NAME).exists():
        with watching(several_seeds=False) as watch:
            run = evolving.resume(folder, watch=watch, **options)
        print_run(run, as_json)
    else:
        with watching(several_seeds=True) as watch:
            runs = seed_sets.resume_seeds(folder, watch=watch, **options)
        print_seeds(runs, as_json)
