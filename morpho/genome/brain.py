"""A brain is two layers of weights: sensors to hidden neurons, and hidden neurons to motors."""

from dataclasses import dataclass

from numpy.random import Generator

from morpho.genome.body import Body
from morpho.genome.settings import BrainSettings

Weights = tuple[float, ...]


@dataclass(frozen=True)
class Wiring:
    """One link's part of the brain, with a weight for each hidden neuron.

    Keeping weights by link lets links come and go without disturbing the rest.
    """

    from_sensor: Weights  # empty if the link does not sense
    to_motor: Weights  # empty for the root, which has no motor


Brain = tuple[Wiring, ...]


def hidden_count(brain: Brain) -> int:
    return len(brain[-1].to_motor)


def random_weights(count: int, settings: BrainSettings, rng: Generator) -> Weights:
    return tuple(rng.uniform(-settings.max_weight, settings.max_weight, count).tolist())


def random_brain(links: Body, hidden: int, settings: BrainSettings, rng: Generator) -> Brain:
    return tuple(
        Wiring(
            from_sensor=random_weights(hidden if link.sensor else 0, settings, rng),
            to_motor=random_weights(hidden if link.attachment else 0, settings, rng),
        )
        for link in links
    )
