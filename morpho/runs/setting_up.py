"""The settings and founder of a new search. What could only fail is refused before anything is written."""

from collections.abc import Mapping, Sequence
from typing import Any

import cloudpickle
from numpy.random import default_rng

from morpho.support.arguments import PathLike, as_path
from morpho.control.control_setup import is_settings_file, set_up_control
from morpho.support.marks.function_names import names_of
from morpho.runs.loading import RobotSource
from morpho.robots.robot_setup import set_up_robots
from morpho.settings.layering import Settings, validate_settings
from morpho.settings.unread import Job
from morpho.support.errors import MorphoError
from morpho.evolution.algorithms import check_pairing
from morpho.evolution.own_problem import Adapter, OwnProblem, OwnSettings
from morpho.evolution.settings import SearchSettings
from morpho.support.files import proper_name, read_toml
from morpho.robots.formats.plain_genome import genome_from_plain

Layers = Sequence[Mapping[str, Any]]


def read_config(config: PathLike | None) -> dict[str, Any]:
    return {} if config is None else read_toml(as_path(config), "settings file")


def set_up(given: Layers, start: RobotSource | None, code: object = None) -> tuple[SearchSettings, Any]:
    """The settings, and the genome to start from as plain data. Each of `given` overrides those before it.

    `code` is a fitness function for robots, or an `OwnProblem`.
    """
    names = [{proper_name(name) for name, value in layer.items() if value is not None} for layer in given]
    if any({"generations", "budget"} <= each for each in names):
        raise MorphoError("give either generations or budget, not both")
    try:
        cloudpickle.dumps(code)
    except Exception as error:  # objects refuse in all kinds of ways
        raise MorphoError(
            f"your function cannot be sent to workers ({error}); keep open files and locks out of it"
        ) from error
    if isinstance(code, OwnProblem):
        return _set_up_own(given, start, code), None
    if not any({"control", "env"} & each for each in names):
        return set_up_robots(given, start, code)
    if code is not None:
        raise MorphoError("an environment has its own reward; leave fitness= out, or wrap the environment")
    return set_up_control(given, start)


def search_job(given: Layers, settings: SearchSettings, founder: Any) -> Job:
    """Describe a search that has been set up, so that the settings that it would not read can be refused."""
    typed = [(proper_name(name), value) for layer in given for name, value in layer.items()]
    names = [name for name, _ in typed]
    for name, value in typed:
        if name == "control" and is_settings_file(str(value)):  # a preset's own settings are not the user's
            names += map(proper_name, read_config(str(value)))
    is_robot = isinstance(settings, Settings) and founder is not None
    return Job(names, settings, genome_from_plain(founder) if is_robot else founder)


def _set_up_own(given: Layers, start: RobotSource | None, functions: OwnProblem) -> OwnSettings:
    if start is not None:
        raise MorphoError("your own problem starts from what its create function gives; leave start= out")
    defaults = {"algorithm": "genetic", "population": 50, "generations": 100}
    defaults |= {"crossover": "own"} if functions.crossover else {}
    defaults |= {"lower_is_better": functions.lower_is_better}
    settings = validate_settings(OwnSettings, defaults, *given, names_of(functions))
    problem, rng = Adapter(settings, functions), default_rng(0)
    genome, _ = problem.vary(problem.create(rng), rng, 0)
    problem.evaluate(genome, range(1), None)
    check_pairing(problem, settings, genome)
    return settings
