"""Ties hold a link to its parent: stiff springs of no length, on a grid over the patch where they meet.

The two lattices need not line up, so each end of a tie is a blend of the nodes around it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.material import Array
from morpho.physics.simd.lanes import WIDTH, Rows
from morpho.support.compiling import compiled, inlined

_NEGLIGIBLE = 1e-9


class Ties(NamedTuple):
    """Holds the ties. Tie t's gap is the sum of weight × position over its terms, which end at `ends[t]`."""

    ends: NDArray[np.uint32]  # (ties,)
    stiffness: NDArray[np.float32]  # (ties,)
    addresses: NDArray[np.uint32]  # (terms,)
    weights: NDArray[np.float32]  # (terms,) positive on the parent, negative on the child


@compiled(variant=WIDTH, allocates=True)
def build_ties(
    pairs: NDArray[np.int64],
    lows: Array,
    sizes: Array,
    addresses: NDArray[np.int64],
    masses: Array,
    frequency: float,
) -> Ties:
    """Return ties for each (parent, child), as stiff as can be without vibrating faster than `frequency`.

    `lows` holds each link's lowest corner. `addresses` and `masses` are by link and node.
    """
    across = addresses.shape[1]
    ends = np.empty(len(pairs) * across**2, np.uint32)
    nodes, weights = np.empty(8 * len(ends), np.int64), np.empty(8 * len(ends), np.float32)
    low, span, point = np.empty(3), np.empty(3), np.empty(3)
    tie = terms = 0
    for parent, child in pairs:
        for axis in range(3):
            low[axis] = max(lows[parent, axis], lows[child, axis])
            high = min(lows[parent, axis] + sizes[parent, axis], lows[child, axis] + sizes[child, axis])
            span[axis] = high - low[axis]
        normal = int(np.argmin(span))
        for first, second in np.ndindex(across, across):
            for turn, step in enumerate((0, first, second)):
                axis = (normal + turn) % 3
                point[axis] = low[axis] + span[axis] * step / (across - 1)
            terms = _add_blend(point, parent, 1.0, lows, sizes, across, nodes, weights, terms)
            terms = _add_blend(point, child, -1.0, lows, sizes, across, nodes, weights, terms)
            ends[tie] = terms
            tie += 1

    # By Cauchy and Schwarz, no motion of the nodes then vibrates faster, however many ties share a node.
    node_loads, node_masses, node_addresses = np.zeros(masses.size), masses.ravel(), addresses.ravel()
    for term in range(terms):
        node_loads[nodes[term]] += abs(weights[term]) / node_masses[nodes[term]]
    stiffness, term_addresses = np.empty(len(ends), np.float32), np.empty(terms, np.uint32)
    for tie in range(len(ends)):
        inverse_mass = 0.0
        for term in range(ends[tie - 1] if tie else 0, ends[tie]):
            inverse_mass += abs(weights[term]) * node_loads[nodes[term]]
            term_addresses[term] = node_addresses[nodes[term]]
        stiffness[tie] = frequency**2 / inverse_mass
    return Ties(ends, stiffness, term_addresses, weights[:terms])


@inlined
def _add_blend(
    point: Array,
    link: int,
    sign: float,
    lows: Array,
    sizes: Array,
    across: int,
    nodes: NDArray[np.int64],
    weights: NDArray[np.float32],
    terms: int,
) -> int:
    """Append the trilinear weights of `point` in `link`, and return the new number of terms."""
    for corner in range(8):
        node, weight = link, sign
        for axis in range(3):
            place = (point[axis] - lows[link, axis]) / sizes[link, axis] * (across - 1)
            index = min(int(place), across - 2) + (corner >> axis & 1)
            node, weight = node * across + index, weight * (1 - abs(place - index))
        if abs(weight) > _NEGLIGIBLE:
            nodes[terms], weights[terms] = node, weight
            terms += 1
    return terms


@inlined
def pull_ties(ties: Ties, positions: Rows, forces: Rows) -> None:
    """Add each tie's spring force to the nodes at its two ends."""
    # Unsigned indices spare Numba a check for negative ones.
    places, pulls = positions.flat, forces.flat
    to_y, to_z = np.uint64(WIDTH), np.uint64(2 * WIDTH)
    first = np.uint32(0)
    for tie in range(len(ties.ends)):
        last = ties.ends[tie]
        x = y = z = np.float32(0)
        for term in range(first, last):
            address, weight = np.uint64(ties.addresses[term]), ties.weights[term]
            x += weight * places[address]
            y += weight * places[address + to_y]
            z += weight * places[address + to_z]
        stiffness = ties.stiffness[tie]
        x, y, z = x * stiffness, y * stiffness, z * stiffness
        for term in range(first, last):
            address, weight = np.uint64(ties.addresses[term]), ties.weights[term]
            pulls[address] -= weight * x
            pulls[address + to_y] -= weight * y
            pulls[address + to_z] -= weight * z
        first = last
