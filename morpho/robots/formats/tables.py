"""What the TOML of every kind of robot shares: forgiving tables, and their text."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, model_validator

from morpho.settings.layering import with_proper_names
from morpho.settings.section import Section
from morpho.support.errors import one_of
from morpho.support.files import hyphenated, proper_name

_Value = TypeVar("_Value")
Word = Annotated[
    _Value, BeforeValidator(lambda word: "".join(word.lower().split()) if isinstance(word, str) else word)
]


class Table(Section):
    """A table whose entries may be named in any letter case, and with `-` for `_`."""

    @model_validator(mode="before")
    @classmethod
    def _accept_any_case(cls, given: Any) -> Any:
        return with_known_names(given, cls.model_fields)


class Drawing(str):
    """Text that is written over several lines as it stands. It must hold no quotes."""


def with_known_names(given: object, known: Mapping[str, Any]) -> dict[str, Any]:
    """Return a table with its entries spelt as the known ones are, or raise ValueError."""
    if not isinstance(given, Mapping):
        raise ValueError("this should be a table of `name = value` lines under a heading")
    proper = {one_of(proper_name(str(key)), known, "entry"): value for key, value in given.items()}
    if len(proper) < len(given):
        raise ValueError("an entry is spelt in two ways; keep one")
    return proper


def input_names(settings: Mapping[str, Any]) -> list[str]:
    """Return the names of the user's brain inputs that some settings choose."""
    listed = with_proper_names(settings).get("inputs", ())
    return [
        hyphenated(getattr(each, "name", str(each)))
        for each in (listed if isinstance(listed, list | tuple) else [listed])
    ]


def toml_text(tables: Iterable[tuple[str, Mapping[str, Any]]]) -> str:
    """Return the TOML of each heading and its entries, if it has any. The heading "" is for the top."""
    return "\n".join(
        f"[{heading}]\n" * bool(heading)
        + "".join(f"{toml_key(key)} = {_value(value)}\n" for key, value in entries.items())
        for heading, entries in tables
        if entries
    )


def toml_key(name: str) -> str:
    """Return a name as TOML takes it for a key, in quotes if need be."""
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: object) -> str:
    """Return a value as JSON, which is also TOML for these values, and keeps a row of weights on one line."""
    return f"'''\n{value}\n'''" if isinstance(value, Drawing) else json.dumps(value, ensure_ascii=False)
