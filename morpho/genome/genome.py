"""The value that evolution varies."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from morpho.genome.body import Body, intersects_itself, sensing_links
from morpho.genome.brain import Brain, Signal, hidden_count, random_frequency, random_signals, random_wiring
from morpho.genome.growth import random_body
from morpho.genome.settings import HIDDEN_LIMIT, LINK_LIMIT, STIFFNESS_SPAN_LIMIT, GenomeSettings


@dataclass(frozen=True)
class Genome:
    body: Body
    brain: Brain
    signals: tuple[Signal, ...] = ()
    clock_hz: float = 0.0  # 0 without a clock


def random_genome(settings: GenomeSettings, rng: Generator) -> Genome:
    body, hidden = random_body(settings, rng), settings.hidden_neurons
    brain = tuple(
        random_wiring(link.sensor, index > 0, hidden, settings, rng) for index, link in enumerate(body)
    )
    signals = random_signals(hidden, settings, rng)
    return Genome(body, brain, signals, random_frequency(settings, rng) if settings.clock_input else 0.0)


def with_wanted_inputs(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome:
    """Add the inputs that the settings ask for, with weights of 0, so that the robot moves as before."""
    hidden, present = hidden_count(genome.brain), {signal.name for signal in genome.signals}
    added = tuple(new for new in random_signals(hidden, settings, rng, scale=0) if new.name not in present)
    brain = tuple(
        replace(wiring, from_angle=wiring.from_angle or (0.0,) * len(wiring.to_motor) * settings.angle_inputs)
        for wiring in genome.brain
    )
    hertz = genome.clock_hz or (random_frequency(settings, rng) if settings.clock_input else 0.0)
    return Genome(genome.body, brain, genome.signals + added, hertz)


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
        if len(wiring.from_angle) not in (0, len(wiring.to_motor)):
            raise ValueError(f"link {index} has the wrong number of weights from its angle")
    if any(len(signal.weights) != hidden for signal in genome.signals) or genome.clock_hz < 0:
        raise ValueError("an input has the wrong number of weights, or the clock runs backward")
    if not sensing_links(body):
        raise ValueError("no link is a sensor")
    if intersects_itself(body):
        raise ValueError("its links intersect")
    return genome
