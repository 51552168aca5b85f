"""The progress bar of a search."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from morpho.evolution.records import Totals
from morpho.runs.evolving import Watcher
from morpho.runs.run import Run

_SECONDS_BETWEEN_LOG_LINES = 30
_TICKS = 10**9


@contextmanager
def progress_bar(name_of: Callable[[Run], str]) -> Iterator[Watcher]:
    """Yield a `watch` function that shows each run's progress on standard error.

    It draws a bar in a terminal, and prints occasional lines in a log. `name_of` gives each run's label.
    """
    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=16),
        TextColumn(
            "gen {task.fields[generation]}  best {task.fields[best]}  {task.fields[rate]:.0f} scored/s"
        ),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    with progress if progress.console.is_terminal else nullcontext():
        yield _Bars(progress, name_of).watch


@dataclass
class _Bar:
    task: TaskID
    began: float
    last_logged: float
    evaluations_before: int


class _Bars:
    """Keeps a progress bar for each run that is under way."""

    def __init__(self, progress: Progress, name_of: Callable[[Run], str]) -> None:
        self._progress = progress
        self._name_of = name_of
        self._bars: dict[Run, _Bar] = {}

    def watch(self, run: Run, totals: Totals) -> None:
        """Add, update or remove a run's bar to match its latest totals."""
        progress, bar = self._progress, self._bars.get(run)
        now, done = (
            time.monotonic(),
            int(_TICKS * (totals.is_solved or run.plan.share_done(totals.children, totals.steps))),
        )
        length = "" if run.plan.has_budget else f"/{run.settings.generations}"
        fields: dict[str, Any] = {
            "generation": f"{totals.generation}{length}",
            "best": "-" if totals.best_fitness is None else f"{totals.best_fitness:.5g}",
            "rate": (totals.evaluations - bar.evaluations_before) / (now - bar.began) if bar else 0.0,
        }
        if not bar:
            if done < _TICKS:
                task = progress.add_task(self._name_of(run), total=_TICKS, completed=done, **fields)
                self._bars[run] = _Bar(task, now, now, totals.evaluations)
            return
        progress.update(bar.task, completed=done, refresh=True, **fields)
        is_due = not progress.console.is_terminal and now - bar.last_logged > _SECONDS_BETWEEN_LOG_LINES
        if is_due or done == _TICKS:
            bar.last_logged = now
            progress.console.print(progress.make_tasks_table(t for t in progress.tasks if t.id == bar.task))
        if done == _TICKS:
            progress.remove_task(self._bars.pop(run).task)
