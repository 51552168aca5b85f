"""The settings and founder of a new search. What could only fail is refused before anything is written."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from morpho.api.arguments import PathLike, as_path
from morpho.api.presets import preset_for
from morpho.api.robots import RobotSource, load
from morpho.api.settings import Settings, make_settings, read_settings_file, with_custom_task
from morpho.errors import MorphoError
from morpho.evolution.algorithms.cma_es import check_dimensions
from morpho.genome.genome import with_wanted_inputs
from morpho.genome.settings import BodySettings, BrainSettings
from morpho.locomotion.problem import Locomotion
from morpho.locomotion.settings import EPISODE_SETTINGS
from morpho.locomotion.tasks import FitnessFunction

_INHERITED = EPISODE_SETTINGS | BodySettings.model_fields.keys() | BrainSettings.model_fields.keys()


def read_config(config: PathLike | None) -> dict[str, Any]:
    return {} if config is None else read_settings_file(as_path(config))


def set_up(
    layers: Sequence[Mapping[str, Any]], start: RobotSource | None, fitness: FitnessFunction | None = None
) -> tuple[Settings, Any]:
    """The settings, and the genome to start from as plain data. Each layer overrides those before it."""
    if any("generations" in layer and layer.get("budget") is not None for layer in layers):
        raise MorphoError("give either generations or budget, not both")
    champion = None if start is None else load(start)
    settings = make_settings(
        _inheritance(champion.settings) if champion else {}, *with_custom_task(layers, fitness)
    )
    problem = Locomotion(settings, fitness)
    largest = problem.rehearse()
    founder = with_wanted_inputs(champion.genome, settings, np.random.default_rng(0)) if champion else None
    if settings.algorithm == "cma-es":
        check_dimensions(problem.vector(founder or largest))
    if founder is None:
        return settings, None
    if settings.algorithm == "random":
        raise MorphoError(
            "random search inherits nothing, so it cannot start from a robot; choose another algorithm"
        )
    return settings, problem.to_plain(founder)


def _inheritance(old: Settings) -> dict[str, Any]:
    """Plain defaults are left out, so that the new algorithm's own can replace them."""
    defaults = Settings().plain(*_INHERITED)
    chosen = preset_for(old.algorithm, old.task).keys()
    return {
        name: value
        for name, value in old.plain(*_INHERITED).items()
        if value != defaults[name] or name in chosen
    }
