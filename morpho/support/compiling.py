"""Decorators that compile the engines' inner loops with Numba."""

import sys
from collections.abc import Callable
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

# Without Numba's runtime, compiled code cannot allocate, and so counts no references.
OPTIONS = {"error_model": "numpy", "_nrt": False}

# Each is called when code must be compiled, which may take far longer than the job that needs it.
compile_listeners: list[Callable[[], None]] = []

_waiting: list[Callable[..., object]] = []


def inlined(function: Function) -> Function:
    """Let compiled code inline this function, which also stays callable as plain Python."""
    _waiting.append(function)
    if "numba" in sys.modules:  # it is slow to load, and a process that compiles nothing does without
        _register_waiting()
    return function


def _register_waiting() -> None:
    from numba.extending import register_jitable

    while _waiting:
        register_jitable(forceinline=True, **OPTIONS)(_waiting.pop())


def _tell_listeners() -> None:
    for listener in compile_listeners:
        listener()


def compiled(
    variant: object = "", allocates: bool = False, notice: str = ""
) -> Callable[[Function], Function]:
    """Return a decorator that compiles a function on its first use, and caches the result on disk.

    `variant` is whatever the code depends on besides morpho's source and the processor. A function that
    `allocates` arrays is compiled with Numba's default options. Any `notice` is printed as it compiles.
    """
    from numba import njit

    from morpho.support.code_cache import CodeCache

    _register_waiting()

    def decorate(function: Function) -> Function:
        dispatcher = njit(function) if allocates else njit(**OPTIONS)(function)
        dispatcher._cache = CodeCache(function, variant, _tell_listeners, notice)  # in place of Numba's own
        dispatcher.compile = dispatcher._cache.unlocking_after(dispatcher.compile)
        return cast(Function, dispatcher)

    return decorate
