"""This module lists the pairs of balls that are near enough to meet before the next search.

Each row of balls has a box round it. A ball is tested against a whole row at a time, and only against the
rows whose boxes are near the box of its own.
"""

import numpy as np

from morpho.physics.engines.soft.contacts.balls import BOX_ROWS, SPHERE_ROWS, Contacts, sphere_of
from morpho.physics.engines.soft.nodes import Nodes
from morpho.physics.engines.soft.rows import at_node, load, load_triple, packed_address, set_at_node, store
from morpho.physics.simd.lanes import (
    WIDTH,
    Rows,
    below,
    greatest,
    lowest_bit,
    maximum,
    minimum,
    where_not_above,
)
from morpho.physics.vectors import dot, scale, subtract
from morpho.support.compiling import inlined


@inlined
def is_search_due(contacts: Contacts, nodes: Nodes) -> bool:
    """Return whether any two nodes may have closed on each other by the skin since the last search."""
    first = subtract(at_node(nodes.positions, 0), at_node(contacts.searched_positions, 0))
    lows = highs = scale(load_triple(nodes.positions, 0), 0)
    for row in range(len(nodes.inverse_masses)):
        moved = subtract(
            load_triple(nodes.positions, 3 * row), load_triple(contacts.searched_positions, 3 * row)
        )
        x, y, z = scale(subtract(moved, first), where_not_above(load(nodes.inverse_masses, row), 0, 0, 1))
        lows = minimum(lows[0], x), minimum(lows[1], y), minimum(lows[2], z)
        highs = maximum(highs[0], x), maximum(highs[1], y), maximum(highs[2], z)
    spread = (
        greatest(highs[0]) + greatest(0 - lows[0]),
        greatest(highs[1]) + greatest(0 - lows[1]),
        greatest(highs[2]) + greatest(0 - lows[2]),
    )
    return not dot(spread, spread) < contacts.skin**2


@inlined
def search(contacts: Contacts, positions: Rows) -> None:
    """Replace the list of pairs."""
    for row in range(len(positions)):
        store(contacts.searched_positions, row, load(positions, row))
    _measure(contacts, positions)
    count, balls = 0, len(contacts.balls.addresses)
    for row in range(len(contacts.near_rows)):
        near_count = _list_near_rows(contacts, row)
        for ball in range(row * WIDTH, min((row + 1) * WIDTH, balls)):
            count = _list_pairs(contacts, ball, near_count, count)
    contacts.pair_count[0] = count


@inlined
def _measure(contacts: Contacts, positions: Rows) -> None:
    """Put the spheres in order, each grown by half the skin, and a box round each row of them."""
    ordered, margin = contacts.ordered, np.float32(contacts.skin / 2)
    for ball in range(len(contacts.balls.addresses)):
        centre, radius = sphere_of(contacts.balls, ball, positions)
        set_at_node(ordered, packed_address(ball, SPHERE_ROWS), centre)
        ordered[ball // WIDTH * SPHERE_ROWS + 3, ball % WIDTH] = radius + margin
    for row in range(len(contacts.near_rows)):
        radii = load(ordered, row * SPHERE_ROWS + 3)
        for axis in range(3):
            middles, first = load(ordered, row * SPHERE_ROWS + axis), row // WIDTH * BOX_ROWS + axis
            # `maximum` takes its second argument in place of NaN.
            contacts.boxes[first, row % WIDTH] = -greatest(maximum(radii - middles, -np.inf))
            contacts.boxes[first + 3, row % WIDTH] = greatest(maximum(radii + middles, -np.inf))


@inlined
def _list_near_rows(contacts: Contacts, row: int) -> int:
    """List this row of balls and the later ones whose boxes meet its own, and return how many there are."""
    boxes, count = contacts.boxes, 0
    own = packed_address(row, BOX_ROWS)
    low, high = at_node(boxes, own), at_node(boxes, own + 3 * WIDTH)
    for box_row in range(row // WIDTH, len(boxes) // BOX_ROWS):
        over = subtract(load_triple(boxes, box_row * BOX_ROWS), high)
        under = subtract(low, load_triple(boxes, box_row * BOX_ROWS + 3))
        gap = maximum(
            maximum(maximum(over[0], over[1]), over[2]), maximum(maximum(under[0], under[1]), under[2])
        )
        lanes = below(gap, 0) & -1 << max(row - box_row * WIDTH, 0)
        while lanes:
            contacts.near_rows[count] = box_row * WIDTH + lowest_bit(lanes)
            count, lanes = count + 1, lanes & (lanes - 1)
    return count


@inlined
def _list_pairs(contacts: Contacts, ball: int, near_count: int, count: int) -> int:
    """Add a ball's pairs with later balls to the `count` that are listed, and return the new count."""
    ordered, exempt, (ends, rows, lanes) = contacts.ordered, contacts.exempt_lanes, contacts.exemptions
    own_row, lane = ball // WIDTH, ball % WIDTH
    centre = at_node(ordered, packed_address(ball, SPHERE_ROWS))
    radius = ordered[own_row * SPHERE_ROWS + 3, lane]
    for entry in range(ends[ball], ends[ball + 1]):
        exempt[rows[np.uint64(entry)]] = lanes[np.uint64(entry)]
    exempt[own_row] |= (2 << lane) - 1
    for place in range(near_count):
        row = contacts.near_rows[place]
        offset = subtract(load_triple(ordered, row * SPHERE_ROWS), centre)
        reach = load(ordered, row * SPHERE_ROWS + 3) + radius
        near = below(dot(offset, offset), reach * reach) & ~np.int64(exempt[row])
        while near and count < len(contacts.pairs):
            contacts.pairs[count, 0], contacts.pairs[count, 1] = ball, row * WIDTH + lowest_bit(near)
            count, near = count + 1, near & (near - 1)
    for entry in range(ends[ball], ends[ball + 1]):
        exempt[rows[np.uint64(entry)]] = 0
    return count
