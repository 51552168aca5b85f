"""The base class of every group of settings."""

import inspect
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

Chance = Annotated[float, Field(ge=0, le=1)]

# What a setting shapes. A champion takes along those of its episode and its genome, and only those of its
# episode can be changed once it has evolved.
Scope = Literal["episode", "genome", "search"]


class Section(BaseModel):
    """A group of settings, declared as the fields of a pydantic model.

    A plug-in declares its own in a nested class named `Settings`. Each then works in flags, TOML files and
    the API, and is stored with the run. The plug-in reads them from `self.settings`.

    Example:
        class Snake(morpho.Encoding):
            class Settings(morpho.Section):
                segments: int = 4
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    scope: ClassVar[Scope | None] = None  # None leaves it to the plug-in that owns the section

    def plain(self, *names: str) -> dict[str, Any]:
        """Return the named settings, or all of them, as data that JSON can hold."""
        return self.model_dump(mode="json", include=set(names) or None)

    def _require_order(self, *names: str) -> None:
        values = [getattr(self, name) for name in names]
        if values != sorted(values):
            given = ", ".join(f"{name}={value}" for name, value in zip(names, values, strict=True))
            raise ValueError(f"choose values with {' <= '.join(names)} (they are {given})")


@lru_cache(maxsize=256)
def declarations(model: type[Section]) -> dict[type[Section], list[str]]:
    """Return each section that a model inherits, with the names of the settings that it declares itself."""
    sections = [base for base in reversed(model.__mro__) if issubclass(base, Section)]
    declared = {
        section: [name for name in inspect.get_annotations(section) if name in section.model_fields]
        for section in sections
    }
    return {section: names for section, names in declared.items() if names}
