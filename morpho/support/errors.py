"""The one exception and the one warning that users are meant to see."""

import difflib
import os
import reprlib
import shlex
import subprocess
import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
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


def one_of(name: str, known: Collection[str], kind: str) -> str:
    """Raises ValueError, with the nearest name, unless it is known."""
    if name not in known:
        close = difflib.get_close_matches(name[:200], list(known)[:1000], n=1)
        advice = (
            f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(list(known)[:8]) or 'none'}"
        )
        raise ValueError(f"there is no {kind} {name[:60]!r}; {advice}")
    return name


class MorphoNote(UserWarning):
    """One line on how a file was taken, where the user might expect otherwise."""


def note(message: str) -> None:
    warnings.warn(message, MorphoNote, stacklevel=2)


def shell_command(*words: str) -> str:
    """Join words into a command, quoted for the shell that the user will paste it into."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def require_extra(module: str, extra: str, otherwise: str = "") -> None:
    """Say how to install an extra that is missing. `otherwise` is advice for those who cannot."""
    if not find_spec(module):
        # A bare `pip` is another Python's unless morpho's environment is active.
        install = f'{shell_command(sys.executable)} -m pip install -e ".[{extra}]"'
        advice = f"this needs {module}, which is an extra; in a clone of morpho, run: {install}"
        raise MorphoError(f"{advice} ({otherwise})" if otherwise else advice)
