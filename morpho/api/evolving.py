"""Starting, resuming and extending searches."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from morpho.api.new_run import create_run, create_trials, library_versions, locked
from morpho.api.run import Run, find_runs
from morpho.api.run_files import Snapshots, plot_lineages, plot_seeds
from morpho.api.settings import Settings, make_settings, read_settings_file
from morpho.errors import MorphoError
from morpho.evolution.loop import search
from morpho.evolution.pool import Pool, worker_count
from morpho.evolution.store import Totals
from morpho.locomotion.problem import Locomotion
from morpho.locomotion.retest import retest_nudges, summarise

PathLike = str | os.PathLike[str]
Watcher = Callable[[Run, Totals], None]

MAX_SEEDS = 10_000


def evolve(
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    config: PathLike | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Run:
    """Run a search in the new folder `out`, by default a fresh one under `runs/`.

    Any setting may be given by name, and overrides the TOML file `config`. `watch` is called with the run
    and its totals about once a second.
    """
    cores = worker_count(workers)
    return _carry_on(create_run(_gather(config, settings), _as_path(out)), cores, watch)


def evolve_seeds(
    seeds: Iterable[int],
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    config: PathLike | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> list[Run]:
    """Run the same search once for each seed, in folders under `out`, and plot them together."""
    cores = worker_count(workers)
    listed = list(islice(seeds, MAX_SEEDS + 1))
    if not 1 <= len(listed) <= MAX_SEEDS:
        raise MorphoError(f"give from 1 to {MAX_SEEDS} seeds")
    if "seed" in settings:
        raise MorphoError("give either one seed or several seeds, not both")
    shared = _gather(config, settings).plain()
    folder = create_trials(
        [make_settings(shared, {"seed": seed}) for seed in sorted(set(listed))], _as_path(out)
    )
    return resume_seeds(folder, workers=cores, watch=watch)


def resume(
    folder: PathLike,
    *,
    workers: int | None = None,
    generations: int | None = None,
    watch: Watcher | None = None,
) -> Run:
    """Carry a run on from its last checkpoint. `generations` gives it a new, greater length."""
    return _carry_on(Run(Path(folder)), worker_count(workers), watch, generations)


def resume_seeds(
    folder: PathLike,
    *,
    workers: int | None = None,
    generations: int | None = None,
    watch: Watcher | None = None,
) -> list[Run]:
    """`resume` for each run in a folder that `evolve_seeds` made."""
    runs = [
        resume(run.folder, workers=workers, generations=generations, watch=watch)
        for run in find_runs(Path(folder))
    ]
    plot_seeds(runs, Path(folder))
    return runs


def _as_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def _gather(config: PathLike | None, settings: Mapping[str, Any]) -> Settings:
    layers = ({} if config is None else read_settings_file(Path(config)), settings)
    if any("generations" in layer and layer.get("budget") is not None for layer in layers):
        raise MorphoError("give either generations or budget, not both")
    return make_settings(*layers)


def _carry_on(run: Run, workers: int, watch: Watcher | None, generations: int | None = None) -> Run:
    with locked(run.folder), Pool(run.problem, workers, run.settings.worker_timeout) as pool:
        if generations is not None or not run.is_finished:
            _check_that_scores_repeat(run, pool)
        if generations is not None:
            run = _extended(run, generations)
        snapshots = Snapshots(run)
        for totals in search(run.problem, run.plan, run.store, pool):
            snapshots.catch_up(totals)
            if watch:
                watch(run, totals)
        _finish(run, pool)
    return run


def _finish(run: Run, pool: Pool) -> None:
    champion = run.best()
    if champion.fitness is None:
        raise MorphoError(f"every robot in {run.folder} diverged; try physics settings nearer the defaults")
    if run.is_finished:
        plot_lineages(run)
        return
    recording = pool.submit(Locomotion.record, champion.genome)
    retests = [pool.submit(Locomotion.run, champion.genome, nudge) for nudge in retest_nudges(run.settings)]
    plot_lineages(run)
    retest = summarise([episode.result() for episode in retests], run.settings)
    replace(champion, retest=retest, trajectory=recording.result()).save(run.champion)


def _extended(run: Run, generations: int) -> Run:
    old = run.settings
    if old.budget is not None:
        raise MorphoError(f"{run.folder} runs to a budget of steps, not to a generation; resume it as it is")
    if generations < old.generations:
        raise MorphoError(
            f"{run.folder} is planned for {old.generations} generations; it can only be made longer"
        )
    if generations > old.generations:
        longer = {"generations": generations, "earlier_lengths": (*old.earlier_lengths, old.generations)}
        run.store.replace_settings(make_settings(old.plain(), longer).plain())
    return Run(run.folder)


def _check_that_scores_repeat(run: Run, pool: Pool) -> None:
    """Children scored by other physics than their parents could not be fairly compared with them."""
    totals = run.totals
    if totals.best_serial is None:
        return
    if pool.submit(Locomotion.evaluate, run.best().genome).result().fitness != totals.best_fitness:
        now = library_versions()
        changed = [
            f"{name} {then}" for name, then in run.store.get("versions").items() if now.get(name) != then
        ]
        raise MorphoError(
            f"the best robot of {run.folder} scores differently here than it did; "
            f"resume it on the kind of machine that began it{''.join(f', with {old}' for old in changed)}"
        )
