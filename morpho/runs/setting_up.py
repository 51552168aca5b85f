"""The settings and founder of a new search. What could only fail is refused before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from morpho.evolution.settings import make_settings
from morpho.parallel.dispatch import pickled_for_workers
from morpho.runs.kinds import kind_asked_for
from morpho.runs.loading import RobotSource, load, with_fitness
from morpho.settings.combined import Settings
from morpho.settings.layering import Layer
from morpho.settings.presets import with_preset
from morpho.settings.unread import Job
from morpho.support.arguments import PathLike, as_path
from morpho.support.errors import MorphoError
from morpho.support.files import read_toml


@dataclass(frozen=True)
class Search:
    """A search that is ready to be made into a run."""

    settings: Settings
    founder: Any  # the genome to start from as plain data, or None
    job: Job  # for refusing the settings that it would not read


def read_config(config: PathLike | None) -> dict[str, Any]:
    """Return the settings in a TOML file, or none if no file is given."""
    return {} if config is None else read_toml(as_path(config), "settings file")


def set_up(given: Sequence[Layer], start: RobotSource | None, fitness: object = None) -> Search:
    """Work out and rehearse a search. Each of the `given` layers overrides those before it."""
    layers = with_preset(given)
    if any(layer.get("generations") is not None and layer.get("budget") is not None for layer in layers):
        raise MorphoError("give either generations or budget, not both")
    layers[1:] = [with_fitness(layer, fitness) for layer in layers[1:]]
    kind, champion = kind_asked_for(layers), None if start is None else load(start)
    if champion and type(champion) is not kind:
        raise MorphoError(
            f"that is a {champion.noun}, not a {kind.noun}; start from what a search like this one evolves"
        )
    asked = kind.search_settings(layers, champion)
    pickled_for_workers(asked)
    genome = champion.as_founder(asked) if champion else None
    problem, algorithm = asked.part("problem").with_founder(genome), asked.part("algorithm")
    algorithm.check_problem(problem, *problem.rehearse())
    # A run holds only the settings of the plug-ins that it uses.
    settings = make_settings(asked.plain() | asked.own_parts(), algorithm.suited_settings(problem))
    founder = None if genome is None else problem.to_plain(genome)
    return Search(settings, founder, Job(kind.typed_names(layers[1:]), asked, genome))
