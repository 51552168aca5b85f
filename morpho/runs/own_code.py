"""Bringing the user's code back to a stored run, which never holds it."""

from morpho.evolution.settings import make_settings
from morpho.settings.combined import OWN_CODE, Settings, record_key
from morpho.settings.layering import Layer, with_proper_names
from morpho.settings.own_plugins import is_own
from morpho.settings.plugin import Plugin
from morpho.support.errors import MorphoError


def settings_with_code(stored: Layer, code: Layer) -> Settings:
    """Return stored settings that use the plug-ins in `code`, which are given by role.

    An imported plug-in with the right name is used too, changed or not. `require_same_function` checks them.
    """
    settings: Settings = make_settings(stored)
    own, given = settings.own_parts(), {}
    for role in own:
        found = [getattr(each, "changed_import", None) or each for each in settings.unbound(role)]
        given[role] = found if isinstance(own[role], tuple) else found[0]
    for role, value in with_proper_names(code).items():
        if value is None or (role in settings.parts and role not in own and value == getattr(settings, role)):
            continue
        if role not in own:
            needed = f"only its {' and '.join(own)}, as {'= and '.join(own)}=" if own else "no code"
            raise MorphoError(f"this run has no {role} of your own; it takes {needed}, so leave that out")
        given[role] = value
    if not given:
        return settings
    with_code: Settings = make_settings(settings.as_layer() | given)
    for role in given:
        if list(map(_form, settings.unbound(role))) != list(map(_form, with_code.unbound(role))):
            raise MorphoError(f"this run began with the {role} {getattr(settings, role)}; pass that again")
    return with_code


def _form(plugin: Plugin) -> tuple[bool, list[str]]:
    """Return how a plug-in is identified: by a mark of its own, or by the names of its functions."""
    return is_own(plugin), list(plugin.named_functions())


def stored_marks(stored: Layer, role: str) -> list[str]:
    """Return the marks that stored settings hold for the user's plug-ins of one role."""
    names, records = stored.get(role, ""), stored.get(OWN_CODE, {})
    keys = [record_key(role, name) for name in (names if isinstance(names, list) else [names])]
    return [records[key]["mark"] for key in keys if key in records]
