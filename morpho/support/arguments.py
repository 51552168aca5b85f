"""Checking and converting the arguments that users pass to the API."""

import os
import re
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from morpho.support.errors import MorphoError

PathLike = str | os.PathLike[str]

MAX_NUMBERS = 10_000
LAST = "last"  # stands for the latest generation of a run, whatever its number

_WHOLE_NUMBER = TypeAdapter[int | None](int | None)


def as_path(path: PathLike) -> Path:
    """Return a Path, with any leading `~` expanded to the home folder."""
    return Path(path).expanduser()


def is_path(value: object) -> bool:
    """Return whether a value is a path, or text that may be one."""
    return isinstance(value, str | os.PathLike)


def is_path_list(value: object) -> bool:
    """Return whether a value is a list or tuple of one or more paths."""
    return isinstance(value, list | tuple) and bool(value) and all(map(is_path, value))


def as_whole_number(name: str, value: object) -> int | None:
    """Return the argument called `name` as a plain int or None, or raise MorphoError.

    NumPy integers are converted too, since SQLite would take them for bytes and compare them wrongly.
    """
    try:
        return _WHOLE_NUMBER.validate_python(value)
    except ValidationError as error:
        raise MorphoError(f"{name} is {value!r}: give a whole number") from error


def is_last(generation: object) -> bool:
    """Return whether a generation was given as the word for the latest one."""
    return isinstance(generation, str) and generation.strip().lower() == LAST


def as_generation(value: object) -> int | str | None:
    """Return a generation as a plain int, `LAST` or None, or raise MorphoError."""
    try:
        return LAST if is_last(value) else as_whole_number("generation", value)
    except MorphoError as error:
        raise MorphoError(f"{error}, or {LAST!r}") from error


def as_numbers(text: str) -> list[int]:
    """Parse a range such as 20-29, a list such as 1,5,9, or a mixture of both, into a list of numbers."""
    numbers: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", part)
        if not match or not (span := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise MorphoError(f"{text!r} is not a range such as 20-29, or a list such as 1,5,9")
        if len(numbers) + len(span) > MAX_NUMBERS:
            raise MorphoError(f"{text!r} is over {MAX_NUMBERS} numbers; give fewer")
        numbers += span
    return numbers


def output_path(path: PathLike | None, suffix: str) -> Path | None:
    """Return the path of an optional output file, or raise MorphoError if it does not end in `suffix`.

    The check keeps a mistyped path from replacing one of a run's own files.
    """
    if path is None:
        return None
    if as_path(path).suffix.lower() != suffix or as_path(path).is_dir():
        raise MorphoError(f"cannot write that to {path}; give a file's name that ends in {suffix}")
    return as_path(path)
