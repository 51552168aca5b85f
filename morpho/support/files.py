"""Reading the files that users type, and writing files that a crash cannot leave half done."""

import itertools
import os
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from morpho.support.errors import MorphoError

_LONGEST_FOLDER_NAME = 60


def read_toml(path: Path, kind: str, most_megabytes: int = 1) -> dict[str, Any]:
    """Read a TOML file. `kind` says what it should be, for the message if it cannot be read."""
    if not path.is_file():
        raise MorphoError(f"there is no {kind} {path}; check the path")
    if path.stat().st_size > most_megabytes * 10**6:
        raise MorphoError(f"{path} is over {most_megabytes} MB, too large for any {kind}; check the path")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise MorphoError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise MorphoError(f"{path} is not valid TOML: {error}; write each entry as `name = value`") from error


def find_in_any_case(folder: Path, name: str) -> Path | None:
    """Return the file of a lower-case name in any letter case, preferring the one that is spelt the same."""
    return max(
        (path for path in folder.iterdir() if path.name.lower() == name and path.is_file()), default=None
    )


def proper_name(typed: str) -> str:
    """Return the name of a setting as morpho spells it, however it was typed."""
    return typed.strip().lower().replace("-", "_")


def hyphenated(typed: str) -> str:
    """Return the name of a plug-in or a preset as morpho spells it, however it was typed."""
    return proper_name(typed).replace("_", "-")


def folder_name(name: str) -> str:
    """Return a name for a folder that is safe on every system, whatever the text holds."""
    return re.sub(r"[^\w+=-]+", "_", name.lower().strip())[:_LONGEST_FOLDER_NAME] or "_"


def unused_path(path: Path, is_free: Callable[[Path], bool] = lambda path: not path.exists()) -> Path:
    """Return `path`, or if that is taken, the first free one with a number added, such as `report-2.html`."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(filter(is_free, itertools.chain([path], numbered)))


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that it is either complete or as it was, even after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(path)
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def partial_path(path: Path) -> Path:
    """Return where the file at `path` lies while it is being written."""
    return path.with_name(f".{path.name}.partial")
