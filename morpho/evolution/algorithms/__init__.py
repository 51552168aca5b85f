"""One module for each search algorithm."""

from morpho.evolution.algorithm import Algorithm
from morpho.evolution.algorithms.afpo import AgeFitnessPareto
from morpho.evolution.algorithms.cma_es import CmaEs
from morpho.evolution.algorithms.halving import Halving
from morpho.evolution.algorithms.hill_climber import HillClimber, RandomSearch
from morpho.evolution.algorithms.map_elites import MapElites

ALGORITHMS: dict[str, type[Algorithm]] = {
    "hill-climber": HillClimber,
    "random": RandomSearch,
    "halving": Halving,
    "afpo": AgeFitnessPareto,
    "map-elites": MapElites,
    "cma-es": CmaEs,
}
