"""The settings, described for people. The text comes from their declarations, so it cannot go stale."""

import json
from collections import defaultdict
from typing import NamedTuple

from pydantic.fields import FieldInfo

from morpho.settings.catalogue import catalogue
from morpho.settings.combined import Settings, combined_model
from morpho.settings.lookup import all_classes
from morpho.settings.plugin import Plugin, read_preset, roles_in
from morpho.settings.presets import preset_files


class Entry(NamedTuple):
    """One setting, as the reference shows it."""

    name: str
    default: str | None  # as JSON, or None if it has none
    presets: list[str]  # phrases such as "3 for halving"
    meaning: str


def reference(root: type[Settings], problem: type[Plugin]) -> dict[str, list[Entry]]:
    """Return every setting that a search for a problem can have, under the heading of its section."""
    model = combined_model((root, *problem.sections()))
    roles = {
        role: all_classes(base) for role, base in roles_in(model).items() if not issubclass(problem, base)
    }
    presets = defaultdict[str, dict[str, list[str]]](dict)  # the plug-ins that give a setting each value
    for kind in (kind for kinds in roles.values() for kind in kinds):
        for name, value in read_preset(kind.preset, [problem.name]).items():
            presets[name].setdefault(json.dumps(value, default=str), []).append(kind.name)
    changed = read_preset(problem.preset, []) | {problem.role: problem.name}
    sections = defaultdict[str, list[Entry]](list)
    for name, owner in catalogue(model, {problem.role: [problem]}).items():
        field = owner.section.model_fields[name]
        meaning = field.description or ""
        if choices := [kind.name for kind in roles.get(name, [])]:
            meaning += f" One of {', '.join(choices)}."
        default = json.dumps(changed[name], default=str) if name in changed else _default(field)
        heading = owner.section.__doc__ or f"The {owner.role} {' and '.join(owner.plugins)}"
        phrases = [f"{value} for {' and '.join(names)}" for value, names in presets[name].items()]
        sections[heading.strip()].append(Entry(name, default, phrases, meaning))
    return sections


def settings_toml(sections: dict[str, list[Entry]]) -> str:
    """Return a settings file that sets every default, except those that some preset changes."""
    lines, in_named_presets = [], {name for path in preset_files().values() for name in read_preset(path, ())}
    for heading, entries in sections.items():
        lines += [f"# ---- {heading.splitlines()[0]} ----", ""]
        for name, default, presets, meaning in entries:
            assignment = f"{name} = {default}" if default else f"# {name} ="
            if presets:
                assignment = f"# {assignment.removeprefix('# ')}  # {', '.join(presets)}"
            elif name in in_named_presets:  # or the file would undo `--preset`
                assignment = f"# {assignment.removeprefix('# ')}"
            lines += [*(f"# {line}" for line in meaning.splitlines()), assignment, ""]
    return "\n".join(lines).rstrip()


def settings_markdown(sections: dict[str, list[Entry]]) -> str:
    """Return a Markdown table for each section."""
    lines = []
    for heading, entries in sections.items():
        lines += [f"## {heading}", "", "| Setting | Default | Meaning |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {'; '.join([default or 'unset', *presets])} | {meaning} |"
            for name, default, presets, meaning in entries
        ]
        lines.append("")
    return "\n".join(lines)


def _default(field: FieldInfo) -> str | None:
    has_none = field.default_factory or field.is_required() or field.default is None
    return None if has_none else json.dumps(field.default, default=str)
