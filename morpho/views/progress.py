"""The progress bar of a search."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from morpho.api.evolving import Watcher
from morpho.api.run import Run
from morpho.evolution.store import Totals

_SECONDS_BETWEEN_LOG_LINES = 30
_TICKS = 10**9


@contextmanager
def progress_bar() -> Iterator[Watcher]:
    """A `watch` function that draws on standard error: a bar in a terminal, a few lines in a log."""
    progress = Progress(
        TextColumn("{task.description}"),
        BarColumn(bar_width=16),
        TextColumn(
            "gen {task.fields[generation]}  best {task.fields[best]}  {task.fields[rate]:.0f} robots/s"
        ),
        TimeRemainingColumn(),
        TextColumn("left"),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    with progress if progress.console.is_terminal else nullcontext():
        yield _Bar(progress).watch


class _Bar:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._run: Run | None = None
        self._task = TaskID(0)
        self._began = self._last_logged = 0.0
        self._evaluations_before = 0

    def watch(self, run: Run, totals: Totals) -> None:
        now, done = time.monotonic(), int(_TICKS * run.plan.share_done(totals.children, totals.steps))
        fields: dict[str, Any] = {
            "generation": totals.generation
            if run.plan.has_budget
            else f"{totals.generation}/{run.settings.generations}",
            "best": "-" if totals.best_fitness is None else f"{totals.best_fitness:.2f}",
            "rate": 0.0,
        }
        if run != self._run:
            if self._run:
                self._progress.remove_task(self._task)
            self._run, self._began, self._last_logged, self._evaluations_before = (
                run,
                now,
                now,
                totals.evaluations,
            )
            self._task = self._progress.add_task(
                f"seed {run.settings.seed}", total=_TICKS, completed=done, **fields
            )
            return
        fields["rate"] = (totals.evaluations - self._evaluations_before) / (now - self._began)
        self._progress.update(self._task, completed=done, refresh=True, **fields)
        if not self._progress.console.is_terminal and (
            done == _TICKS or now - self._last_logged > _SECONDS_BETWEEN_LOG_LINES
        ):
            self._last_logged = now
            self._progress.console.print(self._progress.get_renderable())
