"""What encodings, tasks, engines, algorithms and problems have in common."""

import copy
import re
from abc import ABC
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, NoReturn, Self

from morpho.settings.section import Scope, Section
from morpho.support.errors import MissingCode, MorphoError
from morpho.support.files import hyphenated, read_toml
from morpho.support.modules import modules_matching


class Unread(NamedTuple):
    """A rule that says when some settings have no effect, so that a user who gives one can be told."""

    applies: bool
    names: Collection[str]
    reason: str  # follows "because"


class Plugin(ABC):
    """A part of a search that users can replace with their own.

    Defining a subclass is enough to make it available by name. A run uses a copy of the object that it is
    given, and that copy has all of the run's settings in `self.settings`.

    Attributes:
        name: What flags and files call it. The default comes from the class: `HighJump` is `high-jump`.
        Settings: A nested `morpho.Section` of the settings that it owns.
        preset: The defaults of other parts' settings that it changes, as a dict or the path of a TOML file.
            A table that is named after another part, such as `[robots]`, applies only beside that part.
        libraries: The packages whose versions decide its results. A run records them.
    """

    name: str
    Settings: ClassVar[type[Section]] = Section
    preset: Mapping[str, Any] | Path = MappingProxyType({})
    libraries: tuple[str, ...] = ()
    settings: Any
    taken_name: ClassVar[str]  # the name that it would have had, if a built-in one has that

    # The base class of each role, such as `Task`, sets these.
    role: ClassVar[str]
    home: ClassVar[str] = ""  # the pattern of the files that hold the built-in ones, where * is the name
    scope: ClassVar[Scope] = "search"
    # The attributes that a run stores so that it opens without the code, with their types.
    recorded: ClassVar[Mapping[str, Any]] = {}
    fallbacks: ClassVar[Mapping[str, Callable[..., Any]]] = {}  # methods to use where the code is absent

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__.strip("_"))
        cls.name = hyphenated(vars(cls).get("name", words))
        # A name must mean one thing in a stored run, whatever has been imported.
        cls.taken_name = cls.name if not is_built_in(cls) and cls.name in modules_matching(cls.home) else ""
        if cls.taken_name:
            cls.name = f"own-{cls.name}"

    def check(self) -> None:  # noqa: B027
        """Raise MorphoError if it cannot work with the run's other settings."""

    def unread(self, genome: Any) -> Iterable[Unread]:
        """Return the rules for which settings have no effect. `genome` is any that the job starts from."""
        return ()

    @classmethod
    def from_function(cls, function: Callable[..., Any]) -> "Plugin":
        """Return a plug-in of this role that calls a plain function."""
        raise MorphoError(f"{cls.role} cannot be a function; give a name, or a subclass of {cls.__name__}")

    @property
    def is_absent(self) -> bool:
        """Whether it needs code of the user's that is not here. A stored run never brings its code."""
        return False

    def refuse(self, *arguments: object, **options: object) -> NoReturn:
        """Raise MissingCode, saying how to bring the code that is absent."""
        raise MissingCode(
            f"this needs your own {self.role} {self.name}, and code is never stored; "
            "add --import MODULE, or pass it to the API again"
        )

    def held_functions(self) -> Mapping[str, object]:
        """Return the user's functions that a built-in class was given, by the method that calls them."""
        return {}

    def named_functions(self) -> Mapping[str, object]:
        """Return the user's functions that a setting of their own identifies, by the name of that setting."""
        return {}

    def bound_to(self, settings: Any) -> Self:
        """Return a copy that reads these settings."""
        bound = copy.copy(self)
        bound.settings = settings
        return bound

    @classmethod
    def sections(cls) -> list[type[Section]]:
        """Return the sections of settings that the class and its base classes declare."""
        declared = [vars(base)["Settings"] for base in cls.__mro__[::-1] if "Settings" in vars(base)]
        if not all(isinstance(each, type) and issubclass(each, Section) for each in declared):
            raise MorphoError(f"{cls.__name__}.Settings must be a subclass of morpho.Section")
        return [section for section in declared if section is not Section]

    def defaults_beside(self, others: Iterable["Plugin"]) -> dict[str, Any]:
        """Return its preset, including the tables for these other parts."""
        return read_preset(self.preset, [other.name for other in others])


def read_preset(preset: Mapping[str, Any] | Path, beside: Iterable[str]) -> dict[str, Any]:
    """Return the values of a plug-in's preset, including those in the tables for the parts so named."""
    values = dict(_read_file(preset) if isinstance(preset, Path) else preset)
    for name in beside:
        if isinstance(values.get(name), dict):
            values |= values.pop(name)
    return values


_read_file = cache(partial(read_toml, kind="preset"))


def is_built_in(kind: type) -> bool:
    """Return whether a class is one of morpho's own."""
    return kind.__module__.startswith("morpho.")


@lru_cache(maxsize=256)
def roles_in(section: type[Section]) -> dict[str, type[Plugin]]:
    """Return the settings of a section that choose plug-ins, each with the base class of its role.

    Such a setting is declared as in `task: Annotated[str, Task]`.
    """
    return {
        name: note
        for name, field in section.model_fields.items()
        for note in field.metadata
        if isinstance(note, type) and issubclass(note, Plugin)
    }
