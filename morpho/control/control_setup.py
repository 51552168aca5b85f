"""Setting up a search for controllers, from a preset, a settings file or an environment's id."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from numpy.random import default_rng

from morpho.control.controller import Controller
from morpho.control.settings import ControlRun
from morpho.evolution.algorithms import check_pairing
from morpho.runs.loading import RobotSource, load
from morpho.settings.layering import validate_settings
from morpho.support.arguments import as_path
from morpho.support.errors import MorphoError
from morpho.support.files import proper_name, read_toml

GENERAL_METHOD = {
    "algorithm": "cma-restarts",
    "population": 16,
    "short_cuts": True,
    "budget": 3_000_000,
    "snapshot_interval": 100,
}
_FIRST_SPREAD = 0.7  # of a neuron's summed input
_BUDGET_WITH_A_GOAL = 40_000_000
_NETWORK = ("network", "hidden_layers", "activation", "neurons", "normalise")


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(str(files("morpho.control.presets"))).glob("*.toml"))}


def set_up_control(given: Sequence[Mapping[str, Any]], start: RobotSource | None) -> tuple[ControlRun, Any]:
    sources = [value for layer in given for name, value in layer.items() if proper_name(name) == "control"]
    layers = [
        {name: value for name, value in layer.items() if proper_name(name) != "control"} for layer in given
    ]
    recipe = _recipe(str(sources[-1])) if sources else {}
    founder = None if start is None else load(start)
    if founder and not isinstance(founder, Controller):
        raise MorphoError(f"that is a {founder.noun}, not a controller; start from a run of `morpho control`")
    layers[:0] = [recipe, founder.settings.plain(*_NETWORK) if founder else {}]
    settings = validate_settings(ControlRun, *layers)
    problem = Controller.problem_for(settings)
    if "algorithm" not in map(proper_name, recipe):
        suited = {"cma_spread": round(_FIRST_SPREAD / problem.layout.inputs**0.5, 3)}
        asked = validate_settings(ControlRun, GENERAL_METHOD, *layers)
        # Shorter episodes may put the environment's own threshold out of reach.
        if asked.algorithm == "cma-restarts" and problem.goal is not None and (asked.goal or not asked.steps):
            suited["budget"] = _BUDGET_WITH_A_GOAL
        settings = validate_settings(ControlRun, GENERAL_METHOD, suited, *layers)
    settings = settings.model_copy(update={"env": problem.environment.spec.id})
    plain = founder and problem.to_plain(founder.genome)
    try:
        genome = problem.from_plain(plain) if plain else problem.create(default_rng(0))
    except ValueError as error:
        raise MorphoError(
            f"cannot start from that controller: {error}; keep its environment and network"
        ) from error
    check_pairing(problem, settings, genome)
    return settings, plain


def is_settings_file(source: str) -> bool:
    """Return whether what the user asked to control is a file of theirs, and not a preset or an id."""
    return source.lower().endswith(".toml")


def _recipe(source: str) -> dict[str, Any]:
    if is_settings_file(source):
        return read_toml(as_path(source), "settings file")
    if ":" in source:
        raise MorphoError(
            f"a name cannot import a module; import it yourself, and give {source.rpartition(':')[2]}"
        )
    preset = presets().get(proper_name(source).replace("_", "-"))
    return read_toml(preset, "preset") if preset else {"env": source}
