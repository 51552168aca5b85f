"""This module holds the balls and faces that collide, and finds where they are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.lanes import WIDTH, Rows, aligned_rows
from morpho.physics.engines.soft.rows import at_node
from morpho.physics.vectors import Triple, add_scaled, scale
from morpho.support.compiling import inlined

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

FACE_ROWS, BOX_ROWS = 9, 6
_PAIRS_PER_BALL = 128  # far more faces than fit round one
# A search lists every pair that is within this many of the smallest radius. At 2, it would list the two
# sides of every gap of one voxel.
_SKIN = 1.6


class Balls(NamedTuple):
    """Holds the balls. Each one's centre is a blend of its cell's corners."""

    nodes: Integers  # (balls, 8) addresses
    weights: Floats  # (balls, 8)
    radii: Floats  # (balls,)
    links: Integers  # (balls,)


class Faces(NamedTuple):
    """Holds the faces of the surface. Those that are near each other should be near in this order too."""

    nodes: Integers  # (faces, 4) addresses, anticlockwise from outside
    links: Integers  # (faces,)


class Pairs(NamedTuple):
    """Holds the balls and faces that were near each other at the last search."""

    count: Integers  # (1,)
    members: NDArray[np.int32]  # (most, 2) the ball and the face
    due: Floats  # (most,) the travel at which each may first touch
    travel: Floats  # (1,) the most that any two nodes can have closed on each other since the search
    skin: float  # the travel at which the next search is due


class Contacts(NamedTuple):
    """Holds all that self-collision needs."""

    balls: Balls
    faces: Faces
    are_joined: NDArray[np.bool_]  # (links, links) whether two links pass through each other
    mirrors: Integers  # for each row of nodes, the bits in which the lanes of a node's copies differ
    pairs: Pairs
    # The rest is for `search` to work in.
    frames: Rows  # FACE_ROWS for each row of faces: the centre, and half of each side
    small_boxes: (
        Rows  # BOX_ROWS for each row of boxes: the lowest and highest corner. One holds a row of faces.
    )
    large_boxes: Rows  # likewise; one holds a row of small boxes
    last_balls: NDArray[np.int32]  # by address, the last ball that was searched of those that blend the node


def build_contacts(balls: Balls, faces: Faces, are_joined: NDArray[np.bool_], mirrors: Integers) -> Contacts:
    """Return the contacts of a body that has not been searched yet."""
    most = _PAIRS_PER_BALL * len(balls.radii)
    skin = _SKIN * float(balls.radii.min())
    pairs = Pairs(
        np.zeros(1, np.int64),
        np.empty((most, 2), np.int32),
        np.empty(most, np.float32),
        np.full(1, np.inf, np.float32),
        skin,
    )
    # A lane that holds nothing is NaN, which is near nothing.
    frames, small_boxes, large_boxes = (
        aligned_rows(np.full((-(-len(faces.links) // WIDTH**level) * rows, WIDTH), np.nan))
        for level, rows in enumerate((FACE_ROWS, BOX_ROWS, BOX_ROWS), 1)
    )
    last_balls = np.full(3 * WIDTH * len(mirrors), -1, np.int32)
    return Contacts(balls, faces, are_joined, mirrors, pairs, frames, small_boxes, large_boxes, last_balls)


@inlined
def at_ball(rows: Rows, balls: Balls, ball: int) -> Triple:
    """Return the position or the velocity of a ball's centre, from those of the nodes."""
    total = scale(at_node(rows, balls.nodes[ball, 0]), balls.weights[ball, 0])
    for corner in range(1, 8):
        total = add_scaled(total, at_node(rows, balls.nodes[ball, corner]), balls.weights[ball, corner])
    return total


@inlined
def at_corners(rows: Rows, faces: Faces, face: int) -> tuple[Triple, Triple, Triple, Triple]:
    """Return the positions or the velocities of a face's corners."""
    nodes = faces.nodes
    return (
        at_node(rows, nodes[face, 0]),
        at_node(rows, nodes[face, 1]),
        at_node(rows, nodes[face, 2]),
        at_node(rows, nodes[face, 3]),
    )
