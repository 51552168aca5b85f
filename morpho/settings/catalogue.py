"""Who owns each setting, among the plug-ins that a run uses and those that it could use instead."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from morpho.settings.combined import Parts, Settings
from morpho.settings.lookup import all_classes
from morpho.settings.plugin import Plugin, is_built_in, roles_in
from morpho.settings.section import Scope, Section, declarations
from morpho.support.errors import MorphoError


class Owner(NamedTuple):
    """The section that declares a setting, and the plug-ins that read that section."""

    section: type[Section]
    scope: Scope
    role: str  # the setting that chooses among those plug-ins; "" if every run has the section
    plugins: list[str]


def catalogue(model: type[Section], in_use: Mapping[str, Sequence[type[Plugin]]]) -> dict[str, Owner]:
    """Return the owner of every setting that a model has, or would have if other plug-ins were chosen.

    `in_use` has the classes that are chosen for each role. The first role, the problem, stays as it is:
    another problem's settings are of no use to this one.
    """
    fixed = next(iter(in_use))
    choices = tuple(
        (role, kind)
        for role, base in roles_in(model).items()
        for kind in dict.fromkeys([*in_use.get(role, ()), *(() if role == fixed else all_classes(base))])
    )
    # A name goes to a plug-in in use, or else to a built-in one, whatever else the user happens to define.
    ranked = sorted(
        choices, key=lambda pair: (pair[1] not in in_use.get(pair[0], ()), not is_built_in(pair[1]))
    )
    return _owners(model, tuple(ranked))


@lru_cache(maxsize=64)
def _owners(model: type[Section], choices: tuple[tuple[str, type[Plugin]], ...]) -> dict[str, Owner]:
    owners = {
        name: Owner(section, "search", "", []) for name, section in _declared_in([model]) if _is_root(section)
    }
    for role, kind in choices:
        sections = []
        with suppress(MorphoError):  # a faulty class of the user's is refused only when it is used
            sections = kind.sections()
        for name, section in _declared_in(sections):
            owner = owners.setdefault(name, Owner(section, section.scope or kind.scope, role, []))
            if owner.section is section and kind.name not in owner.plugins:
                owner.plugins.append(kind.name)
    return owners


def classes_of(parts: Parts) -> dict[str, list[type[Plugin]]]:
    """Return the classes of the plug-ins in each role."""
    return {role: [type(plugin) for plugin in chosen] for role, chosen in parts.items()}


def owners_of(settings: Settings) -> dict[str, Owner]:
    """Return the owner of every setting that these have, or would have with other plug-ins."""
    return catalogue(type(settings), classes_of(settings.parts))


def _is_root(section: type[Section]) -> bool:
    return Settings in section.__bases__


def _declared_in(models: Iterable[type[Section]]) -> Iterator[tuple[str, type[Section]]]:
    for model in models:
        for section, names in declarations(model).items():
            yield from ((name, section) for name in names)


def names_in_scope(settings: Settings, *scopes: Scope) -> set[str]:
    """Return the names of the settings of these scopes, whether or not their plug-ins are in use."""
    return {name for name, owner in owners_of(settings).items() if owner.scope in scopes}
