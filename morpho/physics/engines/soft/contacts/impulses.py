"""This module stops the parts of a body that meet, without a bounce and without friction.

Each impulse is equal and opposite, along the line between two balls' centres. So it makes no momentum, and as
it only stops an approach, it needs no shorter time step.
"""

import numpy as np

from morpho.physics.engines.soft.contacts.balls import Balls, Contacts, at_ball, sphere_of
from morpho.physics.engines.soft.contacts.search import is_search_due, search
from morpho.physics.engines.soft.nodes import Nodes
from morpho.physics.engines.soft.rows import at_node, set_at_node
from morpho.physics.simd.lanes import WIDTH
from morpho.physics.vectors import Number, Triple, add_scaled, dot, scale, subtract
from morpho.support.compiling import inlined

# Python's own numbers would make the arithmetic double precision.
_ZERO, _ONE = np.float32(0), np.float32(1)
# Balls are stopped once they overlap. They can be in by a substep's travel then, and one pass over the pairs
# leaves a little approach where many share nodes. Lest that add up, an overlap of more than this share of
# their radii is eased out, by this share of the excess in each substep.
_TOLERATED_OVERLAP, _EASING = np.float32(0.02), np.float32(0.1)


@inlined
def collide(contacts: Contacts | None, nodes: Nodes, seconds: float) -> None:
    """Change the nodes' velocities so that balls that touch go no further into each other."""
    if contacts is None:  # which Numba settles as it compiles, so the rest then costs nothing
        return
    if is_search_due(contacts, nodes):
        search(contacts, nodes.positions)
    for pair in range(contacts.pair_count[0]):
        one, other = contacts.pairs[pair, 0], contacts.pairs[pair, 1]
        centre, radius = sphere_of(contacts.balls, one, nodes.positions)
        other_centre, other_radius = sphere_of(contacts.balls, other, nodes.positions)
        offset, radii = subtract(centre, other_centre), radius + other_radius
        if _ZERO < dot(offset, offset) < radii * radii:
            distance = np.sqrt(dot(offset, offset))
            excess = max(radii - distance - _TOLERATED_OVERLAP * radii, _ZERO)
            parting = _EASING * excess / np.float32(seconds)
            _part(contacts, nodes, one, other, scale(offset, _ONE / distance), parting)


@inlined
def _part(
    contacts: Contacts, nodes: Nodes, one: int, other: int, normal: Triple, least_speed: Number
) -> None:
    """Make one ball leave another along the normal, at no less than some speed."""
    balls = contacts.balls
    speed = dot(
        subtract(at_ball(nodes.velocities, balls, one), at_ball(nodes.velocities, balls, other)), normal
    )
    if speed < least_speed:
        inverse_mass = _inverse_mass(balls, one, nodes) + _inverse_mass(balls, other, nodes)
        impulse = scale(normal, (least_speed - speed) / inverse_mass)
        _push(contacts, nodes, one, impulse)
        _push(contacts, nodes, other, scale(impulse, -_ONE))


@inlined
def _inverse_mass(balls: Balls, ball: int, nodes: Nodes) -> Number:
    """Return the speed that a ball's centre gets from a unit impulse."""
    total = _ZERO
    for corner in range(8):
        weight = balls.weights[ball, corner]
        total += weight * weight * _node_inverse_mass(nodes, balls.nodes[ball, corner])
    return total


@inlined
def _node_inverse_mass(nodes: Nodes, address: int) -> Number:
    return nodes.inverse_masses[address // (3 * WIDTH), address % WIDTH]


@inlined
def _push(contacts: Contacts, nodes: Nodes, ball: int, impulse: Triple) -> None:
    """Share an impulse among the corners of a ball's cell. Each copy of a node gets the same velocity."""
    for corner in range(8):
        address = contacts.balls.nodes[ball, corner]
        share = contacts.balls.weights[ball, corner] * _node_inverse_mass(nodes, address)
        velocity = add_scaled(at_node(nodes.velocities, address), impulse, share)
        set_at_node(nodes.velocities, address, velocity)
        mirrors = flipped = contacts.mirrors[address // (3 * WIDTH)]
        while flipped:
            set_at_node(nodes.velocities, address ^ flipped, velocity)
            flipped = (flipped - 1) & mirrors
