"""The settings and founder of a new search. What could only fail is refused before anything is written."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from morpho.api.arguments import PathLike, as_path
from morpho.api.presets import PRESETS
from morpho.api.robots import RobotSource, load
from morpho.api.settings import Settings, make_settings, read_settings_file
from morpho.errors import MorphoError
from morpho.genome.genome import with_wanted_inputs
from morpho.genome.settings import BodySettings, BrainSettings
from morpho.locomotion.problem import Locomotion
from morpho.locomotion.settings import EPISODE_SETTINGS

_INHERITED = EPISODE_SETTINGS | BodySettings.model_fields.keys() | BrainSettings.model_fields.keys()


def set_up(
    config: PathLike | None, given: Mapping[str, Any], start: RobotSource | None
) -> tuple[Settings, Any]:
    """The settings, and the genome to start from as plain data."""
    layers = ({} if config is None else read_settings_file(as_path(config)), given)
    if any("generations" in layer and layer.get("budget") is not None for layer in layers):
        raise MorphoError("give either generations or budget, not both")
    champion, inherited = None if start is None else load(start), {}
    if champion:
        chosen = next((str(layer["algorithm"]) for layer in layers[::-1] if "algorithm" in layer), "")
        inherited = champion.settings.plain(*_INHERITED - PRESETS.get(chosen.strip().lower(), {}).keys())
    settings = make_settings(inherited, *layers)
    problem = Locomotion(settings)
    problem.rehearse()
    if champion is None:
        return settings, None
    if settings.algorithm == "random":
        raise MorphoError(
            "random search inherits nothing, so it cannot start from a robot; choose another algorithm"
        )
    return settings, problem.to_plain(with_wanted_inputs(champion.genome, settings, np.random.default_rng(0)))
