"""Who owns each setting, among the plug-ins that a run uses and those that it could use instead."""

from collections.abc import Iterator
from typing import NamedTuple

from morpho.settings.combined import Parts, Settings
from morpho.settings.lookup import all_classes
from morpho.settings.plugin import Plugin, roles_in
from morpho.settings.section import Scope, Section, declarations


class Owner(NamedTuple):
    """The section that declares a setting, and the plug-ins that read that section."""

    section: type[Section]
    scope: Scope
    role: str  # the setting that chooses among those plug-ins; "" if every run has the section
    plugins: list[str]


def catalogue(model: type[Section], parts: Parts) -> dict[str, Owner]:
    """Return the owner of every setting that a model has, or would have if other plug-ins were chosen.

    The first role, the problem, stays as it is: another problem's settings are of no use to this one.
    """
    owners: dict[str, Owner] = {}
    first_role = next(iter(parts))
    for role, base in roles_in(model).items():
        in_use = [type(plugin) for plugin in parts[role]]
        for kind in dict.fromkeys(in_use if role == first_role else [*in_use, *all_classes(base)]):
            for name, section in _settings_of(kind):
                owner = owners.setdefault(name, Owner(section, section.scope or kind.scope, role, []))
                if owner.section is section and kind.name not in owner.plugins:
                    owner.plugins.append(kind.name)
    return owners


def _settings_of(kind: type[Plugin]) -> Iterator[tuple[str, type[Section]]]:
    for declared in kind.sections():
        for section, names in declarations(declared).items():
            yield from ((name, section) for name in names)


def names_in_scope(settings: Settings, *scopes: Scope) -> set[str]:
    """Return the names of the settings of these scopes, whether or not their plug-ins are in use."""
    return {
        name for name, owner in catalogue(type(settings), settings.parts).items() if owner.scope in scopes
    }
