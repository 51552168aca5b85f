"""Setting up a search for robots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from morpho.anatomy.imported import Imported
from morpho.evolution.algorithms import check_pairing
from morpho.robots.champion import Champion
from morpho.robots.encodings.tree.genome import AnyGenome, with_wanted_inputs
from morpho.robots.encodings.weights import is_blank, layers, weight_rows
from morpho.robots.problem import Locomotion
from morpho.runs.loading import RobotSource, load_robot
from morpho.settings.layering import Settings, make_settings, with_custom_task
from morpho.support.errors import MorphoError

_LEAST_SIDE_RATIO = 4  # as in the default range


def set_up_robots(
    given: Sequence[Mapping[str, Any]], start: RobotSource | None, fitness: Any
) -> tuple[Settings, Any]:
    champion = None if start is None else load_robot(start)
    settings = make_settings(_suited_to(champion) if champion else {}, *with_custom_task(given, fitness))
    founder = with_wanted_inputs(champion.genome, settings, np.random.default_rng(0)) if champion else None
    if founder:
        _check_founder(founder, settings)
    problem = Locomotion(settings, fitness, founder)
    check_pairing(problem, settings, problem.rehearse())
    return settings, founder and problem.to_plain(founder)


def _suited_to(champion: Champion) -> dict[str, Any]:
    """Its own settings, with any ranges moved to hold it, so that a mutation is a change and not a leap."""
    genome, old, suited = champion.genome, champion.settings, champion.settings.heritage()
    if (
        largest := max((abs(weight) for row in weight_rows(genome) for weight in row), default=0)
    ) > old.max_weight:
        suited["max_weight"] = min(largest, 1e3)
    if isinstance(genome, Imported):
        return suited | {"mutate": "brain"}
    sides = np.clip([link.size for link in genome.body], 0.01, 100)
    if sides.min() < old.min_side or sides.max() > old.max_side:
        room = max(_LEAST_SIDE_RATIO * sides.min() / sides.max(), 1) ** 0.5
        suited |= {
            "min_side": max(float(sides.min() / room), 0.01),
            "max_side": min(float(sides.max() * room), 100),
        }
    return suited if layers(genome)[0] else suited | {"clock_input": True}


def _check_founder(founder: AnyGenome, settings: Settings) -> None:
    if isinstance(founder, Imported) and settings.mutate != "brain":
        raise MorphoError("a URDF body cannot be mutated; evolve only its brain, or write the robot as TOML")
    if not layers(founder)[1]:
        raise MorphoError(
            "this robot has no motor for a brain to work; give it a joint, with a synapse into its motor"
        )
    if settings.mutate == "body" and is_blank(founder):
        raise MorphoError("this robot has no brain yet; evolve both, or its brain first")
    if settings.algorithm == "random" and settings.mutate != "brain":
        raise MorphoError(
            "random search inherits nothing, so it cannot start from a robot; choose another algorithm"
        )
