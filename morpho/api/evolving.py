"""Starting, resuming and extending searches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from morpho.api.arguments import PathLike, as_path, as_whole_number
from morpho.api.loading import RobotSource
from morpho.api.new_run import create_run, library_versions, locked
from morpho.api.run import Run
from morpho.api.run_files import PLOT_NAME, Snapshots, plot_lineages, write_archive
from morpho.api.setting_up import read_config, set_up
from morpho.api.settings import Settings, make_settings
from morpho.errors import MorphoError
from morpho.evolution.loop import search
from morpho.evolution.plan import Plan
from morpho.evolution.pool import Pool, Share, worker_count
from morpho.evolution.store import Totals
from morpho.locomotion.problem import Locomotion
from morpho.locomotion.retest import retest_nudges, summarise
from morpho.locomotion.tasks import FitnessFunction

Watcher = Callable[[Run, Totals], None]


def evolve(
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    config: PathLike | None = None,
    start: RobotSource | None = None,
    fitness: FitnessFunction | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Run:
    """Run a search in the new folder `out`, by default a fresh one under `runs/`.

    Any setting may be given by name, and overrides the TOML file `config`. `start` is a robot to carry on
    evolving. `fitness` scores a trajectory, the higher the better, in place of a task. `watch` is called with
    the run and its totals about once a second.
    """
    cores = workers_to_use(workers)
    chosen, founder = set_up([read_config(config), settings], start, fitness)
    return _carry_on_alone(create_run(chosen, out, founder), cores, watch, fitness)


def resume(
    folder: PathLike,
    *,
    workers: int | None = None,
    generations: int | None = None,
    fitness: FitnessFunction | None = None,
    watch: Watcher | None = None,
) -> Run:
    """Carry a run on from its last checkpoint. `generations` gives it a new, greater length."""
    length = as_whole_number("generations", generations)
    run = Run(as_path(folder))
    return _carry_on_alone(run, workers_to_use(workers), watch, fitness, [] if length is None else [length])


def workers_to_use(wanted: int | None) -> int:
    return worker_count(as_whole_number("workers", wanted))


def _carry_on_alone(
    run: Run,
    workers: int,
    watch: Watcher | None,
    fitness: FitnessFunction | None,
    lengths: Sequence[int] = (),
) -> Run:
    with Pool(workers, run.settings.worker_timeout) as pool:
        return carry_on(run, pool, watch, fitness, lengths)


def carry_on(
    run: Run, workers: Pool, watch: Watcher | None, fitness: FitnessFunction | None, lengths: Sequence[int]
) -> Run:
    """Finish a run, having extended it to each of `lengths` in turn."""
    with locked(run.folder), workers.share(Locomotion(run.settings, fitness, run.founder)) as pool:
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
            f"every robot in {run.folder} diverged or scored NaN; try settings nearer the defaults"
        )
    if run.settings.algorithm == "map-elites":
        write_archive(run)
    if run.is_finished:
        if not (run.folder / PLOT_NAME).exists():
            plot_lineages(run)
        return
    recording = pool.submit(Locomotion.record, champion.genome)
    retests = [pool.submit(Locomotion.run, champion.genome, nudge) for nudge in retest_nudges(run.settings)]
    plot_lineages(run)
    retest = summarise([episode.result() for episode in retests], run.problem.task)
    # Whatever starts selection used, a champion's own fitness is that of the episode that it replays.
    trajectory = recording.result()
    fitness = pool.submit(Locomotion.judge, trajectory, champion.robot).result().fitness
    replace(champion, fitness=fitness, starts=range(1), retest=retest, trajectory=trajectory).save(
        run.champion
    )


def extended(settings: Settings, lengths: Sequence[int]) -> Settings:
    for length in lengths:
        if Plan(settings, settings.steps_per_episode).has_budget:
            raise MorphoError("a run with a budget of steps cannot be extended; start a new search --from it")
        if length < settings.generations:
            raise MorphoError(
                f"this run is planned for {settings.generations} generations; it can only be made longer"
            )
        if length > settings.generations:
            past = (*settings.earlier_lengths, settings.generations)
            settings = make_settings(settings.plain(), {"generations": length, "earlier_lengths": past})
    return settings


def _check_that_scores_repeat(run: Run, pool: Share) -> None:
    """Children scored by other physics than their parents could not be fairly compared with them."""
    totals = run.totals
    if totals.best_serial is None:
        return
    best = run.revive(run.store.child(totals.best_serial))
    if pool.submit(Locomotion.evaluate, best.genome, best.starts).result().fitness != best.fitness:
        now = library_versions(run.settings.engine)
        changed = [
            f"{name} {then}" for name, then in run.store.get("versions").items() if now.get(name) != then
        ]
        changed += [f"{run.settings.fitness_name} as it was"] * (run.settings.task == "custom")
        raise MorphoError(
            f"the best robot of {run.folder} scores differently here than it did; "
            f"resume it on the kind of machine that began it{''.join(f', with {old}' for old in changed)}"
        )
