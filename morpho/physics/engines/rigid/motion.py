"""This module turns the solver's balanced velocities into the joints' rates, and moves the robots on."""

from morpho.physics.engines.rigid.algebra import compose, spatial_add_scaled, spatial_dot
from morpho.physics.engines.rigid.dynamics import root_twist
from morpho.physics.engines.rigid.kinematics import parents_twist
from morpho.physics.engines.rigid.state import Records
from morpho.physics.simd.lanes import Rows, maximum, sqrt
from morpho.physics.simd.records import Record, by_lanes, read, read_item, write, write_item
from morpho.physics.vectors import Number, dot, scale
from morpho.support.compiling import inlined


@inlined
def move(robots: Record, links: Records, angles: Rows, seconds: Number) -> None:
    """Move each robot for a step at its new velocities, and add up its motors' work."""
    twist, work = root_twist(robots), 0
    write(links[0].twist, twist)
    write(robots.spin, twist[0])
    for index in range(1, robots.most_links):
        link = links[index]
        rate = _new_rate(link, links, read_item(robots.joint_speeds, index))
        write(link.rate, rate)
        by_lanes(angles)[index - 1] += seconds * rate
        work += maximum(read(link.motor_impulse) * rate, 0)

    x, y, z = scale(read(robots.spin), 0.5 * seconds)
    x, y, z, w = compose((x, y, z, 1), read(robots.turn))
    shrink = 1 / sqrt(dot((x, y, z), (x, y, z)) + w * w)
    write(robots.turn, (x * shrink, y * shrink, z * shrink, w * shrink))
    for axis in range(3):
        stride = seconds * read_item(robots.velocity, axis)
        write_item(robots.centre, axis, _added(read_item(robots.centre, axis), stride))
    write(robots.work, _added(read(robots.work), work))
    write(robots.step, read(robots.step) + 1)


@inlined
def _new_rate(link: Record, links: Records, speed: Number) -> Number:
    """Return the rate of a link's joint, and store the link's spin and velocity for its children."""
    twist = parents_twist(link, links)
    own = speed - spatial_dot(read(link.reaction), twist)
    write(link.twist, spatial_add_scaled(twist, read(link.freedom), own))
    return own * read(link.scale)


@inlined
def _added(total: tuple[Number, Number], more: Number) -> tuple[Number, Number]:
    """Add to a long sum by Kahan's method, since float32 would lose the small terms."""
    before, owed = total[0], total[1] + more
    after = before + owed
    return after, owed - (after - before)
