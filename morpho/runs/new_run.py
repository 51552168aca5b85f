"""Setting up the folders of new runs, never over anything that exists."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from morpho.runs.libraries import library_versions
from morpho.runs.run import EXPERIMENT_NAME, SEEDS_NAME, STORE_NAME, Run
from morpho.runs.store import Store
from morpho.settings.combined import Settings
from morpho.support.arguments import PathLike, as_path
from morpho.support.errors import MorphoError
from morpho.support.files import partial_path

_LOCK_NAME = ".lock"
# What a search that was killed while setting up may have left.
_LEFTOVERS = {
    _LOCK_NAME,
    *(partial_path(Path(name)).name for name in (STORE_NAME, SEEDS_NAME, EXPERIMENT_NAME)),
}


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other searches out of `folder`. The system frees the lock if this process dies."""
    try:
        lock = FileLock(folder / _LOCK_NAME, blocking=False).acquire()
    except Timeout as error:
        raise MorphoError(f"another search is running in {folder}; wait for it, or stop it first") from error
    with lock:
        yield


def create_run(settings: Settings, out: PathLike | None, founder: Any = None) -> Run:
    """Make the folder and the store of a new run. `founder` is the genome to start from, as plain data."""
    with claim_folder(out, f"seed-{settings.seed}") as folder:
        Store.create(folder / STORE_NAME, settings.stored(), library_versions(settings), founder)
    return Run.with_settings(folder, settings)


@contextmanager
def claim_folder(out: PathLike | None, default_name: str) -> Iterator[Path]:
    """Give an empty folder, which is locked until its first file is written."""
    folder = _fresh_folder(default_name) if out is None else as_path(out)
    _require_empty(folder)
    with locked(folder):
        _require_empty(folder)  # another search may have come and gone since
        yield folder


def _require_empty(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise MorphoError(f"{folder} is a file; choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    if (folder / STORE_NAME).exists() or (folder / SEEDS_NAME).exists():
        raise MorphoError(
            f"{folder} already holds a run; carry it on with `morpho resume`, or choose another folder"
        )
    if any(entry.name not in _LEFTOVERS for entry in folder.iterdir()):
        raise MorphoError(f"{folder} is not empty; choose a new or empty folder")


def _fresh_folder(name: str) -> Path:
    for attempt in itertools.count(1):
        folder = Path("runs", name if attempt == 1 else f"{name}_{attempt}")
        folder.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder
