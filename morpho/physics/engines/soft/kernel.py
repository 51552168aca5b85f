"""The compiled episode loop."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.flesh import Flesh
from morpho.physics.engines.soft.gauges import Gauges
from morpho.physics.engines.soft.lanes import WIDTH, Rows, not_above, store
from morpho.physics.engines.soft.layout import LINKS_PER_BLOCK, OCTANTS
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
def _sense(block: int, grounded_lanes: int, nerves: Nerves) -> None:
    for link in range(block * LINKS_PER_BLOCK, min((block + 1) * LINKS_PER_BLOCK, len(nerves.touching))):
        touches = grounded_lanes >> (link % LINKS_PER_BLOCK * OCTANTS) & (2**OCTANTS - 1) != 0
        nerves.restless[0] |= nerves.is_sensor[link] & (touches != nerves.touching[link])
        nerves.touching[link] = touches


@inlined
def act(flesh: Flesh, outputs: NDArray[np.float64]) -> None:
    for joint in range(len(outputs)):
        block, seat = divmod(flesh.moved_links[joint], LINKS_PER_BLOCK)
        for octant in range(OCTANTS):
            flesh.cells.wanted_activations[block, seat * OCTANTS + octant] = outputs[joint]


@inlined
def _node(flesh: Flesh, address: int) -> Triple:
    places = flesh.nodes.positions.flat
    return places[address], places[address + WIDTH], places[address + 2 * WIDTH]


@inlined
def _line(flesh: Flesh, ends: NDArray[np.int64]) -> Triple:
    """The unit vector from one node to another."""
    line = subtract(_node(flesh, ends[1]), _node(flesh, ends[0]))
    return scale(line, 1 / math.sqrt(dot(line, line)))


@inlined
def _feel_pose(flesh: Flesh, nerves: Nerves) -> None:
    pose, gauges = nerves.network.pose, nerves.gauges
    for joint in range(len(gauges.joints)):
        lines = gauges.joints[joint]
        axis, near, far = _line(flesh, lines[0]), _line(flesh, lines[1]), _line(flesh, lines[2])
        pose.angles[joint] = math.atan2(dot(axis, cross(near, far)), dot(near, far))
    centre, x_axis, y_axis = (
        _node(flesh, gauges.root_centre),
        _line(flesh, gauges.root[0]),
        _line(flesh, gauges.root[1]),
    )
    for level in range(2):
        pose.place[level] = flesh.ground.origin[level] + centre[level]
        pose.axes[0, level], pose.axes[1, level] = x_axis[level], y_axis[level]


@inlined
def _meter(flesh: Flesh, nerves: Nerves) -> None:
    for block in range(len(flesh.cells.activations)):
        store(nerves.scratch, 0, muscle_work(block, flesh.cells, flesh.constants))
        for seat in range(LINKS_PER_BLOCK):
            nerves.work[0] += nerves.scratch[0, seat * OCTANTS]


@compiled(variant=WIDTH)
def advance(flesh: Flesh, nerves: Nerves, first_step: int, steps: int) -> bool:
    """Step, sense, think and act. Returns False, and stops, if a cell turns inside out."""
    nodes, cells, constants, network = flesh.nodes, flesh.cells, flesh.constants, nerves.network
    for step in range(first_step + 1, first_step + steps + 1):
        inverted = 0
        for substep in range(constants.substeps):
            pull_ties(flesh.ties, nodes.positions, nodes.forces)
            for block in range(len(cells.activations)):
                inverted |= push_nodes(block, nodes, cells, constants)
                lowest, walled = move_nodes(block, nodes, flesh.ground, constants)
                if substep == constants.substeps - 1:
                    _sense(block, not_above(lowest, TOUCH_MARGIN) | walled, nerves)
        if inverted:
            return False
        if nerves.work[0] >= 0:
            _meter(flesh, nerves)
        if nerves.restless[0]:
            if network.reads_pose:
                _feel_pose(flesh, nerves)
            nerves.restless[0] = think(network, nerves.touching, step, nerves.outputs)
            if nerves.restless[0]:
                act(flesh, nerves.outputs)
    return True
