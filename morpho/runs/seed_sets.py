"""The same search for several seeds, each in a folder of its own."""

import threading
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from morpho.support.arguments import MAX_NUMBERS, PathLike, as_path, as_whole_number
from morpho.runs.evolving import Watcher, carry_on, extended
from morpho.runs.kinds import kind_of
from morpho.runs.loading import RobotSource
from morpho.runs.new_run import claim_folder, create_run
from morpho.runs.run import STORE_NAME, TRIALS_NAME, Run
from morpho.runs.run_files import plot_seeds
from morpho.runs.same_function import require_same_function
from morpho.runs.setting_up import Layers, read_config, search_job, set_up
from morpho.settings.layering import validate_settings
from morpho.settings.unread import Job, refuse_unread_settings
from morpho.parallel.workers import Scheduler, start_workers
from morpho.support.errors import MorphoError, first_fault
from morpho.parallel.dispatch import Dispatcher
from morpho.evolution.own_problem import OwnProblem
from morpho.evolution.settings import SearchSettings
from morpho.runs.store import Totals
from morpho.support.files import write_whole
from morpho.robots.tasks.all import FitnessFunction

# More would share the coordinator's one core, and fill the screen with progress bars.
_MOST_RUNS_AT_ONCE = 16


class Trials(BaseModel, frozen=True):
    """Saved before any run starts or grows, so that `resume` treats every seed alike."""

    seeds: list[int]
    settings: dict[str, Any]
    founder: Any = None
    extensions: list[int] = []

    @classmethod
    def planned(
        cls,
        seeds: Iterable[int],
        layers: Layers,
        start: RobotSource | None,
        code: object = None,
    ) -> Self:
        listed = [] if isinstance(seeds, str | int) else list(islice(seeds, MAX_NUMBERS + 1))
        if not 1 <= len(listed) <= MAX_NUMBERS:
            raise MorphoError(f"give a list or range of 1 to {MAX_NUMBERS} seeds")
        shared, founder = set_up(layers, start, code)
        checked = sorted({validate_settings(SearchSettings, {"seed": seed}).seed for seed in listed})
        return cls(seeds=checked, settings=shared.plain() | {"seed": None}, founder=founder)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / TRIALS_NAME
        if not path.is_file():
            raise MorphoError(
                f"{folder} has no {TRIALS_NAME}; give the folder of a search with several seeds"
            )
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise MorphoError(
                f"{path} is damaged ({first_fault(error)}); resume each seed's folder"
            ) from error

    def save(self, folder: Path) -> None:
        write_whole(folder / TRIALS_NAME, self.model_dump_json(indent=1).encode())

    def settings_of(self, seed: int) -> SearchSettings:
        return validate_settings(kind_of(self.settings).settings_model, self.settings, {"seed": seed})

    def job(self, layers: Layers = ()) -> Job:
        """Describe the search that each seed runs, given the layers of settings that it was planned from."""
        return search_job(layers, self.settings_of(0), self.founder)


def evolve_seeds(
    seeds: Iterable[int],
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
) -> list[Run]:
    """Run the same search once for each seed, in folders under `out`, and plot them together."""
    if "seed" in settings:
        raise MorphoError("give either one seed or several seeds, not both")
    layers = [read_config(config), settings]
    trials = Trials.planned(seeds, layers, start, problem or fitness)
    refuse_unread_settings([trials.job(layers)])
    with start_workers(workers, scheduler) as pool:
        with claim_folder(out, f"seeds-{trials.seeds[0]}-{trials.seeds[-1]}") as folder:
            trials.save(folder)
        return run_trials({folder: trials}, pool, watch, problem or fitness)[folder]


def resume_seeds(
    folder: PathLike,
    *,
    workers: int | None = None,
    scheduler: Scheduler = None,
    generations: int | None = None,
    fitness: FitnessFunction | None = None,
    problem: OwnProblem | None = None,
    same_function: bool = False,
    watch: Watcher | None = None,
) -> list[Run]:
    """`resume` for each run in a folder that `evolve_seeds` made. One that fails holds up no other."""
    home = as_path(folder)
    trials = Trials.read(home)
    if not same_function:
        require_same_function(home, trials.settings_of(0), _sound_runs(trials, home), problem or fitness)
    if (length := as_whole_number("generations", generations)) is not None:
        trials = trials.model_copy(update={"extensions": [*trials.extensions, length]})
        extended(trials.settings_of(0), trials.extensions)  # refuses a bad length
        trials.save(home)
    with start_workers(workers, scheduler) as pool:
        return run_trials({home: trials}, pool, watch, problem or fitness)[home]


def run_trials(
    plans: Mapping[Path, Trials], pool: Dispatcher, watch: Watcher | None, code: object = None
) -> dict[Path, list[Run]]:
    """Finish every seed of every folder. Several go at once, so no core waits while one starts or ends."""
    # Seed by seed, so that an experiment that is stopped half way can already be compared.
    turns = sorted(((seed, home) for home in plans for seed in plans[home].seeds), key=lambda turn: turn[0])
    one_at_a_time = threading.Lock()

    def watch_in_turn(run: Run, totals: Totals) -> None:
        if watch:
            with one_at_a_time:
                watch(run, totals)

    def finish(seed: int, home: Path) -> Run | MorphoError:
        try:
            run = _run_of(seed, plans[home], home)
            lengths = [length for length in plans[home].extensions if length > run.settings.generations]
            return carry_on(run, pool, watch_in_turn, code, lengths)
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


def _sound_runs(trials: Trials, home: Path) -> Iterator[Run]:
    """Yield the seeds that have begun. A damaged one is passed over here, and reported in its turn."""
    for seed in trials.seeds:
        with suppress(MorphoError):
            run = Run(home / f"seed-{seed}")
            run.store.totals()
            yield run


def _run_of(seed: int, trials: Trials, home: Path) -> Run:
    folder = home / f"seed-{seed}"
    if (folder / STORE_NAME).exists():
        return Run(folder)
    return create_run(trials.settings_of(seed), folder, trials.founder)
