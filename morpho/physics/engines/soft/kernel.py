"""This module steps a soft robot in a compiled loop."""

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
from morpho.physics.neurons import ControllerState, Pose, make_control_step, note_touch
from morpho.physics.vectors import Triple, cross, dot, scale, subtract
from morpho.support.compiling import compiled, inlined

# A node this near the ground, in m, touches it. Without a margin, a resting link's sensor would flicker.
TOUCH_MARGIN = 0.005


class WorkMeter(NamedTuple):
    """Adds up the work that the muscles do."""

    total: NDArray[np.float64]  # (1,) in J, or NaN until it is first read
    scratch: Rows  # one row


@inlined
def _sense_touch(group: int, grounded_lanes: int, controller: ControllerState) -> None:
    for link in range(group * LINKS_PER_GROUP, min((group + 1) * LINKS_PER_GROUP, len(controller.touching))):
        touches = grounded_lanes >> (link % LINKS_PER_GROUP * OCTANTS) & (2**OCTANTS - 1) != 0
        note_touch(controller, link, touches)


@inlined
def drive(body: tuple[Lattice, Gauges], outputs: NDArray[np.float64]) -> None:
    """Give each muscle its output as the activation to move toward."""
    lattice = body[0]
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
    """Return the unit vector from one node to another."""
    line = subtract(_node(lattice, ends[1]), _node(lattice, ends[0]))
    return scale(line, 1 / math.sqrt(dot(line, line)))


@inlined
def _read_pose(body: tuple[Lattice, Gauges], pose: Pose) -> None:
    lattice, gauges = body
    for joint in range(len(gauges.joints)):
        lines = gauges.joints[joint]
        axis, near, far = _line(lattice, lines[0]), _line(lattice, lines[1]), _line(lattice, lines[2])
        pose.angles[joint] = math.atan2(dot(axis, cross(near, far)), dot(near, far))
    root, origin = pose.root, lattice.ground.origin
    x, y, z = _node(lattice, gauges.root_centre)
    root[0, 0], root[0, 1], root[0, 2] = origin[0] + x, origin[1] + y, origin[2] + z
    root[1, 0], root[1, 1], root[1, 2] = _line(lattice, gauges.root[0])
    root[2, 0], root[2, 1], root[2, 2] = _line(lattice, gauges.root[1])


@compiled(variant=WIDTH)
def read_pose(lattice: Lattice, gauges: Gauges, pose: Pose) -> None:
    """Fill in the joint angles and the root's pose. It is compiled so that it rounds as the loop does."""
    _read_pose((lattice, gauges), pose)


_control_step = inlined(make_control_step(_read_pose, drive))


@inlined
def _add_work(lattice: Lattice, meter: WorkMeter) -> None:
    for group in range(len(lattice.cells.activations)):
        store(meter.scratch, 0, muscle_work(group, lattice.cells, lattice.constants))
        for slot in range(LINKS_PER_GROUP):
            meter.total[0] += meter.scratch[0, slot * OCTANTS]


@compiled(variant=WIDTH)
def advance(
    lattice: Lattice,
    gauges: Gauges,
    controller: ControllerState,
    meter: WorkMeter,
    first_step: int,
    steps: int,
) -> bool:
    """Step, sense, think and act, `steps` times. Stop and return False if a cell turns inside out."""
    nodes, cells, constants = lattice.nodes, lattice.cells, lattice.constants
    for step in range(first_step + 1, first_step + steps + 1):
        inverted = 0
        for substep in range(constants.substeps):
            pull_ties(lattice.ties, nodes.positions, nodes.forces)
            for group in range(len(cells.activations)):
                inverted |= push_nodes(group, nodes, cells, constants)
                lowest, wall_hits = move_nodes(group, nodes, lattice.ground, constants)
                if substep == constants.substeps - 1:
                    _sense_touch(group, not_above(lowest, TOUCH_MARGIN) | wall_hits, controller)
        if inverted:
            return False
        if meter.total[0] >= 0:
            _add_work(lattice, meter)
        _control_step(controller, (lattice, gauges), step)
    return True
