"""Developing a tree genome into the robot that it describes."""

from functools import lru_cache

import numpy as np

from morpho.anatomy.geometry import AXES, Vector, made_unique, mean_by_mass
from morpho.anatomy.robot import Joint, Neuron, Robot, Solid
from morpho.robots.trees.body import Body, attachments, joint_place, link_centres, link_names, sensing_links
from morpho.robots.trees.brain import Weights, hidden_count
from morpho.robots.trees.genome import Genome

_UNIT_VECTORS = dict(zip(AXES, [(1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)], strict=True))
# An input has no weights of its own, so every robot can share it.
_input_neuron = lru_cache(maxsize=512)(Neuron)


def develop(genome: Genome, masses: list[float], goal: tuple[float, float] = (0.0, 0.0)) -> Robot:
    """Return the robot at rest on the ground, with its centre of mass above the origin.

    `masses` has each link's mass in kg, and `goal` is the (x, y) point whose bearing the brain can sense.
    """
    links = _links(genome.body, masses)
    return Robot(links, _joints(genome.body, links), _neurons(genome), genome.clock_hz, goal)


def develop_like(sibling: Robot, genome: Genome) -> Robot:
    """Return the robot of a genome whose body has already developed into `sibling`, and share that body."""
    return Robot(sibling.links, sibling.joints, _neurons(genome), genome.clock_hz, sibling.goal)


def _links(body: Body, masses: list[float]) -> tuple[Solid, ...]:
    rows = zip(body, link_names(body), _standing_centres(body, masses), masses, strict=True)
    return tuple(
        [
            Solid(name, link.size, centre, mass, link.sensor, link.stiffness)
            for link, name, centre, mass in rows
        ]
    )


def _standing_centres(body: Body, masses: list[float]) -> list[Vector]:
    centres = link_centres(body)
    middle_x, middle_y, _ = mean_by_mass(np.array(centres), masses).tolist()
    lowest = min([centre[2] - link.size[2] / 2 for centre, link in zip(centres, body, strict=True)])
    return [(x - middle_x, y - middle_y, z - lowest) for x, y, z in centres]


def _joints(body: Body, links: tuple[Solid, ...]) -> tuple[Joint, ...]:
    places, joints = attachments(body).items(), []
    names = made_unique([f"{links[place.parent].name}_{links[child].name}" for child, place in places])
    for name, (child, place) in zip(names, places, strict=True):
        parent = links[place.parent]
        anchor = joint_place(parent.centre, parent.size, place)
        joints.append(Joint(name, place.parent, child, anchor, _UNIT_VECTORS[place.axis]))
    return tuple(joints)


def _neurons(genome: Genome) -> tuple[Neuron, ...]:
    """Return the brain's neurons in the order in which they update: inputs, hidden neurons, then motors."""
    inputs, rows = _inputs(genome)
    sources = tuple(range(len(inputs)))
    hidden = tuple(range(len(inputs), len(inputs) + hidden_count(genome.brain)))
    columns = zip(*rows, strict=True) if rows else [()] * len(hidden)
    return (
        *inputs,
        *[Neuron("hidden", -1, sources, column) for column in columns],
        *[Neuron("motor", joint, hidden, wiring.to_motor) for joint, wiring in enumerate(genome.brain[1:])],
    )


def _inputs(genome: Genome) -> tuple[list[Neuron], list[Weights]]:
    """Return the input neurons, and the weights that leave each one."""
    neurons, rows = [], []
    for link in sensing_links(genome.body):
        neurons.append(_input_neuron("sensor", link))
        rows.append(genome.brain[link].from_sensor)
    for joint, wiring in enumerate(genome.brain[1:]):
        if wiring.from_angle:
            neurons.append(_input_neuron("angle", joint))
            rows.append(wiring.from_angle)
    for signal in genome.signals:
        neurons.append(_input_neuron(signal.name))
        rows.append(signal.weights)
    return neurons, rows
