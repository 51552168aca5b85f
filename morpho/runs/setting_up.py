"""The settings and founder of a new search. What could only fail is refused before anything is written."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from morpho.evolution.settings import make_settings
from morpho.parallel.dispatch import pickled_for_workers
from morpho.runs.evolved import Evolved
from morpho.runs.kinds import default_kind, kind_asked_for
from morpho.runs.loading import RobotSource, is_in_memory, load_all, with_fitness
from morpho.settings.catalogue import names_in_scope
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
    if fitness is not None:
        layers = [layers[0], *(with_fitness(layer, fitness) for layer in layers[1:])]
        layers.append(with_fitness({}, fitness))  # on its own, so that nothing overrides its recorded name
    kind, champion = kind_asked_for(layers), None if start is None else _founder(start, layers)
    if champion and type(champion) is not kind:
        raise MorphoError(
            f"that is a {champion.noun}, not a {kind.noun}; start from what a search like this one evolves"
        )
    asked = kind.search_settings(layers, champion)
    asked.stored()  # these two refuse what could not be stored, or sent to the workers
    pickled_for_workers(asked)
    genome = champion.as_founder(asked) if champion else None
    problem, algorithm = asked.part("problem").with_founder(genome), asked.part("algorithm")
    typical, score = problem.rehearse()
    algorithm.check_problem(problem, typical, score)
    kind(typical, asked).check_finish()
    # A run holds only the settings of the plug-ins that it uses, and those that its founder brought along.
    brought = (
        champion.settings.as_layer().keys() & names_in_scope(asked, "episode", "genome") if champion else ()
    )
    settings = make_settings(asked.as_layer([*asked.plain(), *brought]), algorithm.derived_settings(problem))
    founder = None if genome is None else problem.to_plain(genome)
    return Search(settings, founder, Job(kind.names_given(layers[1:]), asked, genome))


def _founder(start: RobotSource, layers: Sequence[Layer]) -> Evolved:
    """Load what a search starts from. A value in memory is read with the encoding and inputs in use."""
    if not is_in_memory(start):
        return load_all([start])[0]
    chosen = {name: layer[name] for layer in layers for name in ("encoding", "inputs") if name in layer}
    return default_kind().reader(chosen)(start)
