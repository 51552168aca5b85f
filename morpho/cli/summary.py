"""What the commands print."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from morpho.cli.options import IMPORTED
from morpho.support.errors import shell_command

if TYPE_CHECKING:
    from morpho.evolution.problem import Problem
    from morpho.evolution.records import Totals
    from morpho.runs.evolved import Evolved
    from morpho.runs.evolving import Watcher
    from morpho.runs.run import Run


def command_line(command: str, path: Path) -> str:
    """Return a command that works in the user's shell, whether or not morpho's environment is active."""
    context = click.get_current_context(silent=True)
    imports = [
        word
        for module in (context.meta.get(IMPORTED, []) if context else [])
        for word in ("--import", module)
    ]
    program = shutil.which("morpho")
    is_on_path = program is not None and Path(program).parent == Path(sys.executable).parent
    python = Path(sys.executable)
    if python.is_relative_to(Path.cwd()):
        python = python.relative_to(Path.cwd())
    return shell_command(
        *(["morpho"] if is_on_path else [str(python), "-m", "morpho"]), command, str(path), *imports
    )


@contextmanager
def watching(several_seeds: bool) -> Iterator["Watcher"]:
    """Show progress, and on Ctrl-C say how to carry on."""
    from morpho.views.progress import progress_bar

    folder = None
    try:
        with progress_bar(lambda run: f"seed {run.settings.seed}") as draw:

            def watch(run: "Run", totals: "Totals") -> None:
                nonlocal folder
                folder = run.folder.parent if several_seeds else run.folder
                draw(run, totals)

            yield watch
    except KeyboardInterrupt:
        if folder:
            click.echo(f"Stopped. Carry on with: {command_line('resume', folder)}", err=True)
        raise


def print_scores(scores: dict[str, Any], kind: "type[Evolved]", problem: "Problem[Any]") -> None:
    """Print a champion's scores in words."""
    for line in kind.score_lines(scores, problem):
        click.echo(line)
    if objectives := scores.get("objectives"):
        labels = problem.task.objective_labels(len(objectives))
        click.echo(
            "Scores   "
            + ", ".join(f"{label}: {value:.5g}" for label, value in zip(labels, objectives, strict=True))
        )


def print_run(run: "Run", as_json: bool) -> None:
    """Print a finished run's result, and what to do next."""
    summary = run.summary()
    if as_json:
        click.echo(json.dumps(summary))
        return
    print_scores(summary, run.kind, run.problem)
    if "front" in summary:
        click.echo(
            f"Front    {summary['front']} that nothing dominates, listed in {run.folder / 'front.csv'}"
        )
    click.echo(
        f"Search   seed {summary['seed']}, {summary['generations']} generations, "
        f"{summary['evaluations']} {run.kind.noun}s, {summary['diverged']} diverged"
        + (f", {summary['stopped']} stopped early" if summary["stopped"] else "")
    )
    if run.kind.can_replay:
        click.echo(f"Watch the champion: {command_line('replay', run.champion)}")
    click.echo(f"See how it evolved: {command_line('report', run.folder)}")


def print_seeds(runs: Sequence["Run"], as_json: bool) -> None:
    """Print a table of several seeds' results, and what to do next."""
    from morpho.evolution.fitness import cost

    summaries = [run.summary() for run in runs]
    if as_json:
        best = min(summaries, key=lambda summary: cost(runs[0].problem, summary["fitness"]))
        sums = {
            name: sum(each[name] for each in summaries)
            for name in ("evaluations", "steps", "wasted_steps", "diverged", "stopped")
        }
        click.echo(json.dumps(best | sums | {"runs": summaries}))
        return
    columns = [
        name
        for name in ("seed", "fitness", "metres", "retest", "retest_metres", "judge_retest", "diverged")
        if name in summaries[0]
    ]
    click.echo("".join(f"{name:>15}" for name in columns))
    for summary in summaries:
        cells = (summary[name] for name in columns)
        click.echo("".join(f"{cell:15.5g}" if isinstance(cell, float) else f"{cell!s:>15}" for cell in cells))
    if runs[0].kind.can_replay:
        click.echo(f"Watch the champions: {command_line('replay', runs[0].folder.parent)}")
    click.echo(f"See how they evolved: {command_line('report', runs[0].folder.parent)}")
