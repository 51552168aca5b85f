"""How a run remembers a plug-in of the user's, whose code it never stores.

It keeps a record: a mark by which to know the code again, and what readers of the run need to know. Where the
code is absent, a stand-in is made from that record.
"""

import copy
import inspect
from contextlib import suppress
from functools import lru_cache
from typing import Annotated, Any, NoReturn

from pydantic import BaseModel, Field, JsonValue, TypeAdapter, ValidationError, create_model
from pydantic_core import to_jsonable_python

from morpho.settings.lookup import as_plugin, class_named, own_classes
from morpho.settings.plugin import Plugin, is_built_in
from morpho.settings.section import Section
from morpho.support.errors import MissingCode, MorphoError, first_fault
from morpho.support.marks.function_names import compare_marks, name_of
from morpho.support.modules import modules_matching

_Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
_MARK = "__mark__"  # marks leave out attributes with such names, so it cannot change itself


class Record(BaseModel, frozen=True, extra="forbid", defer_build=True):
    """What a run stores about one plug-in of the user's."""

    mark: str
    extends: str | None  # the name of a built-in one, which a stand-in can fall back on
    methods: list[_Name]  # those that need the user's code
    settings: list[_Name]  # those that the user's classes declare
    traits: dict[_Name, JsonValue]  # the values that the user gave to its role's `recorded` attributes


class StandIn(Plugin):
    """Takes the place of a plug-in whose code is absent. Whatever needs that code raises MorphoError."""

    record: Record
    changed_import: Plugin | None  # an imported one with its name, whose code differs

    @property
    def is_absent(self) -> bool:
        return True

    def refuse(self, *arguments: object, **options: object) -> NoReturn:
        if self.changed_import:
            raise MissingCode(
                f"your {self.role} {self.name} differs from the one that this was made with; "
                "pass it as it was, with the same arguments"
            )
        super().refuse()


def is_own(plugin: Plugin) -> bool:
    """Return whether a plug-in has code of the user's that a record must identify."""
    return isinstance(plugin, StandIn) or not is_built_in(type(plugin)) or bool(plugin.held_functions())


def marked(plugin: Plugin) -> Plugin:
    """Return a copy of the user's plug-in that carries the mark of its code as it is now."""
    if not is_own(plugin) or isinstance(plugin, StandIn) or _MARK in vars(plugin):
        return plugin
    _check_definition(plugin)
    for section in plugin.sections():
        section.model_rebuild()  # older versions of pydantic cannot send a class to workers until it is built
    own_methods = [getattr(plugin, name) for name in _own_members(plugin) if _is_method(type(plugin), name)]
    # Naming the methods lets the mark leave out what they change as they run, such as a counter.
    code = (*([] if is_built_in(type(plugin)) else [plugin]), *own_methods, *plugin.held_functions().values())
    duplicate = copy.copy(plugin)
    vars(duplicate)[_MARK] = name_of(code, title=plugin.name)
    return duplicate


def mark_of(plugin: Plugin) -> str | None:
    """Return the name and mark of a plug-in of the user's, or None for a built-in one."""
    return plugin.record.mark if isinstance(plugin, StandIn) else vars(plugin).get(_MARK)


def record_of(plugin: Plugin) -> Record:
    """Return what to store about a plug-in of the user's that is marked, and bound to a run's settings."""
    if isinstance(plugin, StandIn):
        return plugin.record
    base, members = _built_in_base(plugin), _own_members(plugin)
    own_sections = [section for section in plugin.sections() if section not in base.sections()]
    inherited = {name for section in base.sections() for name in section.model_fields}
    traits = {
        name: to_jsonable_python(getattr(plugin, name), fallback=lambda array: array.tolist())
        for name in plugin.recorded
        if name in members or name in vars(plugin)
    }
    _checked_traits(type(plugin), traits)  # so that nothing is stored that could not be opened
    return Record(
        mark=vars(plugin)[_MARK],
        extends=base.name if base.name in modules_matching(base.home) else None,
        methods=sorted({*(name for name in members if _is_method(base, name)), *plugin.held_functions()}),
        settings=sorted({name for section in own_sections for name in section.model_fields} - inherited),
        traits=traits,
    )


def from_record(base: type[Plugin], name: str, record: Record) -> Plugin:
    """Return the imported plug-in that a record describes, or a stand-in if there is none."""
    changed_import = None
    for kind in (kind for kind in own_classes(base) if kind.name == name):
        with suppress(MorphoError):  # it needs arguments
            changed_import = marked(as_plugin(base, kind))
            if compare_marks(vars(changed_import)[_MARK], [record.mark]) != "changed":
                return changed_import
    extended = class_named(base, record.extends) if record.extends in modules_matching(base.home) else base
    missing = [
        each for each in (*record.methods, *extended.__abstractmethods__) if _is_method(extended, each)
    ]
    members: dict[str, Any] = {each: base.fallbacks.get(each, StandIn.refuse) for each in missing}
    members |= _checked_traits(
        base, {name: value for name, value in record.traits.items() if name in base.recorded}
    )
    members |= {
        "record": record,
        "changed_import": changed_import,
        "Settings": _section_with(tuple(record.settings)),
    }
    stand_in: Plugin = type("StandIn", (StandIn, extended), members | {"__module__": __name__})()
    stand_in.name = name
    return stand_in


def _checked_traits(base: type[Plugin], traits: dict[str, Any]) -> dict[str, Any]:
    checked = {}
    for name, value in traits.items():
        try:
            checked[name] = TypeAdapter(base.recorded[name]).validate_python(value)
        except ValidationError as error:
            raise MorphoError(f"the {base.role} has a bad {name}: {first_fault(error)}") from error
    return checked


@lru_cache(maxsize=64)
def _section_with(names: tuple[str, ...]) -> type[Section]:
    if any(hasattr(Section, name) or name.startswith("model_") for name in names):
        raise MorphoError("a plug-in's record names a setting that cannot exist; restore the file")
    if not names:
        return Section
    fields: dict[str, Any] = dict.fromkeys(names, (JsonValue, None))
    section = create_model("Settings", __base__=Section, **fields)
    section.model_rebuild()
    return section


def _check_definition(plugin: Plugin) -> None:
    """Raise MorphoError for the slips in a user's class that would only show later, and obscurely."""
    kind, base = type(plugin), _built_in_base(plugin)
    for name, value in vars(plugin).items():
        hides_method = inspect.isfunction(inspect.getattr_static(base, name, None)) and not callable(value)
        if hides_method or (name == "settings" and not isinstance(value, Section)):
            raise MorphoError(f"{kind.__name__} sets self.{name}, which morpho uses; choose another name")
    for name in (name for name in _own_members(plugin) if _is_method(base, name) and _is_method(kind, name)):
        wanted = list(inspect.signature(getattr(base, name)).parameters)
        try:
            inspect.signature(getattr(kind, name)).bind(*wanted)
        except TypeError as error:
            raise MorphoError(
                f"{kind.__name__}.{name} must take ({', '.join(wanted)}); change its arguments"
            ) from error


def _built_in_base(plugin: Plugin) -> type[Plugin]:
    """Return the nearest of morpho's own classes that a plug-in extends."""
    base = next(filter(is_built_in, type(plugin).__mro__))
    assert issubclass(base, Plugin)
    return base


def _own_members(plugin: Plugin) -> list[str]:
    own = (kind for kind in type(plugin).__mro__ if not is_built_in(kind) and kind not in Plugin.__mro__)
    return sorted({name for kind in own for name in vars(kind) if not name.startswith("_")})


def _is_method(kind: type, name: str) -> bool:
    """Tell whether a name is a method of a role's own. Those that every plug-in has must keep working."""
    return inspect.isfunction(inspect.getattr_static(kind, name, None)) and not hasattr(Plugin, name)
