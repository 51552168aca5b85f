"""`morpho report`"""

from pathlib import Path
from typing import Any

import click

from morpho.cli.options import PATH, ROBOT_HELP, episode_options, given, import_option


@click.command(epilog=ROBOT_HELP)
@click.argument("sources", metavar="RUN|ROBOT...", type=PATH, nargs=-1, required=True)
@click.option(
    "--out", type=PATH, metavar="FILE", help="[default: report.html, in the run's folder if there is one]"
)
@click.option("--figures", type=PATH, metavar="DIR", help="Also save each figure here, as PNG and SVG.")
@click.option("--history", type=PATH, metavar="FILE", help="Also save a .csv with a row for every child.")
@episode_options
@import_option
def report(
    sources: tuple[Path, ...],
    out: Path | None,
    figures: Path | None,
    history: Path | None,
    assignments: dict[str, Any],
    **flags: Any,
) -> None:
    """Write one HTML page about a run, or comparing several. It opens offline.

    RUN is the folder of a run (finished or not), of a search with --seeds, or of an experiment.
    """
    from morpho.views.report import page

    written = page.report(*sources, out=out, figures=figures, history=history, **given(assignments, **flags))
    for path in filter(None, [written, figures, history]):
        click.echo(f"Wrote {path}")
