"""This module measures directions in a soft body, from the nodes at the ends of lines."""

import math

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.ground import Ground
from morpho.physics.engines.soft.nodes import Nodes
from morpho.physics.engines.soft.rows import at_node
from morpho.physics.neurons import Pose
from morpho.physics.vectors import Triple, dot, scale, subtract
from morpho.support.compiling import inlined


@inlined
def direction(nodes: Nodes, ends: NDArray[np.int64]) -> Triple:
    """Return the unit vector from the node at one address to the node at another."""
    line = subtract(at_node(nodes.positions, ends[1]), at_node(nodes.positions, ends[0]))
    return scale(line, 1 / math.sqrt(dot(line, line)))


@inlined
def read_root(nodes: Nodes, ground: Ground, gauge: NDArray[np.int64], pose: Pose) -> None:
    """Fill in the root's pose, given five addresses: its middle, and the ends of lines along its x and y."""
    root, origin = pose.root, ground.origin
    x, y, z = at_node(nodes.positions, gauge[0])
    root[0, 0], root[0, 1], root[0, 2] = origin[0] + x, origin[1] + y, origin[2] + z
    root[1, 0], root[1, 1], root[1, 2] = direction(nodes, gauge[1:3])
    root[2, 0], root[2, 1], root[2, 2] = direction(nodes, gauge[3:5])
