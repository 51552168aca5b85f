"""The settings, described for people. The text comes from the model, so it cannot go stale."""

import json

from pydantic.fields import FieldInfo

from morpho.settings.layering import Settings
from morpho.settings.presets import PRESETS
from morpho.settings.section import Section


def settings_toml(model: type[Section] = Settings) -> str:
    """A settings file that sets every default, except those that the algorithm or the task chooses."""
    lines = []
    for title, fields in _sections(model).items():
        lines += [f"# ---- {title} ----", ""]
        for name, field in fields.items():
            default = _default(field)
            lines += [f"# {field.description}", _assignment(name, default), ""]
    return "\n".join(lines).rstrip()


def settings_markdown(model: type[Section] = Settings) -> str:
    lines = []
    for title, fields in _sections(model).items():
        lines += [f"## {title}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {'; '.join([_default(field) or 'unset', *_presets(name)])} | {field.description} |"
            for name, field in fields.items()
        ]
        lines.append("")
    return "\n".join(lines)


def _presets(name: str) -> list[str]:
    return [
        f"{json.dumps(preset[name])} for {algorithm}"
        for algorithm, preset in PRESETS.items()
        if name in preset
    ]


def _assignment(name: str, default: str | None) -> str:
    if presets := _presets(name):
        return f"# {name} = {default}  # {', '.join(presets)}"
    return f"{name} = {default}" if default else f"# {name} ="


def _sections(model: type[Section]) -> dict[str, dict[str, FieldInfo]]:
    groups = [
        base for base in reversed(model.__mro__) if Section in base.__bases__ and issubclass(base, Section)
    ]
    return {str(group.__doc__): group.model_fields for group in groups}


def _default(field: FieldInfo) -> str | None:
    return (
        None
        if field.default_factory or field.is_required() or field.default is None
        else json.dumps(field.default)
    )
