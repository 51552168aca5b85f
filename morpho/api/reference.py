"""The settings, described for people. The text comes from the model, so it cannot go stale."""

import json

from pydantic.fields import FieldInfo

from morpho.api.settings import Settings
from morpho.section import Section


def settings_toml() -> str:
    """A settings file that sets every default."""
    lines = []
    for title, fields in _sections().items():
        lines += [f"# ---- {title} ----", ""]
        for name, field in fields.items():
            default = _default(field)
            lines += [f"# {field.description}", f"{name} = {default}" if default else f"# {name} =", ""]
    return "\n".join(lines).rstrip()


def settings_markdown() -> str:
    lines = []
    for title, fields in _sections().items():
        lines += [f"## {title}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {_default(field) or 'unset'} | {field.description} |"
            for name, field in fields.items()
        ]
        lines.append("")
    return "\n".join(lines)


def _sections() -> dict[str, dict[str, FieldInfo]]:
    groups = [
        base for base in reversed(Settings.__mro__) if Section in base.__bases__ and issubclass(base, Section)
    ]
    return {str(group.__doc__): group.model_fields for group in groups}


def _default(field: FieldInfo) -> str | None:
    return None if field.default_factory or field.default is None else json.dumps(field.default)
