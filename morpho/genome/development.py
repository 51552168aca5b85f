"""From a genome to the robot that it describes."""

import numpy as np

from morpho.genome.body import AXES, Body, Vector, face_centre, link_centres, sensing_links
from morpho.genome.brain import hidden_count
from morpho.genome.genome import Genome
from morpho.genome.robot import Box, Hinge, Neuron, Robot

_UNIT_VECTORS = dict(zip(AXES, [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)], strict=True))


def develop(genome: Genome, masses: list[float], goal: tuple[float, float] = (0.0, 0.0)) -> Robot:
    """The robot at rest on the ground, with its centre of mass above the origin."""
    centres = _standing_centres(genome.body, masses)
    links = tuple(
        Box(f"link{index}", link.size, centres[index], masses[index], link.sensor, link.stiffness)
        for index, link in enumerate(genome.body)
    )
    joints = tuple(
        Hinge(
            name=f"link{place.parent}_link{index}",
            parent=place.parent,
            child=index,
            anchor=face_centre(centres[place.parent], links[place.parent].size, place.face),
            axis=_UNIT_VECTORS[place.axis],
        )
        for index, link in enumerate(genome.body)
        if (place := link.attachment)
    )
    return Robot(links, joints, _neurons(genome), genome.clock_hz, goal)


def _standing_centres(body: Body, masses: list[float]) -> list[Vector]:
    centres = np.array(link_centres(body))
    origin = np.average(centres, axis=0, weights=masses)
    origin[2] = (centres[:, 2] - [link.size[2] / 2 for link in body]).min()
    return [(x, y, z) for x, y, z in (centres - origin).tolist()]


def _neurons(genome: Genome) -> tuple[Neuron, ...]:
    joints = list(enumerate(genome.brain[1:]))
    inputs = [
        *((Neuron("sensor", link), genome.brain[link].from_sensor) for link in sensing_links(genome.body)),
        *((Neuron("angle", joint), wiring.from_angle) for joint, wiring in joints if wiring.from_angle),
        *((Neuron(signal.name), signal.weights) for signal in genome.signals),
    ]
    neurons, rows = zip(*inputs, strict=True)
    sources = tuple(range(len(neurons)))
    hidden = tuple(range(len(neurons), len(neurons) + hidden_count(genome.brain)))
    return (
        *neurons,
        *(Neuron("hidden", sources=sources, weights=weights) for weights in zip(*rows, strict=True)),
        *(Neuron("motor", joint, hidden, wiring.to_motor) for joint, wiring in joints),
    )
