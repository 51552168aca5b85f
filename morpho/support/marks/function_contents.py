"""Hashing the code and the values that decide a user's function's results, alike in every process."""

import copyreg
import inspect
import io
import logging
import os
import queue
from collections import deque
from collections.abc import Iterator, Mapping, MutableMapping, MutableSequence, MutableSet, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from pathlib import PurePath
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any, Literal

import numpy as np

from morpho.support.marks.code_reading import Use, uses, vocabulary, wording
from morpho.support.marks.own_code import (
    RECORDS,
    UNSET,
    Place,
    as_used_by,
    closure_value,
    is_library_machinery,
    is_own,
    look_up,
    unwrapped,
)

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range, slice)
_CONTAINERS = (MutableMapping, MutableSequence, MutableSet, np.ndarray)
# These change as they are used, or belong to the process.
_STREAMS = (Iterator, io.IOBase, logging.Logger, queue.Queue, np.random.Generator, type(os.environ))
# These tell where code is and how it was run, and not what it computes.
_LOCATION_NAMES = {"__file__", "__name__", "__package__", "__spec__", "__class__", "__classdict__"}
# An object that exists already never runs these, and what they assign to are its parameters.
_CONSTRUCTORS = {"__init__", "__new__", "__post_init__", "__setstate__"}
# Floats are rounded, since another processor may compute a constant with different last digits.
_FLOAT_DIGITS = 12
_MAX_DEPTH = 40  # well within Python's limit on recursion


@dataclass(frozen=True)
class Contents:
    """Three digests of one function, which differ in how much a change of Python or library affects them."""

    outline: str  # covers its values and the `vocabulary` of its code; the same in any version of Python
    code: str  # covers its instructions too, so it is the same only within one version of Python
    foreign: str  # covers the insides of library objects, and absolute paths; empty if it uses none


def contents_of(function: object) -> Contents:
    """Digest a function, or a tuple of them, leaving out what its code changes as it runs."""
    # A helper that is met late may change what was read early, so the first walk only finds the changes.
    first_walk = _Walk("changes", set(), set())
    first_walk.describe_all(function)
    walk = _Walk("outline", first_walk.assigned, first_walk.changed)
    outline = walk.describe_all(function)
    code = _Walk("code", first_walk.assigned, first_walk.changed).describe_all(function)
    return Contents(outline, code, _digest(*sorted(walk.foreign)) if walk.foreign else "")


class _Walk:
    """Follows the values that a function reads, through the user's own code but not through libraries'."""

    def __init__(
        self, looks_for: Literal["changes", "outline", "code"], assigned: set[Place], changed: set[int]
    ) -> None:
        self._looks_for = looks_for
        self.assigned = assigned  # places that the code assigns to, such as counters
        self.changed = changed  # ids of containers that it changes, such as caches and logs
        self.foreign: set[str] = set()
        self._seen: dict[object, tuple[str, object]] = {}  # keeps each value alive, so no id is reused
        self._depth = 0
        self._deferred: deque[object] = deque()

    def describe_all(self, value: object) -> str:
        """Return a digest of a value and of everything that it reaches."""
        parts = [self._describe(value)]
        while self._deferred:
            parts.append(self._describe(self._deferred.popleft()))
        return _digest(*parts)

    def _describe(self, value: Any) -> str:
        if type(value) is float:
            return f"{value:.{_FLOAT_DIGITS}g}"
        if type(value) is str and os.path.isabs(value) and os.path.exists(value):  # noqa: PTH110, PTH117
            value = PurePath(value)
        if type(value) in _PLAIN:
            return hex(value) if type(value) is int else repr(value)  # a long int has no decimal repr
        if id(value) in self.changed:
            return "state"
        key = (id(value.__func__), id(value.__self__)) if isinstance(value, MethodType) else id(value)
        if key not in self._seen:
            if self._depth == _MAX_DEPTH:
                self._deferred.append(value)
                return "put off"
            self._seen[key] = "cycle", value
            self._depth += 1
            self._seen[key] = _digest(*self._parts(value)), value
            self._depth -= 1
        return self._seen[key][0]

    def _parts(self, value: Any) -> list[str]:
        if isinstance(value, FunctionType) and is_own(value):
            return self._function(value, (), {})
        if isinstance(value, MethodType):
            if isinstance(value.__func__, FunctionType) and is_own(value):
                return self._function(value.__func__, [value.__self__], {})
            return ["method", self._describe(value.__func__), self._describe(value.__self__)]
        if isinstance(value, partial):
            arguments = self._describe((value.args, value.keywords))
            if isinstance(value.func, FunctionType) and is_own(value.func):
                # Passing the arguments lets the walk see which of them the function uses as a log or cache.
                return [*self._function(value.func, value.args, value.keywords), arguments]
            return [self._describe(value.func), arguments]
        if isinstance(value, type | ModuleType):
            return self._members(value, value) if is_own(value) else [value.__name__]
        if is_own(type(value)) or type(value) in RECORDS:
            return [*self._data(value), *self._attributes(value), *self._members(type(value), value)]
        if (inner := unwrapped(value)) is not value:
            return self._parts(inner)
        return self._data(value) or self._library_object(value)

    def _function(
        self, function: FunctionType, args: Sequence[Any], keywords: Mapping[str, Any]
    ) -> list[str]:
        code = function.__code__
        positional = code.co_varnames[: code.co_argcount]
        given = dict(zip(reversed(positional), reversed(function.__defaults__ or ()), strict=False))
        given |= {**(function.__kwdefaults__ or {}), **dict(zip(positional, args, strict=False)), **keywords}
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))

        read = []
        place: Place
        for use in sorted({each for each in uses(code) if each.variable not in _LOCATION_NAMES}, key=repr):
            if use.is_global:
                place = id(function.__globals__), use.variable
                value = function.__globals__.get(use.variable, UNSET)
            elif use.variable in cells:
                place, value = (id(cells[use.variable]), None), closure_value(cells[use.variable])
            else:
                place, value = (id(code), use.variable), given.get(use.variable, UNSET)
            read += self._follow(use, place, value)
        parts = [*sorted(map(str, vocabulary(code))), *sorted(set(read))]
        return [*parts, self._describe(wording(code))] if self._looks_for == "code" else parts

    def _follow(self, use: Use, place: Place, value: Any) -> list[str]:
        """Describe what a use reads, or note what it changes. Of `options.weight`, only the weight counts."""
        path, steps = use.variable, list(use.steps)
        while steps and not self._is_state(place, value) and (reached := look_up(value, steps[0])):
            place, value = reached
            path += f".{steps.pop(0).key}"
        if use.action == "assign" and not steps:
            self.assigned.add(place)
        elif use.action != "read" and isinstance(value, _CONTAINERS):
            self.changed.add(id(value))
        return [] if value is UNSET or self._is_state(place, value) else [f"{path}={self._describe(value)}"]

    def _is_state(self, place: Place, value: object) -> bool:
        return place in self.assigned or id(value) in self.changed

    def _data(self, value: Any) -> list[str]:
        """Describe a number, a text, an array or a container, and give nothing for anything else."""
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.hasobject:
                return ["objects", self._describe(value.tolist())]
            content = value
            if value.dtype == np.float64:
                fraction, exponent = np.frexp(value)
                content = np.ldexp(fraction.round(_FLOAT_DIGITS), exponent)
            return [str(value.dtype), repr(value.shape), sha256(content.tobytes()).hexdigest()]
        if isinstance(value, dict | MappingProxyType):
            # Not in its own order, since a dict that is made from a set has another in each process.
            keys = [(self._describe(key), key) for key in value if (id(value), key) not in self.assigned]
            keys.sort(key=lambda pair: pair[0])
            return ["dict", *(f"{text}={self._describe(value[key])}" for text, key in keys)]
        if isinstance(value, set | frozenset):
            return ["set", *sorted(map(self._describe, value))]
        if isinstance(value, list | tuple | deque | bytearray):
            return ["sequence", *map(self._describe, value)]
        return [kind.__repr__(value) for kind in (int, float, str) if isinstance(value, kind)]

    def _attributes(self, instance: object) -> list[str]:
        """Describe what an object holds, in its dict or in slots."""
        in_class = {name: each for kind in type(instance).__mro__[::-1] for name, each in vars(kind).items()}
        slots = [name for name, member in in_class.items() if inspect.ismemberdescriptor(member)]
        return [
            f"{name}={self._describe(getattr(instance, name, None))}"
            for name in sorted({*getattr(instance, "__dict__", ()), *slots})
            if not name.startswith("__")
            and (id(instance), name) not in self.assigned
            and not isinstance(in_class.get(name), cached_property)
        ]

    def _members(self, home: type | ModuleType, owner: object) -> list[str]:
        """Describe what a class or a module of the user's defines, with its methods bound to `owner`."""
        described = []
        for each in filter(is_own, home.__mro__) if isinstance(home, type) else [home]:
            for name, member in sorted(vars(each).items()):
                if isinstance(home, type):
                    member = as_used_by(owner, member)
                    if is_library_machinery(member) or (name in _CONSTRUCTORS and owner is not home):
                        continue
                # A method such as a setter changes nothing unless the function is seen to call it.
                is_never_called = (
                    self._looks_for == "changes" and inspect.isroutine(member) and name != "__call__"
                )
                # What pydantic keeps in a plug-in's `Settings` differs from one of its versions to the next.
                is_from_pydantic = name.startswith("model_") and "__pydantic_complete__" in vars(each)
                if is_never_called or is_from_pydantic or _is_bookkeeping(name, member):
                    continue
                holders = [each, owner] if isinstance(home, type) else [vars(each)]
                if not any((id(holder), name) in self.assigned for holder in holders):
                    described.append(f"{name}={self._describe(member)}")
        return described

    def _library_object(self, value: Any) -> list[str]:
        """Describe a library's object only in outline, since its insides may change with the version."""
        if isinstance(value, PurePath):
            if value.is_absolute():
                self.foreign.add(value.as_posix())
            return ["path", value.name if value.is_absolute() else value.as_posix()]
        if inspect.isroutine(value) or isinstance(value, np.ufunc):
            if isinstance(value, FunctionType):  # it may come from the user's own installed package
                held = [value.__defaults__, *map(closure_value, value.__closure__ or ())]
                self.foreign.add(self._describe([wording(value.__code__), held]))
            holder = getattr(value, "__self__", None)  # as the array in `weights.dot`
            return [
                getattr(value, "__name__", ""),
                self._describe(None if inspect.ismodule(holder) else holder),
            ]
        if not isinstance(value, _STREAMS):
            self.foreign.add(self._describe(_as_pickled(value)))
        return ["library object"]


def _is_bookkeeping(name: str, member: object) -> bool:
    """Tell what Python, `abc` or `enum` keeps in a class or a module from what its author wrote there."""
    if name.startswith("__annotate"):
        return True
    is_reserved = name == "_abc_impl" or (name.startswith("_") and name.endswith("_"))
    return is_reserved and not (inspect.isroutine(member) and is_own(member))


def _as_pickled(value: object) -> object:
    """Return the parts from which pickle would rebuild an object."""
    reducer = copyreg.dispatch_table.get(type(value))
    try:
        recipe = reducer(value) if reducer else value.__reduce_ex__(2)
    except Exception:  # objects that cannot be pickled refuse in all kinds of ways
        return type(value).__name__
    if isinstance(recipe, str):
        return recipe
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _digest(*parts: str) -> str:
    return sha256(ascii(parts).encode()).hexdigest()
