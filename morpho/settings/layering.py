"""Making a run's settings from layers of values: presets, a stored run, a TOML file, flags or arguments."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, get_args, get_origin

from pydantic import JsonValue, TypeAdapter, ValidationError

from morpho.settings.catalogue import catalogue, classes_of
from morpho.settings.combined import OWN_CODE, Parts, Settings, combine, combined_model, record_key
from morpho.settings.lookup import as_plugin
from morpho.settings.own_plugins import Record, from_record, marked
from morpho.settings.plugin import Plugin, roles_in
from morpho.settings.section import Section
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
        spare = _take_spare(values, model, parts)
        presets = {name: value for name, value in presets.items() if name in fields}
        # A preset end of a range must not clash with the end that the user gave.
        free = {name: value for name, value in presets.items() if _other_end(name) not in values}
        settings = combine(sections, free | values, parts, presets, spare)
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
    sections: list[type[Section]] = [root]
    parts: dict[str, tuple[Plugin, ...]] = {}
    presets: dict[str, Any] = {}
    for section in sections:  # which grows as plug-ins are chosen
        for role, base in roles_in(section).items():
            if role in parts:
                continue
            field = section.model_fields[role]
            layer: dict[str, Any] = next(
                (each for each in reversed(layers) if each.get(role) is not None), {}
            )
            value = layer.get(role, presets.get(role, field.default))
            if get_origin(field.annotation) is not tuple or not isinstance(value, list | tuple):
                value = [] if value is None else [value]
            parts[role] = tuple(_plugin(role, base, each, layer) for each in value)
            for plugin in parts[role]:
                sections += plugin.sections()
                presets |= plugin.defaults_beside(each for chosen in parts.values() for each in chosen)
                for name, function in plugin.named_functions().items():
                    if function is not None and name not in layer:
                        layer[name] = name_of(function)
    return tuple(dict.fromkeys(sections)), parts, presets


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
            values.pop("budget", None)
        for role in parts.keys() & layer.keys():
            # The settings of the user's own plug-in go with it, since nothing else may know them.
            replaced = values.get(role)
            for plugin in replaced if isinstance(replaced, tuple) else [replaced]:
                for section in plugin.sections() if isinstance(plugin, Plugin) else []:
                    for name in section.model_fields.keys() - model.model_fields.keys():
                        values.pop(name, None)
        values |= layer
    values.pop(OWN_CODE, None)
    for role, chosen in parts.items():
        names = tuple(plugin.name for plugin in chosen)
        is_list = get_origin(model.model_fields[role].annotation) is tuple
        values[role] = names if is_list else next(iter(names), None)
    return {name: _tidied(name, value, model) for name, value in values.items()}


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


def _take_spare(values: dict[str, Any], model: type[Settings], parts: Parts) -> dict[str, Any]:
    """Remove the values for plug-ins that are not in use, and return those that are not the default."""
    fields = model.model_fields
    unused = {name: values.pop(name) for name in list(values) if name not in fields}
    if not unused:
        return {}
    owners, by_section = catalogue(model, classes_of(parts)), defaultdict[type[Section], dict[str, Any]](dict)
    for name, value in unused.items():
        if name not in owners:
            listed = f"`morpho settings {next(iter(parts.values()))[0].name}` lists them all"
            advice = "settings have no sections, so remove that heading" if isinstance(value, dict) else ""
            raise MorphoError(
                f"there is no setting {name!r}; {advice or did_you_mean(name, owners) or listed}"
            )
        section = owners[name].section
        by_section[section][name] = _tidied(name, value, section)
    spare: dict[str, Any] = {}
    for section, given in by_section.items():
        chosen = {name: given.pop(name) for name in roles_in(section) if given.get(name)}
        spare |= chosen | section.model_validate(given).model_dump(mode="json", exclude_defaults=True)
    return spare


def _other_end(name: str) -> str:
    prefix, _, rest = name.partition("_")
    return {"min": "max", "max": "min"}.get(prefix, "") + "_" + rest
