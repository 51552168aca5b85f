"""The value that evolution varies."""

from dataclasses import dataclass

from numpy.random import Generator

from morpho.genome.body import Body, intersects_itself, sensing_links
from morpho.genome.brain import Brain, hidden_count, random_brain
from morpho.genome.growth import random_body
from morpho.genome.settings import HIDDEN_LIMIT, LINK_LIMIT, STIFFNESS_SPAN_LIMIT, GenomeSettings


@dataclass(frozen=True)
class Genome:
    body: Body
    brain: Brain


def random_genome(settings: GenomeSettings, rng: Generator) -> Genome:
    body = random_body(settings, rng)
    return Genome(body, random_brain(body, settings.hidden_neurons, settings, rng))


def check_genome(genome: Genome) -> Genome:
    """Raise ValueError unless a genome that came from a file is a robot that can be built."""
    body, brain = genome.body, genome.brain
    if not 2 <= len(body) <= LINK_LIMIT:
        raise ValueError(f"a body needs 2 to {LINK_LIMIT} links")
    if len(brain) != len(body) or not 1 <= hidden_count(brain) <= HIDDEN_LIMIT:
        raise ValueError(f"a brain needs weights for every link, and 1 to {HIDDEN_LIMIT} hidden neurons")
    hidden = hidden_count(brain)
    for index, (link, wiring) in enumerate(zip(body, brain, strict=True)):
        if not (link.attachment.parent in range(index) if link.attachment else index == 0):
            raise ValueError(f"link {index} does not follow its parent")
        if min(link.size) <= 0:
            raise ValueError(f"link {index} has no volume")
        if not 1 / STIFFNESS_SPAN_LIMIT**0.5 <= link.stiffness <= STIFFNESS_SPAN_LIMIT**0.5:
            raise ValueError(f"link {index} has a stiffness out of range")
        if (len(wiring.from_sensor), len(wiring.to_motor)) != (hidden * link.sensor, hidden * (index > 0)):
            raise ValueError(f"link {index} has the wrong number of weights")
    if not sensing_links(body):
        raise ValueError("no link is a sensor")
    if intersects_itself(body):
        raise ValueError("its links intersect")
    return genome
