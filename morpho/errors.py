"""The one exception that users are meant to see."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class MorphoError(Exception):
    """Something the user can fix. The message is one line that names the cause and the fix."""


@contextmanager
def blamed_on(place: object) -> Iterator[None]:
    """Say where the faults found within are."""
    try:
        yield
    except MorphoError as error:
        raise MorphoError(f"{place}: {error}") from error


def first_fault(error: "ValidationError") -> str:
    """The first of pydantic's complaints, on one line."""
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    place = ".".join(map(str, fault["loc"]))
    if not place:
        return message
    if fault["type"] in ("missing", "value_error"):
        return f"{place}: {message}"
    return f"{place} is {reprlib.repr(fault['input'])}: {message}"
