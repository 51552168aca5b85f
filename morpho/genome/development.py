"""From a genome to the robot that it describes."""

import numpy as np

from morpho.genome.body import AXES, Body, Vector, face_centre, link_centres, sensing_links
from morpho.genome.brain import hidden_count
from morpho.genome.genome import Genome
from morpho.genome.robot import Box, Hinge, Neuron, Robot

_UNIT_VECTORS = dict(zip(AXES, [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)], strict=True))


def develop(genome: Genome, masses: list[float]) -> Robot:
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
    return Robot(links, joints, _neurons(genome))


def _standing_centres(body: Body, masses: list[float]) -> list[Vector]:
    centres = np.array(link_centres(body))
    origin = np.average(centres, axis=0, weights=masses)
    origin[2] = (centres[:, 2] - [link.size[2] / 2 for link in body]).min()
    return [(x, y, z) for x, y, z in (centres - origin).tolist()]


def _neurons(genome: Genome) -> tuple[Neuron, ...]:
    sensing = sensing_links(genome.body)
    sensors = tuple(range(len(sensing)))
    hidden = tuple(range(len(sensors), len(sensors) + hidden_count(genome.brain)))
    weights_by_hidden = zip(*(genome.brain[link].from_sensor for link in sensing), strict=True)
    return (
        *(Neuron("sensor", link) for link in sensing),
        *(Neuron("hidden", sources=sensors, weights=weights) for weights in weights_by_hidden),
        *(Neuron("motor", joint, hidden, wiring.to_motor) for joint, wiring in enumerate(genome.brain[1:])),
    )
