"""The settings, described for people. The text comes from their declarations, so it cannot go stale."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from pydantic.fields import FieldInfo

from morpho.settings.catalogue import catalogue
from morpho.settings.combined import Settings
from morpho.settings.lookup import all_classes, as_plugin
from morpho.settings.plugin import roles_in
from morpho.support.errors import MorphoError


class Entry(NamedTuple):
    """One setting, as the reference shows it."""

    name: str
    default: str | None  # as JSON, or None if it has none
    presets: list[str]  # phrases such as "3 for halving"
    meaning: str


def reference(settings: Settings) -> dict[str, list[Entry]]:
    """Return every setting that a problem can have, under the heading of its section.

    `settings` are any for that problem.
    """
    roles, presets = roles_in(type(settings)), defaultdict[str, list[str]](list)
    problem_role, *other_roles = settings.parts
    for role in other_roles:
        for kind in all_classes(roles[role]):
            with suppress(MorphoError):  # one that needs arguments cannot be chosen by name
                for name, value in (
                    as_plugin(roles[role], kind).defaults_beside(settings.parts[problem_role]).items()
                ):
                    presets[name].append(f"{json.dumps(value)} for {kind.name}")
    sections: dict[str, list[Entry]] = defaultdict(list)
    for name, owner in catalogue(type(settings), settings.parts).items():
        field = owner.section.model_fields[name]
        meaning = field.description or ""
        if name in other_roles and (names := [kind.name for kind in all_classes(roles[name])]):
            meaning += f" One of {', '.join(names)}."
        default = json.dumps(settings.presets[name]) if name in problem_presets(settings) else _default(field)
        heading = owner.section.__doc__ or f"The {owner.role} {' and '.join(owner.plugins)}"
        sections[heading.strip()].append(Entry(name, default, presets[name], meaning))
    return sections


def problem_presets(settings: Settings) -> dict[str, object]:
    """Return the defaults that the problem itself changes."""
    return settings.plugins[0].defaults_beside(())


def settings_toml(sections: dict[str, list[Entry]]) -> str:
    """Return a settings file that sets every default, except those that some plug-in's preset changes."""
    lines = []
    for heading, entries in sections.items():
        lines += [f"# ---- {heading.splitlines()[0]} ----", ""]
        for name, default, presets, meaning in entries:
            assignment = f"{name} = {default}" if default else f"# {name} ="
            if presets:
                assignment = f"# {assignment.removeprefix('# ')}  # {', '.join(presets)}"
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
    return None if has_none else json.dumps(field.default)
