"""Bringing the user's code back to a stored run, which never holds it."""

from morpho.evolution.settings import make_settings
from morpho.settings.combined import OWN_CODE, Settings, record_key
from morpho.settings.layering import Layer, with_proper_names
from morpho.settings.own_plugins import is_own
from morpho.support.errors import MorphoError


def settings_with_code(stored: Layer, code: Layer) -> Settings:
    """Return stored settings that use the plug-ins in `code`, which are given by role.

    An imported plug-in with the right name is used too, changed or not. `require_same_function` checks them.
    """
    settings: Settings = make_settings(stored)
    own, given = settings.own_parts(), {}
    for role in own:
        found = [getattr(each, "namesake", None) or each for each in settings.unbound(role)]
        given[role] = found if isinstance(own[role], tuple) else found[0]
    for role, value in with_proper_names(code).items():
        if role not in settings.parts:
            raise MorphoError(
                f"{role} cannot be given to a stored run; give only the code that it began with"
            )
        if role not in own and value != getattr(settings, role):
            raise MorphoError(
                f"the {role} here is {getattr(settings, role)}, which takes no code of yours; leave it out"
            )
        given[role] = value
    if not given:
        return settings
    with_code: Settings = make_settings(settings.as_layer() | given)
    for role in given:
        before, after = settings.unbound(role), with_code.unbound(role)
        if [bool(each.named_functions()) for each in before] != [
            bool(each.named_functions()) for each in after
        ] or any(is_own(old) != is_own(new) for old, new in zip(before, after, strict=True)):
            raise MorphoError(f"this run began with the {role} {getattr(settings, role)}; pass that again")
    return with_code


def stored_marks(stored: Layer, role: str) -> list[str]:
    """Return the marks that stored settings hold for the user's plug-ins of one role."""
    names, records = stored.get(role, ""), stored.get(OWN_CODE, {})
    keys = [record_key(role, name) for name in (names if isinstance(names, list) else [names])]
    return [records[key]["mark"] for key in keys if key in records]
