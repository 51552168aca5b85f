"""Finding the plug-in that a setting's value stands for."""

import reprlib
import sys
from collections.abc import Iterator
from operator import attrgetter

from morpho.settings.plugin import Plugin, is_built_in
from morpho.support.errors import MorphoError, did_you_mean
from morpho.support.files import hyphenated
from morpho.support.modules import modules_matching, subclass_in


def as_plugin(base: type[Plugin], value: object) -> Plugin:
    """Return the plug-in of a role, given its name, its class, a function for it, or itself."""
    if isinstance(value, str):
        value = class_named(base, value)
    if isinstance(value, type) and issubclass(value, base):
        kind = value
        try:
            value = kind()
        except TypeError as error:
            raise MorphoError(
                f"cannot make the {base.role} {kind.__name__} ({error}); define every method that it needs, "
                "and give its arguments defaults or pass an instance"
            ) from error
    if isinstance(value, base):
        return value
    if callable(value) and not isinstance(value, type):
        return base.from_function(value)
    raise MorphoError(f"{base.role} is {reprlib.repr(value)}; give a name, or a subclass of {base.__name__}")


def class_named(base: type[Plugin], typed: str) -> type[Plugin]:
    """Return the built-in or already imported class of a role that has this name."""
    name, built_in = hyphenated(typed), modules_matching(base.home)
    if name in built_in:
        kind: type[Plugin] = subclass_in(built_in[name], base)
        return kind
    found = [kind for kind in own_classes(base) if kind.name == name]
    if len(found) > 1:
        modules = " and ".join(kind.__module__ for kind in found)
        raise MorphoError(f"{modules} each define the {base.role} {name}; rename one")
    if not found:
        names = [*built_in, *(kind.name for kind in own_classes(base))]
        advice = (
            did_you_mean(name, names) or (names and f"use one of {', '.join(names)}.") or "check the name."
        )
        raise MorphoError(
            f"there is no {base.role} {typed[:60]!r}; {advice} If it is your own, add --import MODULE"
        )
    return found[0]


def all_classes(base: type[Plugin]) -> list[type[Plugin]]:
    """Return every class of a role that can be chosen by name."""
    return [
        *(subclass_in(module, base) for module in modules_matching(base.home).values()),
        *own_classes(base),
    ]


def own_classes(base: type[Plugin]) -> list[type[Plugin]]:
    """Return the classes of a role that the user has defined or imported."""
    return [kind for kind in dict.fromkeys(_descendants(base)) if not is_built_in(kind) and _is_current(kind)]


def _descendants(base: type[Plugin]) -> Iterator[type[Plugin]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _descendants(kind)


def _is_current(kind: type) -> bool:
    """Tell whether its module still has it, since a notebook cell that is run again leaves an old class."""
    try:
        return attrgetter(kind.__qualname__)(sys.modules[kind.__module__]) is kind
    except (AttributeError, KeyError):
        return False
