"""The same search for several seeds, each in a folder of its own."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from morpho.api.arguments import PathLike, as_path, as_whole_number
from morpho.api.evolving import Watcher, carry_on, extended, workers_to_use
from morpho.api.new_run import claim_folder, create_run
from morpho.api.robots import RobotSource
from morpho.api.run import STORE_NAME, TRIALS_NAME, Run
from morpho.api.run_files import plot_seeds
from morpho.api.setting_up import set_up
from morpho.api.settings import make_settings
from morpho.errors import MorphoError, first_fault
from morpho.files import write_whole

MAX_SEEDS = 10_000


class _Trials(BaseModel, frozen=True):
    """Saved before any run starts or grows, so that `resume` treats every seed alike."""

    seeds: list[int]
    settings: dict[str, Any]
    founder: Any = None
    extensions: list[int] = []

    def save(self, folder: Path) -> None:
        write_whole(folder / TRIALS_NAME, self.model_dump_json(indent=1).encode())


def evolve_seeds(
    seeds: Iterable[int],
    *,
    out: PathLike | None = None,
    workers: int | None = None,
    config: PathLike | None = None,
    start: RobotSource | None = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> list[Run]:
    """Run the same search once for each seed, in folders under `out`, and plot them together."""
    cores = workers_to_use(workers)
    listed = [] if isinstance(seeds, str | int) else list(islice(seeds, MAX_SEEDS + 1))
    if not 1 <= len(listed) <= MAX_SEEDS:
        raise MorphoError(f"give a list or range of 1 to {MAX_SEEDS} seeds")
    if "seed" in settings:
        raise MorphoError("give either one seed or several seeds, not both")
    shared, founder = set_up(config, settings, start)
    checked = sorted({make_settings({"seed": seed}).seed for seed in listed})
    with claim_folder(out, f"seeds-{checked[0]}-{checked[-1]}") as folder:
        _Trials(seeds=checked, settings=shared.plain() | {"seed": None}, founder=founder).save(folder)
    return resume_seeds(folder, workers=cores, watch=watch)


def resume_seeds(
    folder: PathLike,
    *,
    workers: int | None = None,
    generations: int | None = None,
    watch: Watcher | None = None,
) -> list[Run]:
    """`resume` for each run in a folder that `evolve_seeds` made. One that fails holds up no other."""
    home, cores = as_path(folder), workers_to_use(workers)
    trials = _read(home)
    if (length := as_whole_number("generations", generations)) is not None:
        trials = trials.model_copy(update={"extensions": [*trials.extensions, length]})
        extended(make_settings(trials.settings, {"seed": 0}), trials.extensions)  # refuses a bad length
        trials.save(home)
    runs, failures = [], []
    for seed in trials.seeds:
        try:
            run = _run_of(seed, trials, home)
            lengths = [length for length in trials.extensions if length > run.settings.generations]
            runs.append(carry_on(run, cores, watch, lengths))
        except MorphoError as error:
            failures.append(error)
    if runs:
        plot_seeds(runs, home)
    if failures:
        raise MorphoError(f"{len(failures)} of {len(trials.seeds)} seeds did not finish: {failures[0]}")
    return runs


def _read(folder: Path) -> _Trials:
    path = folder / TRIALS_NAME
    if not path.is_file():
        raise MorphoError(f"{folder} has no {TRIALS_NAME}; give the folder of a search with several seeds")
    try:
        return _Trials.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise MorphoError(f"{path} is damaged ({first_fault(error)}); resume each seed's folder") from error


def _run_of(seed: int, trials: _Trials, home: Path) -> Run:
    folder = home / f"seed-{seed}"
    if (folder / STORE_NAME).exists():
        return Run(folder)
    return create_run(make_settings(trials.settings, {"seed": seed}), folder, trials.founder)
