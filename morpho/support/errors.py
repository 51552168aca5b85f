"""The one exception and the one warning that users are meant to see."""

import difflib
import os
import reprlib
import shlex
import subprocess
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class MorphoError(Exception):
    """Raised for anything that the user can fix. The message is one line, with the cause and the fix."""


class MissingCode(MorphoError):
    """Raised where the fix is to install an extra, or to import or pass code of the user's own."""


@contextmanager
def blamed_on(place: object) -> Iterator[None]:
    """Put the name of a file or other place before the message of any MorphoError raised within."""
    try:
        yield
    except MorphoError as error:
        raise MorphoError(f"{place}: {error}") from error


def first_fault(error: "ValidationError") -> str:
    """Return the first of pydantic's complaints, on one line."""
    fault = error.errors()[0]
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    place = ".".join(map(str, fault["loc"]))
    if not place:
        return message
    if fault["type"] in ("missing", "value_error"):
        return f"{place}: {message}"
    return f"{place} is {reprlib.repr(fault['input'])}: {message}"


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """Return a question that offers the known name nearest to a mistyped one, or "" if none is near."""
    by_lower_case = {name.lower(): name for name in islice(known, 1000)}
    close = difflib.get_close_matches(typed[:200].lower(), by_lower_case, n=1)
    return f"did you mean {by_lower_case[close[0]]}?" if close else ""


def one_of(name: str, known: Collection[str], kind: str) -> str:
    """Return a name if it is known, or else raise ValueError with the nearest one that is."""
    if name not in known:
        advice = did_you_mean(name, known) or f"use one of {', '.join(list(known)[:8]) or 'none'}"
        raise ValueError(f"there is no {kind} {name[:60]!r}; {advice}")
    return name


class MorphoNote(UserWarning):
    """A one-line warning that something was taken otherwise than the user might expect."""


def note(message: str) -> None:
    """Give the user a MorphoNote."""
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
        raise MissingCode(f"{advice} ({otherwise})" if otherwise else advice)
