"""The same search for several seeds, each in a folder of its own."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from morpho.evolution.records import Totals
from morpho.evolution.settings import SearchSettings, make_settings
from morpho.parallel.dispatch import Dispatcher
from morpho.parallel.workers import Scheduler, start_workers
from morpho.runs.evolving import Watcher, carry_on
from morpho.runs.extending import extended, length_of, lengths_asked_for
from morpho.runs.loading import RobotSource, with_fitness
from morpho.runs.migrations import upgraded_settings
from morpho.runs.new_run import claim_folder, create_run
from morpho.runs.own_code import settings_with_code
from morpho.runs.run import SEEDS_NAME, STORE_NAME, Run
from morpho.runs.run_files import plot_seeds
from morpho.runs.same_function import require_same_function
from morpho.runs.setting_up import Search, read_config, set_up
from morpho.settings.combined import Settings
from morpho.settings.layering import Layer
from morpho.settings.unread import refuse_unread_settings
from morpho.support.arguments import MAX_NUMBERS, PathLike, as_path
from morpho.support.errors import MorphoError, first_fault
from morpho.support.files import write_whole

# More would share the coordinator's one core, and fill the screen with progress bars.
_MOST_RUNS_AT_ONCE = 16


class SeedSet(BaseModel, frozen=True):
    """The plan of a search with several seeds. It is saved first, so `resume` treats every seed alike."""

    seeds: list[int]
    settings: dict[str, Any]
    founder: Any = None
    extensions: list[int] = []  # the lengths that `resume` has given it, in generations or in steps

    @classmethod
    def planned(cls, seeds: list[int], search: Search) -> Self:
        """Return the plan to run a search on each of these seeds, as `checked_seeds` returns them."""
        return cls(seeds=seeds, settings=search.settings.stored() | {"seed": None}, founder=search.founder)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the plan in a folder."""
        path = folder / SEEDS_NAME
        if not path.is_file():
            raise MorphoError(f"{folder} has no {SEEDS_NAME}; give the folder of a search with several seeds")
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise MorphoError(
                f"{path} is damaged ({first_fault(error)}); resume each seed's folder"
            ) from error

    def save(self, folder: Path) -> None:
        """Write the plan into a folder."""
        write_whole(folder / SEEDS_NAME, self.model_dump_json(indent=1).encode())

    def stored_settings(self, seed: int) -> dict[str, Any]:
        """Return the settings of one seed, as its run stores them."""
        return upgraded_settings(self.settings, self.founder) | {"seed": seed}


def checked_seeds(seeds: Iterable[int]) -> list[int]:
    """Return the seeds in order and without repeats, or raise MorphoError if they are no list of seeds."""
    listed = [] if isinstance(seeds, str | int) else list(islice(seeds, MAX_NUMBERS + 1))
    if not 1 <= len(listed) <= MAX_NUMBERS:
        raise MorphoError(f"give a list or range of 1 to {MAX_NUMBERS} seeds")
    if any(isinstance(seed, bool) for seed in listed):
        raise MorphoError("a seed is not a switch; give whole numbers")
    try:
        return sorted({SearchSettings(seed=seed, problem="").seed for seed in listed})
    except ValidationError as error:
        raise MorphoError(f"bad setting: {first_fault(error)}") from error


def evolve_seeds(
    seeds: Iterable[int],
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: Scheduler = None,
    config: PathLike | None = None,
    start: RobotSource | None = None,
    fitness: Callable[..., Any] | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> list[Run]:
    """Run the same search once for each seed, in folders under `out`, and return the runs.

    The other arguments are those of `evolve`. The seeds share the workers, and are plotted together.
    """
    if "seed" in settings:
        raise MorphoError("give either one seed or several seeds, not both")
    seeds, search = checked_seeds(seeds), set_up([read_config(config), settings], start, fitness)
    refuse_unread_settings([search.job])
    seed_set = SeedSet.planned(seeds, search)
    with start_workers(workers, scheduler) as pool:
        with claim_folder(out, f"seeds-{seed_set.seeds[0]}-{seed_set.seeds[-1]}") as folder:
            seed_set.save(folder)
        return run_seed_sets({folder: (seed_set, search.settings.own_parts())}, pool, watch)[folder]


def resume_seeds(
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
) -> list[Run]:
    """Resume each run in a folder that `evolve_seeds` made, and return them.

    One that fails holds up no other. The other arguments are those of `resume`.
    """
    home = as_path(folder)
    seed_set = SeedSet.read(home)
    settings = settings_with_code(seed_set.stored_settings(0), with_fitness(code, fitness))
    if not same_function:
        require_same_code(home, seed_set, settings)
    if lengths := lengths_asked_for(extended(settings, seed_set.extensions), generations, budget):
        seed_set = seed_set.model_copy(update={"extensions": [*seed_set.extensions, *lengths]})
        seed_set.save(home)
    with start_workers(workers, scheduler) as pool:
        return run_seed_sets({home: (seed_set, settings.own_parts())}, pool, watch)[home]


def run_seed_sets(
    plans: Mapping[Path, tuple[SeedSet, Layer]], pool: Dispatcher, watch: Watcher | None
) -> dict[Path, list[Run]]:
    """Finish every seed of every folder, given its plan and the user's plug-ins for it.

    Several seeds go at once, so that no core waits while one starts or ends.
    """
    # Seed by seed, so that an experiment that is stopped half way can already be compared.
    turns = sorted(
        ((seed, home) for home in plans for seed in plans[home][0].seeds), key=lambda turn: turn[0]
    )
    one_at_a_time = threading.Lock()

    def watch_in_turn(run: Run, totals: Totals) -> None:
        if watch:
            with one_at_a_time:
                watch(run, totals)

    def finish(seed: int, home: Path) -> Run | MorphoError:
        try:
            seed_set, code = plans[home]
            run = _run_of(seed, seed_set, home, code)
            lengths = [length for length in seed_set.extensions if length > length_of(run.settings)]
            return carry_on(run, pool, watch_in_turn, lengths)
        except MorphoError as error:
            return error

    threads = ThreadPoolExecutor(min(pool.size, _MOST_RUNS_AT_ONCE))
    try:
        futures = [threads.submit(finish, *turn) for turn in turns]
        for future in as_completed(futures):
            future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        pool.close()  # which wakes the runs that are under way
        threads.shutdown()

    results = [future.result() for future in futures]
    finished = [result for result in results if isinstance(result, Run)]
    runs = {home: [run for run in finished if run.folder.parent == home] for home in plans}
    for home in filter(runs.__getitem__, plans):
        plot_seeds(runs[home], home)
    if failures := [result for result in results if isinstance(result, MorphoError)]:
        raise MorphoError(f"{len(failures)} of {len(turns)} seeds did not finish: {failures[0]}")
    return runs


def require_same_code(home: Path, seed_set: SeedSet, settings: Settings) -> None:
    """Raise MorphoError unless the user's code in `settings` is what the seeds in a folder began with."""
    require_same_function(
        home, seed_set.stored_settings(0), settings, _sound_runs(seed_set, home, settings.own_parts())
    )


def _sound_runs(seed_set: SeedSet, home: Path, code: Layer) -> Iterator[Run]:
    """Yield the seeds that have begun. A damaged one is passed over here, and reported in its turn."""
    for seed in seed_set.seeds:
        with suppress(MorphoError):
            run = _opened(home / f"seed-{seed}", code)
            run.store.totals()
            yield run


def _opened(folder: Path, code: Layer) -> Run:
    return Run.with_settings(folder, make_settings(Run(folder).store.settings() | dict(code)))


def _run_of(seed: int, seed_set: SeedSet, home: Path, code: Layer) -> Run:
    folder = home / f"seed-{seed}"
    if (folder / STORE_NAME).exists():
        return _opened(folder, code)
    return create_run(make_settings(seed_set.stored_settings(seed) | dict(code)), folder, seed_set.founder)
