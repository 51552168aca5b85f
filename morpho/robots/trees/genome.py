"""The genome of the `tree` encoding."""

from dataclasses import dataclass, replace

from numpy.random import Generator

from morpho.anatomy.geometry import LINK_LIMIT, UnviableBody, check_name, check_size
from morpho.robots.trees.body import NORMALS, Body, Link, first_intersection, link_names
from morpho.robots.trees.brain import (
    Brain,
    Signal,
    hidden_count,
    random_frequency,
    random_signals,
    random_wiring,
)
from morpho.robots.trees.brain_settings import HIDDEN_LIMIT
from morpho.robots.trees.growth import random_body
from morpho.robots.trees.settings import GenomeSettings

_STIFFEST = 100


@dataclass(frozen=True)
class Genome:
    """A tree of boxes, with the weights of each link and of the inputs that belong to none."""

    body: Body
    brain: Brain
    signals: tuple[Signal, ...] = ()
    clock_hz: float = 0.0  # 0 without a clock


def random_genome(settings: GenomeSettings, rng: Generator) -> Genome:
    """Return a random body with a random brain."""
    return with_new_brain(random_body(settings, rng), settings, rng)


def with_new_brain(body: Body, settings: GenomeSettings, rng: Generator) -> Genome:
    """Return a genome of this body and a random brain."""
    hidden = settings.hidden_neurons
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
    """Raise ValueError unless a genome that morpho did not grow is a robot that can be built."""
    body, brain = genome.body, genome.brain
    if not 1 <= len(body) <= LINK_LIMIT:
        raise ValueError(f"a body needs 1 to {LINK_LIMIT} links")
    if len(brain) != len(body) or not (len(body) > 1) <= hidden_count(brain) <= HIDDEN_LIMIT:
        raise ValueError(f"a brain needs weights for every link, and 1 to {HIDDEN_LIMIT} hidden neurons")
    hidden, names = hidden_count(brain), link_names(body)
    for index, (link, wiring, name) in enumerate(zip(body, brain, names, strict=True)):
        if not (link.attachment.parent in range(index) if link.attachment else index == 0):
            raise ValueError(f"link {name!r} does not follow its parent")
        _check_link(link, name, body)
        if (len(wiring.from_sensor), len(wiring.to_motor)) != (hidden * link.sensor, hidden * (index > 0)):
            raise ValueError(f"link {name!r} has the wrong number of weights")
        if len(wiring.from_angle) not in (0, len(wiring.to_motor)):
            raise ValueError(f"link {name!r} has the wrong number of weights from its angle")
    if any(len(signal.weights) != hidden for signal in genome.signals) or genome.clock_hz < 0:
        raise ValueError("an input has the wrong number of weights, or the clock runs backward")
    if pair := first_intersection(body):
        raise UnviableBody(
            f"the links {names[pair[0]]!r} and {names[pair[1]]!r} intersect; move or shrink one"
        )
    return genome


def _check_link(link: Link, name: str, body: Body) -> None:
    check_name(name)
    check_size(name, link.size)
    if not 1 / _STIFFEST <= link.stiffness <= _STIFFEST:
        raise ValueError(f"link {name!r} has a stiffness out of range; give {1 / _STIFFEST:g} to {_STIFFEST}")
    if place := link.attachment:
        room = [
            side / 2 * (not out)
            for side, out in zip(body[place.parent].size, NORMALS[place.face], strict=True)
        ]
        if any(abs(along) > most + 1e-9 for along, most in zip(place.offset, room, strict=True)):
            raise ValueError(
                f"link {name!r} has an offset that is off its parent's face; keep it within ±{room}"
            )
