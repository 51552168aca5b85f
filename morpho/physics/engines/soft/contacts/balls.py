"""This module holds the balls that collide, and works out which pairs of them never do."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.rows import at_node
from morpho.physics.simd.lanes import WIDTH, Rows, aligned_rows
from morpho.physics.vectors import Number, Triple, add_scaled, scale
from morpho.support.compiling import compiled, inlined

Integers = NDArray[np.int64]

SPHERE_ROWS = 4  # x, y, z and the radius
BOX_ROWS = 6  # the lowest corner, and the highest
# A ball's radius, over the spacing of the balls. At a half, one could sink 0.29 of that spacing into the
# hollow between four others. At this it sinks 0.16, and two that meet squarely stop 0.1 short.
RADIUS = 0.55
_SKIN = 0.7  # a search lists the pairs whose gap is under this, in spacings
_PAIRS_PER_BALL = 64  # more than fit round one


class Balls(NamedTuple):
    """Holds the balls. Those that are near each other should be near in this order too."""

    nodes: Integers  # (balls, 8) the addresses of its cell's corners
    weights: NDArray[np.float32]  # (balls, 8) its centre's share of each
    spheres: Rows  # SPHERE_ROWS for each row of them, in any order
    addresses: Integers  # (balls,) where each is in `spheres`
    are_placed: bool  # whether the kernel keeps the centres in `spheres` up to date by itself


class Exemptions(NamedTuple):
    """Lists the balls that each ball passes through, as a row of balls and a bit for each lane."""

    ends: Integers  # (balls + 1,) ball b has the entries from `ends[b]` to `ends[b + 1]`
    rows: NDArray[np.uint32]
    lanes: NDArray[np.uint32]


class Contacts(NamedTuple):
    """Holds all that self-collision needs."""

    balls: Balls
    exemptions: Exemptions
    mirrors: Integers  # for each row of nodes, the bits in which the lanes of a node's copies differ
    pairs: NDArray[np.uint32]  # (most, 2) the balls that were near each other at the last search
    pair_count: Integers  # (1,)
    skin: float
    searched_positions: Rows  # of the nodes, or NaN before the first search
    # The rest is for `search` to work in. A lane that holds nothing is NaN, which is near nothing.
    ordered: Rows  # the spheres, in the balls' own order
    boxes: Rows  # BOX_ROWS for each row of boxes. One box holds a row of balls.
    near_rows: NDArray[np.uint32]
    exempt_lanes: NDArray[np.uint32]  # by row


def build_contacts(balls: Balls, bonds: Integers, spacing: float, mirrors: Integers) -> Contacts:
    """Return the contacts of a body that has not been searched yet.

    `bonds` has a row of numbers for each ball, padded with -1. Balls that share a number never collide.
    """
    rows = -(-len(bonds) // WIDTH)
    return Contacts(
        balls=balls,
        exemptions=_exemptions(bonds),
        mirrors=mirrors,
        pairs=np.empty((_PAIRS_PER_BALL * len(bonds), 2), np.uint32),
        pair_count=np.zeros(1, np.int64),
        skin=_SKIN * spacing,
        searched_positions=aligned_rows(np.full((3 * len(mirrors), WIDTH), np.nan)),
        ordered=aligned_rows(np.full((rows * SPHERE_ROWS, WIDTH), np.nan)),
        boxes=aligned_rows(np.full((-(-rows // WIDTH) * BOX_ROWS, WIDTH), np.nan)),
        near_rows=np.empty(rows, np.uint32),
        exempt_lanes=np.zeros(rows, np.uint32),
    )


@compiled(variant=WIDTH, allocates=True)
def _exemptions(bonds: Integers) -> Exemptions:
    """List, for each ball, itself and the later balls that share a bond with it."""
    count, width = bonds.shape
    # For each place in the flattened `bonds`, `following` has the next place with the same bond, or -1.
    flat, following, latest = bonds.ravel(), np.full(bonds.size, -1), np.full(bonds.max() + 1, -1)
    for place in range(bonds.size - 1, -1, -1):
        if flat[place] >= 0:
            following[place], latest[flat[place]] = latest[flat[place]], place
    ends, lanes_by_row = np.zeros(count + 1, np.int64), np.zeros(count // WIDTH + 1, np.uint32)
    rows, lanes = [0][:0], [0][:0]  # which tells Numba that these empty lists are of integers
    for ball in range(count):
        for first in range(ball * width, (ball + 1) * width):
            place = first
            while place >= 0:
                row, lane = divmod(place // width, WIDTH)
                if not lanes_by_row[row]:
                    rows.append(row)
                lanes_by_row[row] |= 1 << lane
                place = following[place]
        for row in rows[len(lanes) :]:
            lanes.append(lanes_by_row[row])
            lanes_by_row[row] = 0
        ends[ball + 1] = len(rows)
    return Exemptions(ends, np.array(rows).astype(np.uint32), np.array(lanes).astype(np.uint32))


@inlined
def at_ball(rows: Rows, balls: Balls, ball: int) -> Triple:
    """Return the position or the velocity of a ball's centre, from those of the nodes."""
    total = scale(at_node(rows, balls.nodes[ball, 0]), balls.weights[ball, 0])
    for corner in range(1, 8):
        total = add_scaled(total, at_node(rows, balls.nodes[ball, corner]), balls.weights[ball, corner])
    return total


@inlined
def sphere_of(balls: Balls, ball: int, positions: Rows) -> tuple[Triple, Number]:
    """Return a ball's centre and its radius."""
    address = balls.addresses[ball]
    centre = at_node(balls.spheres, address) if balls.are_placed else at_ball(positions, balls, ball)
    return centre, balls.spheres.flat[np.uint64(address + 3 * WIDTH)]
