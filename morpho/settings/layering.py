"""Making a run's settings from layers of values: presets, a stored run, a TOML file, flags or arguments."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from pydantic import JsonValue, TypeAdapter, ValidationError

from morpho.settings.catalogue import catalogue, classes_of
from morpho.settings.combined import OWN_CODE, Parts, Settings, combine, combined_model, record_key
from morpho.settings.lookup import as_plugin
from morpho.settings.own_plugins import Record, from_record, marked
from morpho.settings.plugin import Plugin, roles_in
from morpho.settings.section import Section, declarations
from morpho.support.errors import MorphoError, did_you_mean, first_fault
from morpho.support.files import proper_name
from morpho.support.marks.function_names import name_of

Layer = Mapping[str, Any]


def layered_settings(root: type[Settings], given: Sequence[Layer]) -> Any:
    """Return the settings of `root` and of every plug-in that they choose.

    Later layers override earlier ones. A setting that chooses a plug-in takes a name, a class or an instance.
    """
    layers = [with_proper_names(layer) for layer in given]
    try:
        sections, parts, presets = _choose_plugins(root, layers)
        model = combined_model(sections)
        values, fields = _merged(layers, model, parts), model.model_fields
        unused = _take_unused(values, model, parts)
        presets = {name: value for name, value in presets.items() if name in fields}
        # A preset end of a range must not clash with the end that the user gave.
        free = {name: value for name, value in presets.items() if _other_end(name) not in values}
        settings = combine(sections, free | values, parts, presets, unused)
    except ValidationError as error:
        raise MorphoError(f"bad setting: {first_fault(error)}") from error
    for plugin in settings.plugins:
        plugin.check()
    return settings


def with_proper_names(layer: Layer) -> dict[str, Any]:
    """Return a layer with its names as morpho spells them, and refuse a name that is given twice."""
    values: dict[str, Any] = {}
    for typed, value in layer.items():
        if (name := proper_name(typed)) in values:
            raise MorphoError(f"the setting {name} is given twice; keep one")
        values[name] = value
    return values


def _choose_plugins(
    root: type[Settings], layers: list[dict[str, Any]]
) -> tuple[tuple[type[Section], ...], Parts, dict[str, Any]]:
    """Return the sections in use, the plug-ins and their presets. A plug-in's section may choose others."""
    sections: list[type[Section]] = []
    parts: dict[str, tuple[Plugin, ...]] = {}
    presets: dict[str, Any] = {}
    waiting: deque[type[Section]] = deque([root])
    while waiting:
        sections.append(section := waiting.popleft())
        for role in (role for role in roles_in(section) if role not in parts):
            layer = next((each for each in reversed(layers) if each.get(role) is not None), presets)
            parts[role] = _chosen_in(layer, role, section)
            for plugin in parts[role]:
                _name_functions(plugin, layer)
                waiting += plugin.sections()
                presets |= plugin.defaults_beside(each for chosen in parts.values() for each in chosen)
    return tuple(dict.fromkeys(sections)), parts, presets


def _chosen_in(layer: Layer, role: str, section: type[Section]) -> tuple[Plugin, ...]:
    """Return the plug-ins that a layer chooses for a role, or else the section's default."""
    field = section.model_fields[role]
    value = layer.get(role, field.default)
    if get_origin(field.annotation) is tuple and isinstance(value, str | list | tuple):
        values = value.split(",") if isinstance(value, str) else value
    else:
        values = [] if value is None else [value]
    return tuple(_plugin(role, roles_in(section)[role], each, layer) for each in values)


def _name_functions(plugin: Plugin, layer: dict[str, Any]) -> None:
    """Add the settings that identify a plug-in's functions to the layer that gave it, unless it has them."""
    for name, function in plugin.named_functions().items():
        if function is not None and name not in layer:
            layer[name] = name_of(function)


def _plugin(role: str, base: type[Plugin], value: object, layer: Layer) -> Plugin:
    if isinstance(value, str) and OWN_CODE in layer:
        records = TypeAdapter(dict[str, Record]).validate_python(layer[OWN_CODE])
        if record := records.get(record_key(role, value)):
            return from_record(base, value, record)
    return marked(as_plugin(base, value))


def _merged(layers: list[dict[str, Any]], model: type[Settings], parts: Parts) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for layer in layers:
        if "generations" in layer and "budget" not in layer:
            values["budget"] = None  # or one from an earlier layer or a plug-in's preset would end the run
        for role in parts.keys() & layer.keys():
            for name in _settings_of_replaced(values.get(role), parts[role], model):
                values.pop(name, None)
        values |= layer
    values.pop(OWN_CODE, None)
    for role, chosen in parts.items():
        names = tuple(plugin.name for plugin in chosen)
        is_list = get_origin(model.model_fields[role].annotation) is tuple
        values[role] = names if is_list else next(iter(names), None)
    return {name: _tidied(name, value, model) for name, value in values.items()}


def _settings_of_replaced(earlier: object, chosen: tuple[Plugin, ...], model: type[Settings]) -> list[str]:
    """Return the settings of a user's plug-in that another has replaced, since they mean nothing now."""
    given = earlier if isinstance(earlier, list | tuple) else [earlier]
    replaced = [
        each for each in given if isinstance(each, Plugin) and each.name not in (one.name for one in chosen)
    ]
    declared = (
        pair for each in replaced for section in each.sections() for pair in declarations(section).items()
    )
    return [name for section, names in declared if not issubclass(model, section) for name in names]


def _tidied(name: str, value: Any, section: type[Section]) -> Any:
    """Return a word in lower case, and refuse true or false for a number, which pydantic would take."""
    if not isinstance(value, str | bool) or (field := section.model_fields.get(name)) is None:
        return value
    if field.annotation in (Any, JsonValue):
        return value
    if isinstance(value, bool) and bool not in (field.annotation, *get_args(field.annotation)):
        raise MorphoError(f"the setting {name} is not a switch; give it a value other than true or false")
    is_text = str in (field.annotation, *get_args(field.annotation))
    return value.strip().lower() if isinstance(value, str) and not is_text else value


def _take_unused(values: dict[str, Any], model: type[Settings], parts: Parts) -> dict[str, Any]:
    """Remove the values for plug-ins that are not in use, and return those that are not the default."""
    fields = model.model_fields
    taken = {name: values.pop(name) for name in list(values) if name not in fields}
    if not taken:
        return {}
    owners, by_section = catalogue(model, classes_of(parts)), defaultdict[type[Section], dict[str, Any]](dict)
    for name, value in taken.items():
        if name not in owners:
            listed = f"`morpho settings {next(iter(parts.values()))[0].name}` lists them all"
            advice = "settings have no sections, so remove that heading" if isinstance(value, dict) else ""
            raise MorphoError(
                f"there is no setting {name!r}; {advice or did_you_mean(name, owners) or listed}"
            )
        section = owners[name].section
        by_section[section][name] = _tidied(name, value, section)
    unused: dict[str, Any] = {}
    for section, given in by_section.items():
        chosen = {name: given.pop(name) for name in roles_in(section) if given.get(name)}
        unused |= chosen | section.model_validate(given).model_dump(mode="json", exclude_defaults=True)
    return unused


def _other_end(name: str) -> str:
    prefix, _, rest = name.partition("_")
    return {"min": "max", "max": "min"}.get(prefix, "") + "_" + rest
