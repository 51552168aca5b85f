"""Which class holds the genomes of a problem. A package that has its own defines it in `champion.py`."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from morpho.evolution.problem import Problem
from morpho.evolution.settings import make_settings
from morpho.runs.champion_file import read_champion
from morpho.runs.evolved import Evolved
from morpho.runs.migrations import upgraded_settings
from morpho.settings.combined import Settings
from morpho.settings.layering import Layer
from morpho.settings.lookup import as_plugin
from morpho.settings.plugin import Plugin, is_built_in
from morpho.support.errors import MissingCode, MorphoError, first_fault
from morpho.support.modules import modules_matching, subclass_in


def kind_of(problem: Plugin) -> type[Evolved]:
    """Return the class that holds the genomes of a problem."""
    modules = modules_matching("*/champion.py")
    for base in type(problem).__mro__:
        if is_built_in(base) and (name := getattr(base, "name", "")) in modules:
            kind: type[Evolved] = subclass_in(modules[name], Evolved)
            return kind
    return Evolved


def default_kind() -> type[Evolved]:
    """Return the kind that a search evolves, and that a file holds, unless it says otherwise."""
    return next(kind for kind in _built_in_kinds() if kind.is_default_kind)


def kind_asked_for(layers: Sequence[Layer]) -> type[Evolved]:
    """Return the kind of search that the user's settings ask for."""
    if named := [layer["problem"] for layer in layers if layer.get("problem") is not None]:
        return kind_of(as_plugin(Problem, named[-1]))
    names = {name for layer in layers for name, value in layer.items() if value is not None}
    return next((kind for kind in _built_in_kinds() if kind.is_asked_for(names)), None) or default_kind()


def _built_in_kinds() -> list[type[Evolved]]:
    return [subclass_in(module, Evolved) for module in modules_matching("*/champion.py").values()]


def read_evolved(path: Path, known: Settings | None = None) -> Evolved:
    """Read a champion's pickle. `known` are the settings of its run, whose plug-ins it then uses."""
    file, damaged = read_champion(path), f"{path} is damaged or comes from a newer morpho"
    stored = upgraded_settings(file.settings, file.genome)
    try:
        if known and stored == known.stored():
            settings = known
        else:
            settings = make_settings(stored | (known.own_parts() if known else {}))
        return kind_of(settings.part("problem")).from_file(file, settings)
    except ValidationError as error:
        raise MorphoError(f"{damaged}: {first_fault(error)}") from error
    except MissingCode:
        raise
    except (MorphoError, ValueError, TypeError, LookupError) as error:
        raise MorphoError(f"{damaged}: {error}") from error
