"""Developing a tree genome into the robot that it describes."""

import numpy as np

from morpho.anatomy.geometry import AXES, Vector, made_unique
from morpho.anatomy.robot import Joint, Neuron, Robot, Solid
from morpho.robots.trees.body import Body, joint_place, link_centres, link_names, sensing_links
from morpho.robots.trees.brain import hidden_count
from morpho.robots.trees.genome import Genome

_UNIT_VECTORS = dict(zip(AXES, [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)], strict=True))


def develop(genome: Genome, masses: list[float], goal: tuple[float, float] = (0.0, 0.0)) -> Robot:
    """Return the robot at rest on the ground, with its centre of mass above the origin.

    `masses` has each link's mass in kg, and `goal` is the (x, y) point whose bearing the brain can sense.
    """
    centres = _standing_centres(genome.body, masses)
    names = link_names(genome.body)
    attachments = [link.attachment for link in genome.body if link.attachment]
    joint_names = made_unique(
        f"{names[attachment.parent]}_{name}" for attachment, name in zip(attachments, names[1:], strict=True)
    )
    links = tuple(
        Solid(names[index], link.size, centres[index], masses[index], link.sensor, link.stiffness)
        for index, link in enumerate(genome.body)
    )
    joints = tuple(
        Joint(
            name=joint_names[index - 1],
            parent=attachment.parent,
            child=index,
            anchor=joint_place(centres[attachment.parent], links[attachment.parent].size, attachment),
            axis=_UNIT_VECTORS[attachment.axis],
        )
        for index, attachment in enumerate(attachments, 1)
    )
    return Robot(links, joints, _neurons(genome), genome.clock_hz, goal)


def _standing_centres(body: Body, masses: list[float]) -> list[Vector]:
    centres = np.array(link_centres(body))
    origin = np.average(centres, axis=0, weights=masses)
    origin[2] = (centres[:, 2] - [link.size[2] / 2 for link in body]).min()
    return [(x, y, z) for x, y, z in (centres - origin).tolist()]


def _neurons(genome: Genome) -> tuple[Neuron, ...]:
    """Return the brain's neurons in the order in which they update: inputs, hidden neurons, then motors."""
    joints = list(enumerate(genome.brain[1:]))
    inputs = [
        *((Neuron("sensor", link), genome.brain[link].from_sensor) for link in sensing_links(genome.body)),
        *((Neuron("angle", joint), wiring.from_angle) for joint, wiring in joints if wiring.from_angle),
        *((Neuron(signal.name), signal.weights) for signal in genome.signals),
    ]
    sources = tuple(range(len(inputs)))
    hidden = tuple(range(len(inputs), len(inputs) + hidden_count(genome.brain)))
    return (
        *(neuron for neuron, _ in inputs),
        *(
            Neuron("hidden", -1, sources, tuple(row[column] for _, row in inputs))
            for column in range(len(hidden))
        ),
        *(Neuron("motor", joint, hidden, wiring.to_motor) for joint, wiring in joints),
    )
