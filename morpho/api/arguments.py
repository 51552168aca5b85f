"""Arguments as people pass them to the API."""

import os
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from morpho.errors import MorphoError

PathLike = str | os.PathLike[str]

_WHOLE_NUMBER = TypeAdapter[int | None](int | None)


def as_path(path: PathLike) -> Path:
    return Path(path).expanduser()


def as_whole_number(name: str, value: object) -> int | None:
    """SQLite would take a NumPy integer for bytes, and compare it wrongly."""
    try:
        return _WHOLE_NUMBER.validate_python(value)
    except ValidationError as error:
        raise MorphoError(f"{name} is {value!r}: give a whole number") from error
