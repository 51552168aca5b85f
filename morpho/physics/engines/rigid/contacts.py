"""This module packs each robot's contacts with the ground into slots, and finds those on flat ground.

As in PyBullet, a contact begins once a link is in the ground, and lasts until it has risen by its margin, or
has moved that far along without pressing in again.
"""

import numpy as np

from morpho.physics.engines.rigid.state import (
    CONTACTS_FOR_A_LINK,
    FEATURES_OF_A_CORNER,
    NO_LINK,
    Records,
    Simulation,
)
from morpho.physics.simd.lanes import Rows, below, lowest_bit, where_equal
from morpho.physics.simd.records import Record, read, read_item, write, write_item
from morpho.physics.vectors import Matrix, Number, Triple, add, add_scaled, scale
from morpho.support.compiling import inlined

UP = (0.0, 0.0, 1.0)
# A robot that starts on the ground may be above it by rounding error.
_SHARE_OF_MARGIN_THAT_TOUCHES = 2e-5
# A link rests this deep in the ground, lest rounding end its contact. PyBullet's depth is 10 µm.
_SHARE_OF_MARGIN_THAT_SINKS = 2e-4


@inlined
def half_edges(link: Record) -> Matrix:
    """Return the vectors from a link's centre to the middles of three of its faces."""
    axes, halves = read(link.axes), read(link.halves)
    return scale(axes[0], halves[0]), scale(axes[1], halves[1]), scale(axes[2], halves[2])


@inlined
def corner_of(centre: Triple, edges: Matrix, corner: int) -> Triple:
    """Return a corner of a box. Its number has a bit set for each axis along which it is at the far end."""
    for axis in range(3):
        centre = add_scaled(centre, edges[axis], 1.0 if corner >> axis & 1 else -1.0)
    return centre


@inlined
def find_on_flat_ground(simulation: Simulation, index: int, touching: Rows) -> None:
    """Add a contact for each corner of a link that is on the ground."""
    robots, link = simulation.robots[0], simulation.links[index]
    root_height, margin = read_item(robots.root_place, 2), read(link.margin)
    centre, edges = add(read_item(link.motion, 0), read(link.arm)), half_edges(link)
    lowest = root_height + centre[2] - abs(edges[0][2]) - abs(edges[1][2]) - abs(edges[2][2])
    # The test is generous, so that its rounding never decides a contact.
    near = below(lowest, 2 * margin) & link.present
    if not near:
        return
    # The corners' lanes are gathered as bits first, since a branch for each corner would be mispredicted.
    corners = 0
    for corner in range(8):
        write_item(robots.corners, corner, corner_of(centre, edges, corner))
        gap = root_height + read_item(robots.corners, corner)[2]
        lanes = below(gap, widest_gap(robots, link, corner * FEATURES_OF_A_CORNER)) & near
        robots.corner_lanes[corner], corners = lanes, corners | (lanes != 0) << corner
    while corners:
        corner, corners = lowest_bit(corners), corners & corners - 1
        lanes, feature = robots.corner_lanes[corner], corner * FEATURES_OF_A_CORNER
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & lanes - 1
            x, y = robots.corners[corner, 0, lane], robots.corners[corner, 1, lane]
            z = robots.corners[corner, 2, lane]
            add_contact(
                simulation, index, lane, feature, robots.root_place[2, lane] + z, (x, y, z), UP, touching
            )


@inlined
def widest_gap(robots: Record, link: Record, feature: int) -> Number:
    """Return the gap below which a feature of a link is a contact."""
    margin, last_step = read(link.margin), read_item(link.contact_steps, feature)
    return where_equal(last_step, read(robots.step), margin, _SHARE_OF_MARGIN_THAT_TOUCHES * margin)


@inlined
def _has_slid_off(robots: Record, link: Record, lane: int, feature: int, gap: float, point: Triple) -> bool:
    """Return whether a feature is over a margin from its footprint. One in the ground makes a new print."""
    x, y = robots.root_place[0, lane] + point[0], robots.root_place[1, lane] + point[1]
    margin = link.margin[lane]
    if gap < np.float32(_SHARE_OF_MARGIN_THAT_TOUCHES) * margin:
        link.footprints[feature, 0, lane], link.footprints[feature, 1, lane] = x, y
    x, y = x - link.footprints[feature, 0, lane], y - link.footprints[feature, 1, lane]
    return bool(x * x + y * y > margin * margin)


@inlined
def add_contact(
    simulation: Simulation,
    index: int,
    lane: int,
    feature: int,
    gap: float,
    point: Triple,
    normal: Triple,
    touching: Rows,
) -> None:
    """Put a link's contact in a lane's next slot, with the impulse that it had a step ago."""
    robots, link = simulation.robots[0], simulation.links[index]
    if _has_slid_off(robots, link, lane, feature, gap, point):
        return
    slot, touching[index, lane] = robots.contact_counts[lane], 1
    if slot == CONTACTS_FOR_A_LINK * robots.link_counts[lane]:
        return
    contact = simulation.contacts[slot]
    robots.contact_counts[lane] = slot + 1
    if slot == robots.most_contacts:
        robots.most_contacts += 1
        _empty(contact)
    contact.lineage |= link.lineages[lane]
    contact.link[lane], contact.features[lane] = index, feature
    contact.gap[lane] = gap + np.float32(_SHARE_OF_MARGIN_THAT_SINKS) * link.margin[lane]
    has_lasted = link.contact_steps[feature, lane] == robots.step[lane]
    for axis in range(3):
        contact.point[axis, lane], contact.normal[axis, lane] = point[axis], normal[axis]
        contact.impulse[axis, lane] = link.contact_impulses[feature, axis, lane] if has_lasted else 0


@inlined
def _empty(contact: Record) -> None:
    contact.lineage = 0
    write(contact.link, NO_LINK)
    write(contact.point, 0)
    write(contact.normal, UP)
    write(contact.gap, 0)
    write(contact.impulse, 0)


@inlined
def remember_contacts(robots: Record, links: Records, contacts: Records) -> None:
    """Give each link its contacts' impulses for the next step, and empty the slots."""
    lanes = robots.busy
    while lanes:
        lane, lanes = lowest_bit(lanes), lanes & lanes - 1
        for slot in range(robots.contact_counts[lane]):
            contact = contacts[slot]
            link, feature = links[int(contact.link[lane])], contact.features[lane]
            link.contact_steps[feature, lane] = robots.step[lane] + 1
            for axis in range(3):
                link.contact_impulses[feature, axis, lane] = contact.impulse[axis, lane]
        robots.contact_counts[lane] = 0
    robots.most_contacts = 0
