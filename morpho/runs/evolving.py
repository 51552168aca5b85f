"""Starting, resuming and extending searches."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from morpho.evolution.loop import search
from morpho.evolution.records import Totals
from morpho.evolution.settings import make_settings
from morpho.parallel.dispatch import Dispatcher, Share
from morpho.parallel.workers import Scheduler, start_workers
from morpho.runs.extending import extended, lengths_asked_for
from morpho.runs.libraries import changed_versions, library_versions
from morpho.runs.loading import RobotSource, with_fitness
from morpho.runs.moves import prepare_to_resume, restore_algorithm
from morpho.runs.new_run import create_run, locked
from morpho.runs.own_code import settings_with_code
from morpho.runs.run import Run
from morpho.runs.run_files import (
    PLOT_NAME,
    Snapshots,
    plot_lineages,
    warm_up_plots,
    write_archive,
    write_front,
)
from morpho.runs.same_function import remember_names, require_same_function
from morpho.runs.setting_up import read_config, set_up
from morpho.runs.sharing import share_problems
from morpho.settings.combined import OWN_CODE
from morpho.settings.unread import refuse_unread_settings
from morpho.support.arguments import PathLike
from morpho.support.errors import MorphoError, note

Watcher = Callable[[Run, Totals], None]


def evolve(
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: Scheduler = None,
    config: PathLike | None = None,
    start: RobotSource | None = None,
    fitness: Callable[..., Any] | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Run:
    """Run a search to its end, and return its `Run`.

    Args:
        out: A new folder for the run. The default is a fresh one under `runs/`.
        workers: How many processes to start. The default is one for each core.
        scheduler: The address of a Dask scheduler, or a Dask client, to use instead.
        config: A TOML file of settings.
        start: A robot to carry on evolving, in any form that `load` takes.
        fitness: A function of a trajectory, in place of a task. It returns a number or a tuple.
        watch: A function that is called with the run and its totals about once a second.
        **settings: Any setting, which overrides `config` and any `preset=`. Each of `encoding`, `task`,
            `engine`, `algorithm`, `inputs`, `descriptors` and `problem` takes a name, or your own.
            `control=` names a preset or a Gymnasium environment, to evolve a controller in place of robots.

    Example:
        run = morpho.evolve(seed=20, algorithm="halving", engine="mujoco")
        morpho.replay(run)
    """
    with start_workers(workers, scheduler) as pool:  # first, so that the workers start up meanwhile
        planned = set_up([read_config(config), settings], start, fitness)
        refuse_unread_settings([planned.job])
        return carry_on(create_run(planned.settings, out, planned.founder), pool, watch, [])


def resume(
    folder: PathLike,
    *,
    workers: int | None = None,
    scheduler: Scheduler = None,
    generations: int | None = None,
    budget: int | None = None,
    fitness: Callable[..., Any] | None = None,
    same_function: bool = False,
    watch: Watcher | None = None,
    **code: Any,
) -> Run:
    """Carry a run on from its last checkpoint, or extend a finished one, and return its `Run`.

    A run that has been moved to another processor or to other library versions has its living robots scored
    again, and goes on with a note.

    Args:
        folder: The run or its folder.
        workers, scheduler, watch: As for `evolve`.
        generations: A new, greater length.
        budget: A new, greater total of steps, in place of `generations` for a run that has a budget.
        fitness: The fitness function that began it, if any.
        same_function: Vouch that your code is the same, though it seems to have changed.
        **code: The plug-ins of your own that began it, such as `encoding=Snake(6)`. Those that are imported
            and need no arguments are found by name.
    """
    stored = Run(folder).store.settings()
    # The `Run` that `evolve` returned still has the user's code.
    own = folder.settings.own_parts() if isinstance(folder, Run) else {}
    carried = {role: value for role, value in own.items() if not getattr(value, "is_absent", False)}
    run = Run.with_settings(folder, settings_with_code(stored, carried | with_fitness(code, fitness)))
    lengths = lengths_asked_for(run.settings, generations, budget)
    if not same_function:
        require_same_function(run.folder, stored, run.settings, [run])
    with start_workers(workers, scheduler) as pool:
        return carry_on(run, pool, watch, lengths)


def carry_on(run: Run, workers: Dispatcher, watch: Watcher | None, lengths: Sequence[int]) -> Run:
    """Finish a run, having extended it to each of `lengths` in turn."""
    with locked(run.folder):
        stored = run.store.settings()  # as it is now that nothing else can change it
        settings = run.settings
        if stored != settings.stored():
            settings = make_settings(stored | settings.own_parts())
        longer = extended(settings, lengths)
        has_changed = longer != settings or longer.stored().get(OWN_CODE) != stored.get(OWN_CODE)
        if longer is not run.settings:
            run = Run.with_settings(run.folder, longer)
        if absent := next((plugin for plugin in longer.plugins if plugin.is_absent), None):
            if has_changed or not run.is_finished:
                absent.refuse()
            return run
        with share_problems(workers, run.problem, [run.problem]) as pool:
            remember_names(run)
            _search(run, pool, watch, longer.stored() if has_changed else None)
            _finish(run, pool, workers)
    return run


def _search(run: Run, pool: Share, watch: Watcher | None, new_settings: dict[str, Any] | None) -> None:
    if new_settings or not run.is_finished:
        algorithm = prepare_to_resume(
            run.problem, run.store, pool, library_versions(run.settings), new_settings
        )
        _note_moves(run)
    else:
        algorithm, _ = restore_algorithm(run.problem, run.store)
    pool.warm_up()
    snapshots, totals = Snapshots(run), run.totals
    for checkpoint in chain([None], search(algorithm, totals, pool)):
        if checkpoint:
            run.store.checkpoint(checkpoint)
        snapshots.catch_up(totals)
        if watch:
            watch(run, totals)


def _note_moves(run: Run) -> None:
    if not (moves := run.moves):
        return
    before = moves[-2].versions if len(moves) > 1 else run.store.get("versions")
    changes = ", ".join(changed_versions(before, moves[-1].versions))
    cause = f"moved from {changes}" if changes else "gave other numbers, as it may on another processor,"
    note(
        f"{run.folder} {cause} at generation {moves[-1].generation}, so its living {run.kind.noun}s were "
        "scored again; the result may differ from an unbroken run's"
    )


def _finish(run: Run, pool: Share, workers: Dispatcher) -> None:
    """Save the champion, and only then the files that matter less."""
    if run.totals.best_fitness is None:
        raise MorphoError(
            f"every {run.kind.noun} in {run.folder} diverged or scored NaN; try settings nearer the defaults"
        )
    was_finished = run.is_finished
    if not was_finished:
        warm_up_plots()
        run.best().finished(pool, workers).save(run.champion)
    if run.algorithm.keeps_archive:
        write_archive(run)
    if run.store.details([run.totals.best_serial or 0]) and run.best().objectives:
        write_front(run)
    plot = run.folder / PLOT_NAME
    # An extension that was stopped just after it saved its champion has left the shorter run's plot.
    if not (was_finished and plot.exists() and plot.stat().st_mtime >= run.champion.stat().st_mtime):
        plot_lineages(run)
