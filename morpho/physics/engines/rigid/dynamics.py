"""This module factors the mass matrix as L × Lᵀ, by Featherstone's articulated bodies.

The solver works in balanced velocities, Lᵀ times the usual ones. In those, every direction has unit mass,
so a constraint is one row, L⁻¹ × Jᵀ: its dot product with them is the constraint's speed, and an impulse adds
a multiple of it. A row has entries only for the root and for the joints that move its link.

A link's `subtree` is nine vectors about its anchor: its resistance to spin (two, as a symmetric matrix), its
resistance to velocity (two), the three rows that couple them, and its angular and linear momentum.
"""

from morpho.physics.engines.rigid.algebra import (
    Spatial,
    add_outer,
    cholesky,
    in_full,
    solve_lower,
    solve_upper,
    spatial_add_scaled,
    spatial_dot,
    times,
    transposed,
)
from morpho.physics.engines.rigid.kinematics import motion_at
from morpho.physics.engines.rigid.state import Conditions, Records
from morpho.physics.simd.lanes import highest_bit, lowest_bit, sqrt, where_equal
from morpho.physics.simd.records import Record, read, read_item, write, write_item
from morpho.physics.vectors import Number, add, add_scaled, combine, cross, dot, scale, subtract
from morpho.support.compiling import inlined


@inlined
def coast(robots: Record, links: Records, conditions: Conditions) -> None:
    """Factor the mass matrix, and find the velocities after a step of gravity and drag alone."""
    for index in range(robots.most_links):
        _weigh(links[index], robots, conditions)
    write(robots.velocity, add_scaled(read(robots.velocity), conditions.gravity, conditions.step_seconds))
    for index in range(robots.most_links - 1, 0, -1):
        write_item(robots.joint_speeds, index, _free_joint(links[index]))
        _add_to_parent(links[index], links)
    subtree = read(links[0].subtree)
    factor_root(robots, subtree)
    write(robots.root_speeds, _root_entries(robots, (subtree[7], subtree[8])))


@inlined
def _weigh(link: Record, robots: Record, conditions: Conditions) -> None:
    """Begin a link's subtree with its own inertia, and with the momentum that it would have after a step."""
    (_, spin, velocity, spin_change, acceleration), arm = read(link.motion), read(link.arm)
    axes, moments, mass, seconds = (
        read(link.axes),
        read(link.moments),
        read(link.mass),
        conditions.step_seconds,
    )
    inertia = (0, 0, 0), (0, 0, 0)
    inertia = add_outer(
        add_outer(add_outer(inertia, axes[0], moments[0]), axes[1], moments[1]), axes[2], moments[2]
    )

    velocity, acceleration = motion_at(arm, spin, velocity, spin_change, acceleration)
    velocity = add(velocity, read(robots.root_velocity))
    slowing = scale(velocity, -seconds * conditions.drag * (1 + sqrt(dot(velocity, velocity))))
    write(robots.velocity, add_scaled(read(robots.velocity), slowing, mass * read(robots.inverse_mass)))
    velocity = add_scaled(add(velocity, slowing), subtract(conditions.gravity, acceleration), seconds)
    linear = scale(velocity, mass)

    angular = times(inertia, spin)
    losses = add(times(inertia, spin_change), cross(spin, angular))
    losses = add_scaled(losses, angular, conditions.drag * (1 + sqrt(dot(spin, spin))))
    angular = add(add_scaled(angular, losses, -seconds), cross(arm, linear))

    x, y, z = scale(arm, mass)
    spread = dot((x, y, z), arm)
    diagonal, rest = add_outer(inertia, arm, -mass)
    diagonal = add(diagonal, (spread, spread, spread))
    write(link.subtree, (diagonal, rest, mass, 0, (0, -z, y), (z, 0, -x), (-y, x, 0), angular, linear))


@inlined
def _free_joint(link: Record) -> Number:
    """Take out of a link's subtree what its joint does not pass on, and return the joint's balanced speed."""
    spin_diagonal, spin_rest, mass_diagonal, mass_rest, x, y, z, angular, linear = read(link.subtree)
    axis, anchor = read(link.axis), read_item(link.motion, 0)
    torque = times((spin_diagonal, spin_rest), axis)
    factor = 1 / sqrt(dot(axis, torque) + read(link.is_padding))
    axis, torque = scale(axis, factor), scale(torque, factor)
    force, speed = combine((x, y, z), axis), dot(axis, angular)
    # Rows are about the root's centre, so that they pass from link to link unchanged.
    write(link.scale, factor)
    write(link.freedom, (axis, cross(anchor, axis)))
    write(link.reaction, (add(torque, cross(anchor, force)), force))

    spin_diagonal, spin_rest = add_outer((spin_diagonal, spin_rest), torque, -1)
    mass_diagonal, mass_rest = add_outer((mass_diagonal, mass_rest), force, -1)
    x, y, z = (
        add_scaled(x, force, -torque[0]),
        add_scaled(y, force, -torque[1]),
        add_scaled(z, force, -torque[2]),
    )
    angular, linear = spatial_add_scaled((angular, linear), (torque, force), -speed)
    write(link.subtree, (spin_diagonal, spin_rest, mass_diagonal, mass_rest, x, y, z, angular, linear))
    return speed


@inlined
def _add_to_parent(link: Record, links: Records) -> None:
    """Take a link's subtree about its parent's anchor, and add it to the parent's."""
    spin_diagonal, spin_rest, mass_diagonal, mass_rest, x, y, z, angular, linear = read(link.subtree)
    offset, masses = read(link.offset), in_full((mass_diagonal, mass_rest))
    before = cross(offset, x), cross(offset, y), cross(offset, z)
    levers = transposed((cross(offset, masses[0]), cross(offset, masses[1]), cross(offset, masses[2])))
    x, y, z = add(x, levers[0]), add(y, levers[1]), add(z, levers[2])
    after = transposed((cross(offset, x), cross(offset, y), cross(offset, z)))
    (xx, xy, xz), (_, yy, yz), (_, _, zz) = (
        add(before[0], after[0]),
        add(before[1], after[1]),
        add(before[2], after[2]),
    )
    spin_diagonal, spin_rest = add(spin_diagonal, (xx, yy, zz)), add(spin_rest, (yz, xz, xy))
    angular = add(angular, cross(offset, linear))
    write(link.subtree, (spin_diagonal, spin_rest, mass_diagonal, mass_rest, x, y, z, angular, linear))

    parents = link.parents
    while parents:
        parent, parents = links[lowest_bit(parents)], parents & parents - 1
        is_parent = where_equal(read(link.parent), read(parent.number), 1, 0)
        for part in range(9):
            total = add_scaled(read_item(parent.subtree, part), read_item(link.subtree, part), is_parent)
            write_item(parent.subtree, part, total)


@inlined
def factor_root(robots: Record, subtree: tuple[Number, ...]) -> None:
    """Store the root's block of L: the linear triangle, three rows of coupling, and the angular triangle."""
    linear = cholesky((subtree[2], subtree[3]))
    x, y, z = (
        solve_lower(linear, subtree[4]),
        solve_lower(linear, subtree[5]),
        solve_lower(linear, subtree[6]),
    )
    diagonal = subtract(subtree[0], (dot(x, x), dot(y, y), dot(z, z)))
    angular = cholesky((diagonal, subtract(subtree[1], (dot(y, z), dot(x, z), dot(x, y)))))
    write(robots.root_factor, (linear[0], linear[1], x, y, z, angular[0], angular[1]))


@inlined
def _root_entries(robots: Record, impulse: Spatial) -> Spatial:
    factor = read(robots.root_factor)
    linear = solve_lower((factor[0], factor[1]), impulse[1])
    coupled = dot(factor[2], linear), dot(factor[3], linear), dot(factor[4], linear)
    return solve_lower((factor[5], factor[6]), subtract(impulse[0], coupled)), linear


@inlined
def root_twist(robots: Record) -> Spatial:
    """Return the root's spin and velocity, from its balanced speeds."""
    factor, (angular, linear) = read(robots.root_factor), read(robots.root_speeds)
    spin = solve_upper((factor[5], factor[6]), angular)
    coupled = combine((factor[2], factor[3], factor[4]), spin)
    return spin, solve_upper((factor[0], factor[1]), subtract(linear, coupled))


@inlined
def fill_row(
    row: Record, robots: Record, links: Records, lineage: int, link: Number, impulse: Spatial
) -> None:
    """Fill in the row of a unit impulse on a link, by passing it down the joints to the root."""
    while lineage:
        index = highest_bit(lineage)
        joint, lineage = links[index], lineage ^ 1 << index
        entry = where_equal(link, read(joint.number), spatial_dot(read(joint.freedom), impulse), 0)
        write_item(row.joints, index, entry)
        impulse = spatial_add_scaled(impulse, read(joint.reaction), -entry)
        link = where_equal(link, read(joint.number), read(joint.parent), link)
    write(row.root, _root_entries(robots, impulse))
