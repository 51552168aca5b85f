"""Starting, resuming and extending searches."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from morpho.api.arguments import PathLike, as_path, as_whole_number
from morpho.api.loading import RobotSource
from morpho.api.new_run import create_run, library_versions, locked
from morpho.api.run import Run
from morpho.api.run_files import PLOT_NAME, Snapshots, plot_lineages, write_archive
from morpho.api.setting_up import read_config, set_up
from morpho.api.settings import validate_settings
from morpho.api.workers import Scheduler, start_workers
from morpho.errors import MorphoError
from morpho.evolution.dispatch import Dispatcher, Share
from morpho.evolution.loop import search
from morpho.evolution.own_problem import OwnProblem
from morpho.evolution.plan import Plan
from morpho.evolution.settings import SearchSettings
from morpho.evolution.store import Totals
from morpho.locomotion.tasks import FitnessFunction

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
        chosen, founder = set_up([read_config(config), settings], start, code)
        return carry_on(create_run(chosen, out, founder), pool, watch, code, [])


def resume(
    folder: PathLike,
    *,
    workers: int | None = None,
    scheduler: Scheduler = None,
    generations: int | None = None,
    fitness: FitnessFunction | None = None,
    problem: OwnProblem | None = None,
    watch: Watcher | None = None,
) -> Run:
    """Carry a run on from its last checkpoint. `generations` gives it a new, greater length."""
    length = as_whole_number("generations", generations)
    run = Run(as_path(folder))
    with start_workers(workers, scheduler) as pool:
        return carry_on(run, pool, watch, problem or fitness, [] if length is None else [length])


def carry_on(
    run: Run, workers: Dispatcher, watch: Watcher | None, code: object, lengths: Sequence[int]
) -> Run:
    """Finish a run, having extended it to each of `lengths` in turn."""
    versions = {name: number for name, number in library_versions(run.settings).items() if name != "python"}
    with (
        locked(run.folder),
        workers.share(run.problem_with(code), run.settings.worker_timeout, versions) as pool,
    ):
        run = Run(run.folder)  # as it is now that nothing else can change it
        settings = extended(run.settings, lengths)
        if settings != run.settings or not run.is_finished:
            _check_that_scores_repeat(run, pool)
        if settings != run.settings:
            run.store.replace_settings(settings.plain())
            run = Run(run.folder)
        snapshots = Snapshots(run)
        for totals in search(run.problem, run.plan, run.store, pool):
            snapshots.catch_up(totals)
            if watch:
                watch(run, totals)
        _finish(run, pool)
    return run


def _finish(run: Run, pool: Share) -> None:
    champion = run.best()
    if run.totals.best_fitness is None:
        raise MorphoError(
            f"every {run.kind.noun} in {run.folder} diverged or scored NaN; try settings nearer the defaults"
        )
    if run.settings.algorithm == "map-elites":
        write_archive(run)
    if run.is_finished:
        if not (run.folder / PLOT_NAME).exists():
            plot_lineages(run)
        return
    with ThreadPoolExecutor(1) as background:
        plot = background.submit(plot_lineages, run)
        crowned = champion.crowned(pool)
    plot.result()
    crowned.save(run.champion)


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


def _check_that_scores_repeat(run: Run, pool: Share) -> None:
    """Children scored by other physics than their parents could not be fairly compared with them."""
    totals = run.totals
    if totals.best_serial is None:
        return
    best = run.revive(run.store.child(totals.best_serial))
    if (
        pool.submit(type(run.problem).evaluate, best.genome, best.starts, None).result().fitness
        != best.fitness
    ):
        now = library_versions(run.settings)
        changed = [
            f"{name} {then}" for name, then in run.store.get("versions").items() if now.get(name) != then
        ]
        changed += [
            f"{name} as it was, and free of randomness"
            for name in run.settings.plain("fitness_name").values()
            if name
        ]
        raise MorphoError(
            f"the best {run.kind.noun} of {run.folder} scores differently here than it did; "
            f"resume it on the kind of machine that began it{''.join(f', with {old}' for old in changed)}"
        )
