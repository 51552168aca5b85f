"""`morpho report`"""

from pathlib import Path

import click

from morpho.cli.options import PATH


@click.command()
@click.argument("sources", metavar="RUN...", type=PATH, nargs=-1, required=True)
@click.option(
    "--out", type=PATH, metavar="FILE", help="[default: report.html, in the run's folder if there is one]"
)
@click.option("--figures", type=PATH, metavar="DIR", help="Also save each figure here, as PNG and SVG.")
@click.option("--history", type=PATH, metavar="FILE", help="Also save a .csv with a row for every child.")
def report(sources: tuple[Path, ...], out: Path | None, figures: Path | None, history: Path | None) -> None:
    """Write one HTML page about a run, or comparing several. It opens offline.

    RUN is the folder of a run (finished or not), of a search with --seeds, or of an experiment; or a robot.
    """
    from morpho.views.report import page

    for path in filter(
        None, [page.report(*sources, out=out, figures=figures, history=history), figures, history]
    ):
        click.echo(f"Wrote {path}")
