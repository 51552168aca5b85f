"""`morpho experiment`"""

from pathlib import Path

import click

from morpho.cli.options import PATH, import_option, scheduler_option, workers_option


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--out", type=PATH, metavar="DIR", help="The experiment's folder.  [default: runs/ and the file's name]"
)
@workers_option
@scheduler_option
@import_option
def experiment(file: Path, out: Path | None, workers: int | None, scheduler: str | None) -> None:
    """Run every condition and seed in a TOML file, and compare them in a report.

    Run it again to carry on: it skips what is done. The examples/ folder has files to start from.
    """
    from morpho.views.experiment import experiment
    from morpho.views.progress import progress_bar

    try:
        with progress_bar(lambda run: f"{run.folder.parent.name}, seed {run.settings.seed}") as watch:
            outcome = experiment(file, out=out, workers=workers, scheduler=scheduler, watch=watch)
    except KeyboardInterrupt:
        click.echo("Stopped. Run the same command again to carry on.", err=True)
        raise
    for sentence in outcome.conclusions:
        click.echo(sentence)
    click.echo(f"Wrote {outcome.report}")
