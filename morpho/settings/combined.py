"""The settings of one run, combined from the sections of the plug-ins that it uses."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Self

from pydantic import PrivateAttr

from morpho.settings.own_plugins import is_own, record_of
from morpho.settings.plugin import Plugin
from morpho.settings.section import Section, declarations
from morpho.support.errors import MorphoError
from morpho.support.reserved import API_ARGUMENTS, SHORTHANDS

OWN_CODE = "own_code"  # the entry of stored settings that holds the records of the user's plug-ins

Parts = Mapping[str, tuple[Plugin, ...]]  # by the setting that chooses them


class Settings(Section):
    """Every setting of a run, as attributes, and the plug-ins that they choose. See docs/settings.md."""

    _parts: Parts = PrivateAttr(default_factory=dict)
    _presets: dict[str, Any] = PrivateAttr(default_factory=dict)
    _unused: dict[str, Any] = PrivateAttr(default_factory=dict)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def chosen(self, role: str) -> tuple[Any, ...]:
        """Return the plug-ins that a setting such as `inputs` has chosen, bound to these settings."""
        if role not in self._bound:
            self._bound[role] = tuple(each.bound_to(self) for each in self.unbound(role))
        return self._bound[role]

    def unbound(self, role: str) -> tuple[Plugin, ...]:
        """Return the plug-ins that a setting has chosen, as they were given."""
        return self._parts.get(role, ())

    @property
    def parts(self) -> Parts:
        """The plug-ins in use, by the setting that chooses them."""
        return {role: self.chosen(role) for role in self._parts}

    @cached_property
    def variants(self) -> dict[str, "Settings"]:
        """The settings that were last made from these, by their changes, which a loop is apt to repeat."""
        return {}

    @cached_property
    def _bound(self) -> dict[str, tuple[Plugin, ...]]:
        return {}

    @property
    def plugins(self) -> list[Plugin]:
        """The plug-ins in use, as one list."""
        return [plugin for chosen in self.parts.values() for plugin in chosen]

    def part(self, role: str) -> Any:
        """Return the plug-in that a setting such as `task` has chosen, or None if there is none."""
        return next(iter(self.chosen(role)), None)

    @property
    def presets(self) -> dict[str, Any]:
        """The defaults that its plug-ins change."""
        return self._presets

    @property
    def unused(self) -> dict[str, Any]:
        """Values that were given for plug-ins that are not in use, such as `density` for a rigid robot."""
        return self._unused

    def is_default(self, name: str) -> bool:
        """Return whether a setting in use has its plain default, or the one that a plug-in's preset gives."""
        plain = type(self).model_fields[name].get_default(call_default_factory=True)
        return getattr(self, name) in (plain, self.presets.get(name, plain))

    def stored(self) -> dict[str, Any]:
        """Return what is stored: its settings, and a record of each of the user's plug-ins."""
        records = {
            record_key(role, plugin.name): record_of(plugin).model_dump()
            for role, chosen in self.parts.items()
            for plugin in chosen
            if is_own(plugin)
        }
        return self.unused | self.plain() | ({OWN_CODE: records} if records else {})

    def own_parts(self) -> dict[str, Any]:
        """Return the plug-ins that involve the user's code, as values for the settings that choose them."""
        return {
            role: chosen if isinstance(getattr(self, role), tuple) else chosen[0]
            for role, chosen in self._parts.items()
            if any(is_own(each) or each.named_functions() for each in chosen)
        }

    def as_layer(self, names: Collection[str] | None = None) -> dict[str, Any]:
        """Return the named settings, or all, in the form from which new settings can be made."""
        layer = self.unused | self.plain(*names or ()) | self.own_parts()
        return {name: value for name, value in layer.items() if names is None or name in names}

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Return a copy with some values changed, unchecked. It cannot choose other plug-ins."""
        for role in self._parts.keys() & (update or {}).keys():
            raise MorphoError(f"a copy cannot have another {role}; use morpho.load(champion, {role}=...)")
        duplicate = super().model_copy(update=update, deep=deep)
        for name in vars(duplicate).keys() - type(self).model_fields.keys():
            del vars(duplicate)[name]  # it was worked out from the old values
        return duplicate

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self.plain() == other.plain()

    def __hash__(self) -> int:
        return hash(tuple(sorted(type(self).model_fields)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Its class is made as it is needed, so a worker makes the class again too.
        values = {name: getattr(self, name) for name in type(self).model_fields}
        return combine, (type(self).__bases__, values, self._parts, self._presets, self._unused)


def record_key(role: str, name: str) -> str:
    """Return the key under which stored settings hold the record of a user's plug-in."""
    return f"{role} {name}"


def combine(
    sections: Sequence[type[Section]],
    values: Mapping[str, Any],
    parts: Parts,
    presets: dict[str, Any],
    unused: dict[str, Any],
) -> Any:
    """Validate values against all of these sections, and return them as one `Settings`."""
    settings = combined_model(tuple(sections)).model_validate(values)
    settings._parts, settings._presets, settings._unused = parts, presets, unused
    return settings


@lru_cache(maxsize=128)
def combined_model(sections: tuple[type[Section], ...]) -> type[Settings]:
    """Return the class that inherits all of these sections, having checked that no two share a name."""
    owners: dict[str, type[Section]] = {}
    for section in sections:
        for owner, names in declarations(section).items():
            for name in names:
                if (
                    owners.setdefault(name, owner) is not owner
                    or hasattr(Settings, name)
                    or name in API_ARGUMENTS | SHORTHANDS
                ):
                    raise MorphoError(
                        f"{owner.__qualname__} declares {name}, but that name is taken; choose another, "
                        "or change a setting's default in `preset`"
                    )
    outermost = [
        one for one in sections if not any(other is not one and issubclass(other, one) for other in sections)
    ]
    return type("Settings", tuple(dict.fromkeys(outermost)), {"__module__": __name__})
