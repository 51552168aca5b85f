"""What the commands print."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from morpho.support.errors import shell_command

if TYPE_CHECKING:
    from morpho.evolution.fitness import Measure
    from morpho.evolution.records import Totals
    from morpho.robots.task import Task
    from morpho.runs.evolving import Watcher
    from morpho.runs.run import Run


def command_line(command: str, path: Path) -> str:
    """A command that works in the user's shell, whether or not morpho's environment is active."""
    program = shutil.which("morpho")
    is_on_path = program is not None and Path(program).parent == Path(sys.executable).parent
    python = Path(sys.executable)
    if python.is_relative_to(Path.cwd()):
        python = python.relative_to(Path.cwd())
    return shell_command(*(["morpho"] if is_on_path else [str(python), "-m", "morpho"]), command, str(path))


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


def print_scores(scores: dict[str, Any], task: "Measure") -> None:
    from morpho.robots.task import Task

    if isinstance(task, Task):
        _print_robot_scores(scores, task)
        return
    click.echo(f"Fitness  {scores['fitness']:.5g}" if scores["fitness"] is not None else "Fitness  none")
    threshold = scores.get("threshold")
    verdict = (
        ""
        if threshold is None
        else f"; the threshold of {threshold:g} is {'met' if scores['retest'] >= threshold else 'not met'}"
    )
    click.echo(f"Retest   {scores['retest']:.5g}, on average over unseen episodes{verdict}")


def _print_robot_scores(scores: dict[str, Any], task: "Task") -> None:
    def described(fitness: float, metres: float) -> str:
        if task.lower_is_better:
            return f"{fitness:.2f} {task.unit}, {metres:.2f} m gained"
        return f"{fitness:.4g} {task.unit}" + f", {metres:.2f} m toward the target" * task.has_target

    if scores["fitness"] is None:
        click.echo("Fitness  none: the episode diverged")
    else:
        click.echo(f"Fitness  {described(scores['fitness'], scores['metres'])}")
    diverged = f" ({scores['retests_diverged']} diverged)" if scores["retests_diverged"] else ""
    retest = described(scores["retest"], scores["retest_metres"])
    click.echo(f"Retest   {retest}, on average over nudged starts{diverged}")
    click.echo(f"Ran with {task.settings.run_with_text}, in {task.settings.engine}")


def print_run(run: "Run", as_json: bool) -> None:
    summary = run.summary()
    if as_json:
        click.echo(json.dumps(summary))
        return
    print_scores(summary, run.problem.task)
    click.echo(
        f"Search   seed {summary['seed']}, {summary['generations']} generations, "
        f"{summary['evaluations']} {run.kind.noun}s, {summary['diverged']} diverged"
        + (f", {summary['stopped']} stopped early" if summary["stopped"] else "")
    )
    click.echo(f"Watch the champion: {command_line('replay', run.champion)}")
    click.echo(f"See how it evolved: {command_line('report', run.folder)}")


def print_seeds(runs: Sequence["Run"], as_json: bool) -> None:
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
        for name in ("seed", "fitness", "metres", "retest", "retest_metres", "diverged")
        if name in summaries[0]
    ]
    click.echo("".join(f"{name:>15}" for name in columns))
    for summary in summaries:
        cells = (summary[name] for name in columns)
        click.echo("".join(f"{cell:15.5g}" if isinstance(cell, float) else f"{cell!s:>15}" for cell in cells))
    click.echo(f"Watch the champions: {command_line('replay', runs[0].folder.parent)}")
    click.echo(f"See how they evolved: {command_line('report', runs[0].folder.parent)}")
