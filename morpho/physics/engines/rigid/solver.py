"""This module finds the impulses of the motors and the contacts, by projected Gauss-Seidel.

Each in turn is set to what would meet its own goal, and then cut back to what it is able to give. An impulse
is therefore always a legal one, and too few passes show only as softness.
"""

from morpho.anatomy.pybullet_constants import SHARE_CLOSED_EACH_STEP, SHARE_OF_OVERLAP_UNDONE
from morpho.physics.engines.rigid.algebra import Spatial, spatial_add_scaled, spatial_dot
from morpho.physics.engines.rigid.dynamics import fill_row
from morpho.physics.engines.rigid.state import NO_LINK, Conditions, Records, Simulation
from morpho.physics.simd.lanes import Rows, lowest_bit, maximum, minimum, sqrt, where_equal
from morpho.physics.simd.records import Record, by_lanes, read, read_item, write, write_item
from morpho.physics.vectors import Matrix, Number, Triple, add_scaled, combine, cross, dot, scale
from morpho.support.compiling import inlined

_LEAST_SQUARE = 1e-36  # keeps 0 / 0 out of the friction

ThreeRows = tuple[Record, Record, Record]  # of a contact's two tangents and its normal


@inlined
def solve(simulation: Simulation, angles: Rows, outputs: Rows) -> None:
    """Add the impulses of the motors and the contacts to the balanced velocities."""
    conditions, robots, links = simulation.conditions, simulation.robots[0], simulation.links
    contacts, motor_rows, rows = simulation.contacts, simulation.motor_rows, simulation.contact_rows
    speeds = read(robots.root_speeds)
    # The first guess is the last step's impulses.
    for index in range(1, robots.most_links):
        link, row = links[index], motor_rows[index]
        _aim_motor(link, by_lanes(angles)[index - 1], by_lanes(outputs)[index - 1], conditions)
        _prepare_motor(link, index, row, robots, links)
        speeds = _push_joint(row, link.lineage, robots, speeds, read(link.impulse))
    for slot in range(robots.most_contacts):
        contact, three = contacts[slot], _rows_of(rows, slot)
        _prepare_contact(contact, slot, rows, robots, links, conditions)
        speeds = _push_contact(three, contact.lineage, robots, speeds, read(contact.impulse))

    for _ in range(conditions.iterations):
        for index in range(1, robots.most_links):
            speeds = _relax_motor(links[index], motor_rows[index], robots, speeds, conditions)
        for slot in range(robots.most_contacts):
            speeds = _relax_contact(contacts[slot], _rows_of(rows, slot), robots, speeds, conditions)

    write(robots.root_speeds, speeds)
    for slot in range(robots.most_contacts):
        impulse = combine(_directions(read(contacts[slot].normal)), read(contacts[slot].impulse))
        write(robots.velocity, add_scaled(read(robots.velocity), impulse, read(robots.inverse_mass)))


@inlined
def _clamp(value: Number, least: Number, most: Number) -> Number:
    return minimum(maximum(value, least), most)


@inlined
def _fastest_approach(gap: Number, conditions: Conditions) -> Number:
    """Return the speed that closes a gap in a step, or the negative one that eases out of an overlap."""
    return maximum(gap, SHARE_OF_OVERLAP_UNDONE * gap) * (1 / conditions.step_seconds)


@inlined
def _aim_motor(link: Record, angle: Number, output: Number, conditions: Conditions) -> None:
    (least, most), (lower, upper) = read(link.target_range), read(link.stops)
    error = _clamp(conditions.motor_range * output, least, most) - angle
    wanted = error * (SHARE_CLOSED_EACH_STEP / conditions.step_seconds)
    down, up = _fastest_approach(angle - lower, conditions), _fastest_approach(upper - angle, conditions)
    write(link.rates, (wanted, -down, up))


@inlined
def _prepare_motor(link: Record, index: int, row: Record, robots: Record, links: Records) -> None:
    """Fill in the row of a unit impulse in a link's joint."""
    entry, (torque, force) = read(link.scale), read(link.reaction)
    passed_on = scale(torque, -entry), scale(force, -entry)
    fill_row(row, robots, links, link.lineage ^ 1 << index, read(link.parent), passed_on)
    write_item(row.joints, index, entry)
    write(link.gain, 1 / _row_dot(row, link.lineage, read(row.root), row.joints))


@inlined
def _relax_motor(
    link: Record, row: Record, robots: Record, speeds: Spatial, conditions: Conditions
) -> Spatial:
    """Give a joint the impulse that its motor and its stops call for, and return the root's new speeds."""
    before, gain, (wanted, least, most) = read(link.impulse), read(link.gain), read(link.rates)
    to_halt = before - gain * _row_dot(row, link.lineage, speeds, robots.joint_speeds)
    motor = _clamp(to_halt + gain * wanted, -conditions.most_impulse, conditions.most_impulse)
    impulse = _clamp(motor, to_halt + gain * least, to_halt + gain * most)
    write(link.motor_impulse, motor)
    write(link.impulse, impulse)
    return _push_joint(row, link.lineage, robots, speeds, impulse - before)


@inlined
def _row_dot(row: Record, lineage: int, root: Spatial, joints: Record) -> Number:
    total = 0
    while lineage:
        index, lineage = lowest_bit(lineage), lineage & lineage - 1
        total += read_item(row.joints, index) * read_item(joints, index)
    return total + spatial_dot(read(row.root), root)


@inlined
def _push_joint(row: Record, lineage: int, robots: Record, speeds: Spatial, impulse: Number) -> Spatial:
    while lineage:
        index, lineage = lowest_bit(lineage), lineage & lineage - 1
        speed = read_item(robots.joint_speeds, index) + read_item(row.joints, index) * impulse
        write_item(robots.joint_speeds, index, speed)
    return spatial_add_scaled(speeds, read(row.root), impulse)


@inlined
def _directions(normal: Triple) -> Matrix:
    """Return two tangents and a normal that does not point straight down. Those of +z are +x and +y."""
    x, y, z = normal
    bend = -1 / (1 + z)
    return (1 + x * x * bend, x * y * bend, -x), (x * y * bend, 1 + y * y * bend, -y), normal


@inlined
def _rows_of(rows: Records, slot: int) -> ThreeRows:
    return rows[3 * slot], rows[3 * slot + 1], rows[3 * slot + 2]


@inlined
def _entries(rows: ThreeRows, index: int) -> Triple:
    return (
        read_item(rows[0].joints, index),
        read_item(rows[1].joints, index),
        read_item(rows[2].joints, index),
    )


@inlined
def _prepare_contact(
    contact: Record, slot: int, rows: Records, robots: Record, links: Records, conditions: Conditions
) -> None:
    """Fill in a contact's three rows, and how its speeds answer to impulses along them."""
    point, link, lineage = read(contact.point), read(contact.link), contact.lineage
    for number, direction in enumerate(_directions(read(contact.normal))):
        fill_row(rows[3 * slot + number], robots, links, lineage, link, (cross(point, direction), direction))
    first, second, normal = three = _rows_of(rows, slot)
    coupling_x, coupling_y, along_z = _three_dots(three, lineage, read(normal.root), normal.joints)
    along_x, across, _ = _three_dots(three, lineage, read(first.root), first.joints)
    along_y = _row_dot(second, lineage, read(second.root), second.joints)
    # Sliding friction points along the slip times the gains. PyBullet lets the two differ.
    if conditions.is_coulomb:
        along_x = along_y = maximum(along_x, along_y) + abs(across)
    is_filled = where_equal(link, NO_LINK, 0, 1)
    write(contact.gains, (is_filled / along_x, is_filled / along_y, is_filled / along_z))
    write(contact.couplings, (coupling_x, coupling_y))
    write(contact.least_speed, -_fastest_approach(read(contact.gap), conditions))


@inlined
def _relax_contact(
    contact: Record, rows: ThreeRows, robots: Record, speeds: Spatial, conditions: Conditions
) -> Spatial:
    """Set a contact's push and then its friction, and return the root's new speeds."""
    before, gains, couplings = read(contact.impulse), read(contact.gains), read(contact.couplings)
    slip_x, slip_y, rise = _three_dots(rows, contact.lineage, speeds, robots.joint_speeds)
    normal = maximum(before[2] + gains[2] * (read(contact.least_speed) - rise), 0)
    added = normal - before[2]
    x = before[0] - gains[0] * (slip_x + couplings[0] * added)
    y = before[1] - gains[1] * (slip_y + couplings[1] * added)
    allowed = minimum(conditions.friction * normal / sqrt(x * x + y * y + _LEAST_SQUARE), 1)
    x, y = x * allowed, y * allowed
    write(contact.impulse, (x, y, normal))
    return _push_contact(rows, contact.lineage, robots, speeds, (x - before[0], y - before[1], added))


@inlined
def _three_dots(rows: ThreeRows, lineage: int, root: Spatial, joints: Record) -> Triple:
    totals = (
        spatial_dot(read(rows[0].root), root),
        spatial_dot(read(rows[1].root), root),
        spatial_dot(read(rows[2].root), root),
    )
    while lineage:
        index, lineage = lowest_bit(lineage), lineage & lineage - 1
        totals = add_scaled(totals, _entries(rows, index), read_item(joints, index))
    return totals


@inlined
def _push_contact(rows: ThreeRows, lineage: int, robots: Record, speeds: Spatial, impulse: Triple) -> Spatial:
    while lineage:
        index, lineage = lowest_bit(lineage), lineage & lineage - 1
        speed = read_item(robots.joint_speeds, index) + dot(_entries(rows, index), impulse)
        write_item(robots.joint_speeds, index, speed)
    speeds = spatial_add_scaled(speeds, read(rows[2].root), impulse[2])
    speeds = spatial_add_scaled(speeds, read(rows[0].root), impulse[0])
    return spatial_add_scaled(speeds, read(rows[1].root), impulse[1])
