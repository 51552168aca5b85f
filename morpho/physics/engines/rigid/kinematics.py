"""This module works out where each link is, and how it moves, from the joints."""

from collections.abc import Callable
from typing import Any

from morpho.physics.engines.rigid.algebra import axes_of, compose, rotate
from morpho.physics.engines.rigid.state import Records
from morpho.physics.simd.functions import cos, sin
from morpho.physics.simd.lanes import Rows, lowest_bit, where_equal
from morpho.physics.simd.records import Record, by_lanes, read, write
from morpho.physics.vectors import Number, Triple, add, add_scaled, combine, cross, scale, subtract
from morpho.support.compiling import inlined


def _reader_of_parents(read_field: Callable[[Record], Any]) -> Callable[[Record, Records], Any]:
    """Return a function that reads a field of a link's parent, which may be another link in each lane."""
    read_field = inlined(read_field)

    @inlined
    def read_parents(link: Record, links: Records) -> Any:
        value, others = read_field(links[lowest_bit(link.parents)]), link.parents & link.parents - 1
        while others:
            parent, others = links[lowest_bit(others)], others & others - 1
            value = where_equal(read(link.parent), read(parent.number), read_field(parent), value)
        return value

    return read_parents


parents_turn = _reader_of_parents(lambda link: read(link.turn))
parents_motion = _reader_of_parents(lambda link: read(link.motion))
parents_twist = _reader_of_parents(lambda link: read(link.twist))


@inlined
def place_links(robots: Record, links: Records, angles: Rows) -> None:
    """Fill in each link's turn, axes and motion, and the root's place and velocity.

    A link's motion is five vectors: its anchor's place, its spin, and its anchor's velocity; then the rates
    at which the last two would change if the root and the joints kept their speeds. All leave out the root's
    own place and velocity.
    """
    root, turn = links[0], read(robots.turn)
    write(root.turn, turn)
    write(root.axes, axes_of(turn))
    write(root.motion, (0, read(robots.spin), 0, 0, 0))
    moment = momentum = read(root.motion)[0]
    for index in range(1, robots.most_links):
        link = links[index]
        _turn_from_parent(link, links, by_lanes(angles)[index - 1])
        _move_with_parent(link, links)
        (anchor, spin, velocity, _, _), arm, mass = read(link.motion), read(link.arm), read(link.mass)
        moment = add_scaled(moment, add(anchor, arm), mass)
        momentum = add_scaled(momentum, add(velocity, cross(spin, arm)), mass)
    inverse_mass = read(robots.inverse_mass)
    (x, _), (y, _), (z, _) = read(robots.centre)
    write(robots.root_place, subtract((x, y, z), scale(moment, inverse_mass)))
    write(robots.root_velocity, subtract(read(robots.velocity), scale(momentum, inverse_mass)))


@inlined
def _turn_from_parent(link: Record, links: Records, angle: Number) -> None:
    turn = parents_turn(link, links)
    write(link.offset, rotate(turn, read(link.rest_offset)))
    x, y, z = scale(read(link.rest_axis), sin(0.5 * angle))
    turn = compose(turn, (x, y, z, cos(0.5 * angle)))
    write(link.turn, turn)
    axes = axes_of(turn)
    write(link.axes, axes)
    write(link.arm, combine(axes, read(link.rest_arm)))
    write(link.axis, combine(axes, read(link.rest_axis)))


@inlined
def _move_with_parent(link: Record, links: Records) -> None:
    anchor, spin, velocity, spin_change, acceleration = parents_motion(link, links)
    offset, joint_spin = read(link.offset), scale(read(link.axis), read(link.rate))
    velocity, acceleration = motion_at(offset, spin, velocity, spin_change, acceleration)
    spin_change = add(spin_change, cross(spin, joint_spin))
    write(link.motion, (add(anchor, offset), add(spin, joint_spin), velocity, spin_change, acceleration))


@inlined
def motion_at(
    offset: Triple, spin: Triple, velocity: Triple, spin_change: Triple, acceleration: Triple
) -> tuple[Triple, Triple]:
    """Return the velocity and the acceleration of the point of a link at an offset from its anchor."""
    swing = cross(spin, offset)
    return add(velocity, swing), add(add(acceleration, cross(spin_change, offset)), cross(spin, swing))
