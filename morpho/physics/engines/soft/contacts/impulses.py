"""This module stops the parts of a body that meet, without a bounce and without friction.

Each impulse is equal and opposite, along the line between the two points that it acts on. So it makes no
momentum, and as it only stops an approach, it needs no shorter time step.
"""

import numpy as np

from morpho.physics.engines.soft.contacts.nearest import ONE, QUARTER, frame_of, nearest_on_face
from morpho.physics.engines.soft.contacts.search import search
from morpho.physics.engines.soft.contacts.shapes import Contacts, at_ball, at_corners
from morpho.physics.engines.soft.lanes import WIDTH, greatest, maximum, minimum, where_not_above
from morpho.physics.engines.soft.nodes import Nodes
from morpho.physics.engines.soft.rows import at_node, load, load_triple, set_at_node
from morpho.physics.vectors import Number, Triple, add_scaled, combine, dot, scale, subtract
from morpho.support.compiling import inlined

# One pass over the pairs leaves a little approach where many share nodes. Lest that add up, a ball that is
# in by more than this share of its radius is eased out, by this share of the excess in each substep.
_TOLERATED_DEPTH, _EASING = np.float32(0.1), np.float32(0.05)


@inlined
def collide(contacts: Contacts | None, nodes: Nodes, seconds: float) -> None:
    """Change the nodes' velocities so that no ball enters a face in the coming substep."""
    if contacts is None:  # which Numba settles as it compiles, so the rest then costs nothing
        return
    pairs, stride = contacts.pairs, _closing_speed(nodes) * np.float32(seconds)
    if pairs.travel[0] + stride > pairs.skin:
        search(contacts, nodes.positions)
    before = pairs.travel[0]
    pairs.travel[0] = after = before + stride
    for pair in range(pairs.count[0]):
        if pairs.due[pair] <= after:
            ball, face = pairs.members[pair, 0], pairs.members[pair, 1]
            pairs.due[pair] = before + _keep_apart(contacts, nodes, ball, face, stride, np.float32(seconds))


@inlined
def _closing_speed(nodes: Nodes) -> float:
    """Return a bound on the speed of any node relative to any other."""
    first = at_node(nodes.velocities, 0)
    lows = highs = scale(load_triple(nodes.velocities, 0), 0)
    for row in range(len(nodes.inverse_masses)):
        is_node = where_not_above(load(nodes.inverse_masses, row), 0, 0, 1)
        x, y, z = scale(subtract(load_triple(nodes.velocities, 3 * row), first), is_node)
        lows = minimum(lows[0], x), minimum(lows[1], y), minimum(lows[2], z)
        highs = maximum(highs[0], x), maximum(highs[1], y), maximum(highs[2], z)
    spread = (
        greatest(highs[0]) + greatest(0 - lows[0]),
        greatest(highs[1]) + greatest(0 - lows[1]),
        greatest(highs[2]) + greatest(0 - lows[2]),
    )
    return np.sqrt(dot(spread, spread))  # type: ignore[no-any-return]


@inlined
def _keep_apart(
    contacts: Contacts, nodes: Nodes, ball: int, face: int, stride: float, seconds: Number
) -> Number:
    """Stop a ball at a face, if they would meet. Return the gap between them."""
    balls, faces = contacts.balls, contacts.faces
    centre, corners = at_ball(nodes.positions, balls, ball), at_corners(nodes.positions, faces, face)
    middle, along, across = frame_of(corners)
    u, v, _ = nearest_on_face(subtract(centre, middle), along, across)
    near, far = (ONE - v) * QUARTER, (ONE + v) * QUARTER
    shares = (ONE - u) * near, (ONE + u) * near, (ONE + u) * far, (ONE - u) * far
    offset = subtract(centre, _blend(corners, shares))
    distance, radius = np.sqrt(dot(offset, offset)), balls.radii[ball]
    gap = distance - radius
    if not (gap < stride and distance > 0):
        return gap

    normal = scale(offset, ONE / distance)
    velocity = at_ball(nodes.velocities, balls, ball)
    approach = dot(subtract(_blend(at_corners(nodes.velocities, faces, face), shares), velocity), normal)
    allowed = gap if gap > 0 else _EASING * min(gap + _TOLERATED_DEPTH * radius, np.float32(0))
    excess = approach - allowed / seconds
    if excess <= 0:
        return gap
    give = np.float32(0)
    for corner in range(8):
        give += balls.weights[ball, corner] ** 2 * _inverse_mass(nodes, balls.nodes[ball, corner])
    for corner in range(4):
        give += shares[corner] ** 2 * _inverse_mass(nodes, faces.nodes[face, corner])
    impulse = excess / give if give else give
    for corner in range(8):
        _push(contacts, nodes, balls.nodes[ball, corner], normal, impulse * balls.weights[ball, corner])
    for corner in range(4):
        _push(contacts, nodes, faces.nodes[face, corner], normal, -impulse * shares[corner])
    return gap


@inlined
def _blend(corners: tuple[Triple, Triple, Triple, Triple], shares: tuple[Number, ...]) -> Triple:
    return add_scaled(combine(corners[:3], (shares[0], shares[1], shares[2])), corners[3], shares[3])


@inlined
def _inverse_mass(nodes: Nodes, address: int) -> Number:
    return nodes.inverse_masses[address // (3 * WIDTH), address % WIDTH]


@inlined
def _push(contacts: Contacts, nodes: Nodes, address: int, direction: Triple, impulse: Number) -> None:
    """Give an impulse to a node, and the same new velocity to each of its copies."""
    change = impulse * _inverse_mass(nodes, address)
    velocity = add_scaled(at_node(nodes.velocities, address), direction, change)
    set_at_node(nodes.velocities, address, velocity)
    mirrors = flipped = contacts.mirrors[address // (3 * WIDTH)]
    while flipped:
        set_at_node(nodes.velocities, address ^ flipped, velocity)
        flipped = (flipped - 1) & mirrors
