"""One module for each search algorithm."""

from typing import Any

from morpho.evolution.algorithm import Algorithm
from morpho.evolution.algorithms.afpo import AgeFitnessPareto
from morpho.evolution.algorithms.cma_es import CmaEs
from morpho.evolution.algorithms.cma_restarts import CmaRestarts
from morpho.evolution.algorithms.genetic import Genetic
from morpho.evolution.algorithms.halving import Halving
from morpho.evolution.algorithms.hill_climber import HillClimber, RandomSearch
from morpho.evolution.algorithms.map_elites import MapElites
from morpho.evolution.problem import Problem
from morpho.evolution.settings import SearchSettings
from morpho.support.errors import MorphoError

ALGORITHMS: dict[str, type[Algorithm]] = {
    "hill-climber": HillClimber,
    "random": RandomSearch,
    "halving": Halving,
    "afpo": AgeFitnessPareto,
    "map-elites": MapElites,
    "cma-es": CmaEs,
    "cma-restarts": CmaRestarts,
    "genetic": Genetic,
}
MAX_DIMENSIONS = 2000


def check_pairing(problem: Problem[Any], settings: SearchSettings, genome: Any) -> None:
    """`genome` is a typical one."""
    name, needs = settings.algorithm, ALGORITHMS[settings.algorithm].needs(settings)
    for need in needs:
        if not problem.offers(need):
            fix = "set crossover to none" if need == "crossover" else "choose another algorithm"
            raise MorphoError(f"{name} needs the {need} of a genome, which this problem lacks; {fix}")
    if name == "cma-es" and (size := len(problem.vector(genome))) > MAX_DIMENSIONS:
        raise MorphoError(f"{name} takes {MAX_DIMENSIONS} weights, not {size}; choose another algorithm")
