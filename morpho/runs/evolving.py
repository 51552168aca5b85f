"""Starting, resuming and extending searches."""

from collections.abc import Callable, Sequence
from typing import Any

from morpho.support.arguments import PathLike, as_path, as_whole_number
from morpho.runs.libraries import library_versions
from morpho.runs.loading import RobotSource
from morpho.runs.new_run import create_run, locked
from morpho.runs.run import Run
from morpho.runs.run_files import PLOT_NAME, Snapshots, plot_lineages, warm_up_plots, write_archive
from morpho.runs.same_function import remember_names, require_same_function
from morpho.runs.setting_up import read_config, search_job, set_up
from morpho.settings.layering import validate_settings
from morpho.settings.unread import refuse_unread_settings
from morpho.parallel.workers import Scheduler, start_workers
from morpho.support.errors import MorphoError, note
from morpho.parallel.dispatch import Dispatcher, Share
from morpho.evolution.loop import search
from morpho.runs.moves import changed_versions, settle_in
from morpho.evolution.own_problem import OwnProblem
from morpho.evolution.plan import Plan
from morpho.evolution.settings import SearchSettings
from morpho.runs.store import Totals
from morpho.robots.tasks.all import FitnessFunction

Watcher = Callable[[Run, Totals], None]


def evolve(
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: Scheduler = None,
    config: PathLike | None = None,
    start: RobotSource | None = None,
    fitness: FitnessFunction | None = None,
    problem: OwnProblem | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Run:
    """Run a search in the new folder `out`, by default a fresh one under `runs/`.

    Any setting may be given by name, and overrides the TOML file `config`. `start` is a robot to carry on
    evolving. `watch` is called with the run and its totals about once a second.

    `fitness` scores a robot's trajectory in place of a task. In place of robots, `control=` names a preset
    or a Gymnasium environment, and `problem` gives your own genomes.
    """
    code = problem or fitness
    with start_workers(workers, scheduler) as pool:  # first, so that the workers start up meanwhile
        layers = [read_config(config), settings]
        chosen, founder = set_up(layers, start, code)
        refuse_unread_settings([search_job(layers, chosen, founder)])
        return carry_on(create_run(chosen, out, founder), pool, watch, code, [])


def resume(
    folder: PathLike,
    *,
    workers: int | None = None,
    scheduler: Scheduler = None,
    generations: int | None = None,
    fitness: FitnessFunction | None = None,
    problem: OwnProblem | None = None,
    same_function: bool = False,
    watch: Watcher | None = None,
) -> Run:
    """Carry a run on from its last checkpoint. `generations` gives it a new, greater length.

    Give the `fitness` or `problem` that began it, if any. One that seems to have changed is refused, unless
    you vouch for it with `same_function`. A run that has been moved to another processor or to other library
    versions has its living robots scored again, and goes on with a note.
    """
    length = as_whole_number("generations", generations)
    run = Run(as_path(folder))
    if not same_function:
        require_same_function(run.folder, run.settings, [run], problem or fitness)
    with start_workers(workers, scheduler) as pool:
        return carry_on(run, pool, watch, problem or fitness, [] if length is None else [length])


def carry_on(
    run: Run, workers: Dispatcher, watch: Watcher | None, code: object, lengths: Sequence[int]
) -> Run:
    """Finish a run, having extended it to each of `lengths` in turn."""
    problem, versions = run.problem_with(code), library_versions(run.settings)
    for_workers = {name: number for name, number in versions.items() if name != "python"}
    with locked(run.folder), workers.share(problem, run.settings.worker_timeout, for_workers) as pool:
        run = Run(run.folder)  # as it is now that nothing else can change it
        settings = extended(run.settings, lengths)
        remember_names(run, code)
        new_settings = None if settings == run.settings else settings.plain()
        if new_settings or not run.is_finished:
            settle_in(run.problem, run.plan, run.store, pool, versions, new_settings)
            run = Run(run.folder)
            _note_moves(run)
        snapshots = Snapshots(run)
        for totals in search(run.problem, run.plan, run.store, pool):
            snapshots.catch_up(totals)
            if watch:
                watch(run, totals)
        _finish(run, pool)
    return run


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


def _finish(run: Run, pool: Share) -> None:
    """Save the champion, and only then the files that matter less."""
    if run.totals.best_fitness is None:
        raise MorphoError(
            f"every {run.kind.noun} in {run.folder} diverged or scored NaN; try settings nearer the defaults"
        )
    was_finished = run.is_finished
    if not was_finished:
        warm_up_plots()
        run.best().crowned(pool).save(run.champion)
    if run.settings.algorithm == "map-elites":
        write_archive(run)
    plot = run.folder / PLOT_NAME
    # An extension that was stopped just after it saved its champion has left the shorter run's plot.
    if not (was_finished and plot.exists() and plot.stat().st_mtime >= run.champion.stat().st_mtime):
        plot_lineages(run)


def extended(settings: SearchSettings, lengths: Sequence[int]) -> SearchSettings:
    for length in lengths:
        if Plan(settings, 1).has_budget:
            raise MorphoError("a run with a budget of steps cannot be extended; start a new search --from it")
        if length < settings.generations:
            raise MorphoError(
                f"this run is planned for {settings.generations} generations; it can only be made longer"
            )
        if length > settings.generations:
            past = (*settings.earlier_lengths, settings.generations)
            settings = validate_settings(
                type(settings), settings.plain(), {"generations": length, "earlier_lengths": past}
            )
    return settings
