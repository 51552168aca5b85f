"""How the engines' inner loops are compiled with Numba."""

import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

# Without Numba's runtime, compiled code cannot allocate, and so counts no references.
OPTIONS = {"error_model": "numpy", "_nrt": False}
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))


_waiting: list[Callable[..., object]] = []


def inlined(function: Function) -> Function:
    """Leave a function plain Python, and let compiled code use it at no cost."""
    _waiting.append(function)
    if "numba" in sys.modules:  # it is slow to load, and a process that compiles nothing does without
        _register_waiting()
    return function


def _register_waiting() -> None:
    from numba.extending import register_jitable

    while _waiting:
        register_jitable(forceinline=True, **OPTIONS)(_waiting.pop())


def compiled(variant: object = "") -> Callable[[Function], Function]:
    """Compile on first use, and cache the result on disk."""
    from numba import njit

    _register_waiting()

    def decorate(function: Function) -> Function:
        # Numba's cache notices edits to a function's own file only, but it files code under this name.
        function.__qualname__ += f"{variant}_{sha256(_SOURCES).hexdigest()[:12]}"
        return cast(Function, njit(cache=True, **OPTIONS)(function))

    return decorate
