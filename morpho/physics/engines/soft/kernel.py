"""The compiled episode loop."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.gauges import Gauges
from morpho.physics.engines.soft.lanes import WIDTH, Rows, not_above, store
from morpho.physics.engines.soft.lattice import Lattice
from morpho.physics.engines.soft.layout import LINKS_PER_GROUP, OCTANTS
from morpho.physics.engines.soft.substep import move_nodes, muscle_work, push_nodes
from morpho.physics.engines.soft.ties import pull_ties
from morpho.physics.neurons import Network, think
from morpho.physics.vectors import Triple, cross, dot, scale, subtract
from morpho.support.compiling import compiled, inlined

# A node this near the ground, in m, touches it. Without a margin, a resting link's sensor would flicker.
TOUCH_MARGIN = 0.005


class Nerves(NamedTuple):
    network: Network
    is_sensor: NDArray[np.bool_]  # (links,)
    touching: NDArray[np.bool_]  # (links,)
    outputs: NDArray[np.float64]  # (joints,)
    restless: NDArray[np.bool_]  # (1,) whether the brain must think even if the touch pattern holds
    gauges: Gauges
    work: NDArray[np.float64]  # (1,) NaN until it is metered
    scratch: Rows  # one row


@inlined
def _sense(group: int, grounded_lanes: int, nerves: Nerves) -> None:
    for link in range(group * LINKS_PER_GROUP, min((group + 1) * LINKS_PER_GROUP, len(nerves.touching))):
        touches = grounded_lanes >> (link % LINKS_PER_GROUP * OCTANTS) & (2**OCTANTS - 1) != 0
        nerves.restless[0] |= nerves.is_sensor[link] & (touches != nerves.touching[link])
        nerves.touching[link] = touches


@inlined
def act(lattice: Lattice, outputs: NDArray[np.float64]) -> None:
    for joint in range(len(outputs)):
        group, slot = divmod(lattice.muscle_links[joint], LINKS_PER_GROUP)
        for octant in range(OCTANTS):
            lattice.cells.target_activations[group, slot * OCTANTS + octant] = outputs[joint]


@inlined
def _node(lattice: Lattice, address: int) -> Triple:
    places = lattice.nodes.positions.flat
    return places[address], places[address + WIDTH], places[address + 2 * WIDTH]


@inlined
def _line(lattice: Lattice, ends: NDArray[np.int64]) -> Triple:
    """The unit vector from one node to another."""
    line = subtract(_node(lattice, ends[1]), _node(lattice, ends[0]))
    return scale(line, 1 / math.sqrt(dot(line, line)))


@inlined
def _feel_pose(lattice: Lattice, nerves: Nerves) -> None:
    pose, gauges = nerves.network.pose, nerves.gauges
    for joint in range(len(gauges.joints)):
        lines = gauges.joints[joint]
        axis, near, far = _line(lattice, lines[0]), _line(lattice, lines[1]), _line(lattice, lines[2])
        pose.angles[joint] = math.atan2(dot(axis, cross(near, far)), dot(near, far))
    centre, x_axis, y_axis = (
        _node(lattice, gauges.root_centre),
        _line(lattice, gauges.root[0]),
        _line(lattice, gauges.root[1]),
    )
    for level in range(2):
        pose.place[level] = lattice.ground.origin[level] + centre[level]
        pose.axes[0, level], pose.axes[1, level] = x_axis[level], y_axis[level]


@inlined
def _meter(lattice: Lattice, nerves: Nerves) -> None:
    for group in range(len(lattice.cells.activations)):
        store(nerves.scratch, 0, muscle_work(group, lattice.cells, lattice.constants))
        for slot in range(LINKS_PER_GROUP):
            nerves.work[0] += nerves.scratch[0, slot * OCTANTS]


@compiled(variant=WIDTH)
def advance(lattice: Lattice, nerves: Nerves, first_step: int, steps: int) -> bool:
    """Step, sense, think and act. Returns False, and stops, if a cell turns inside out."""
    nodes, cells, constants, network = lattice.nodes, lattice.cells, lattice.constants, nerves.network
    for step in range(first_step + 1, first_step + steps + 1):
        inverted = 0
        for substep in range(constants.substeps):
            pull_ties(lattice.ties, nodes.positions, nodes.forces)
            for group in range(len(cells.activations)):
                inverted |= push_nodes(group, nodes, cells, constants)
                lowest, wall_hits = move_nodes(group, nodes, lattice.ground, constants)
                if substep == constants.substeps - 1:
                    _sense(group, not_above(lowest, TOUCH_MARGIN) | wall_hits, nerves)
        if inverted:
            return False
        if nerves.work[0] >= 0:
            _meter(lattice, nerves)
        if nerves.restless[0]:
            if network.reads_pose:
                _feel_pose(lattice, nerves)
            nerves.restless[0] = think(network, nerves.touching, step, nerves.outputs)
            if nerves.restless[0]:
                act(lattice, nerves.outputs)
    return True
