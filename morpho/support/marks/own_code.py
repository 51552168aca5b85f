"""Telling the user's own code from library code, and inspecting it without running any of it."""

import inspect
import sys
import sysconfig
from argparse import Namespace
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from morpho.support.marks.code_reading import Step

# A variable, an attribute or a dict's item, as the id of what holds it and its name there.
Place = tuple[int, object]

UNSET = object()
RECORDS = (SimpleNamespace, Namespace)  # libraries' classes that only hold the user's values


def is_own(thing: object) -> bool:
    """Tell whether a function, a class or a module is the user's, and not from Python or a library."""
    if isinstance(thing, MethodType):
        return is_own(thing.__func__)
    if isinstance(thing, type):
        return thing.__module__ not in sys.modules or is_own(sys.modules[thing.__module__])
    if not isinstance(thing, FunctionType | ModuleType):
        return False
    names = thing.__globals__ if isinstance(thing, FunctionType) else vars(thing)
    package = str(names.get("__name__")).partition(".")[0]
    if package == "morpho" or package in sys.builtin_module_names or package.startswith("namedtuple_"):
        return False
    if isinstance(thing, FunctionType) and thing.__code__.co_qualname.startswith("__create_fn__"):
        return False  # `dataclass` wrote it
    return package == "__main__" or not names.get("__file__") or not _is_installed(names["__file__"])


def look_up(holder: Any, step: Step) -> tuple[Place, Any] | None:
    """Return the place and value of an attribute or item, or None if its holder must be hashed whole."""
    place = id(holder), step.key
    if step.kind == "item":
        return (place, holder.get(step.key, UNSET)) if isinstance(holder, dict) else None
    if isinstance(holder, ModuleType):
        names = vars(holder)
        return ((id(names), step.key), names.get(step.key, UNSET)) if is_own(holder) else None
    kind = holder if isinstance(holder, type) else type(holder)
    if not (is_own(kind) or is_own(holder) or kind in RECORDS):
        return None
    in_class = inspect.getattr_static(kind, step.key, UNSET)
    if inspect.ismemberdescriptor(in_class):  # a slot
        return place, getattr(holder, step.key, UNSET)
    member = inspect.getattr_static(holder, step.key, UNSET)
    if member is not in_class and not isinstance(in_class, cached_property):
        return place, member
    if in_class is UNSET:
        return None if hasattr(kind, "__getattr__") else (place, UNSET)
    member = as_used_by(holder, in_class)
    return None if is_library_machinery(member) else (place, member)


def as_used_by(owner: object, member: Any) -> Any:
    """Return a class's member as an instance, or the class, uses it: a method or getter is bound to it."""
    if isinstance(member, staticmethod):
        return member.__func__
    if isinstance(member, classmethod):
        return MethodType(member.__func__, owner if isinstance(owner, type) else type(owner))
    if isinstance(member, property):
        member = member.fget
    elif isinstance(member, cached_property):
        member = member.func
    if not is_own(member):
        member = unwrapped(member)
    is_method = isinstance(member, FunctionType) and not isinstance(owner, type)
    return MethodType(member, owner) if is_method else member


def unwrapped(value: object) -> Any:
    """Return the function inside a library's decorator, such as `cache` or `njit`, or else the value."""
    inner = inspect.getattr_static(value, "__wrapped__", None)
    return inner if callable(inner) else value


def is_library_machinery(member: object) -> bool:
    """Tell whether a class's member is a method or a descriptor that a library gave it."""
    return not is_own(member) and (isinstance(member, MethodType) or hasattr(type(member), "__get__"))


def closure_value(cell: Any) -> Any:
    """Return the value in a closure's cell, or `UNSET` if it has none yet."""
    try:
        return cell.cell_contents
    except ValueError:  # the variable has no value yet
        return UNSET


@cache
def _is_installed(file: str) -> bool:
    path = Path(file).resolve()
    is_standard = path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
    return is_standard or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
