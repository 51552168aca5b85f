"""This module puts an episode's robot into a lane."""

import math

from morpho.anatomy.geometry import ORIGIN, Vector
from morpho.anatomy.pybullet_constants import RELEASE_SHARE
from morpho.physics.engines.rigid.algebra import rotate
from morpho.physics.engines.rigid.state import FEATURES, NO_LINK, Records
from morpho.physics.simd.lanes import lowest_bit
from morpho.physics.simd.records import Record
from morpho.physics.vectors import add, add_scaled, multiply, scale, subtract
from morpho.support.compiling import inlined

_NEVER = -1  # a step


@inlined
def start_body(robots: Record, links: Records, lane: int, parts: Records, episode: Record) -> Vector:
    """Put a robot at rest in a lane, leaving nothing of the last one, and return its centre of mass."""
    mass, moment = 0.0, ORIGIN
    for index in range(len(links)):
        _clear(links[index], index, lane)
    for index in range(episode.links):
        part = parts[episode.first_part + index]
        _describe(links[index], lane, part)
        if index:
            link, parent = links[index], parts[episode.first_part + part.parent]
            link.lineages[lane] = links[part.parent].lineages[lane] | 1 << index
            _set(link.rest_offset, lane, subtract(_vector(part.anchor), _vector(parent.anchor)))
        mass, moment = mass + part.mass, add_scaled(moment, _vector(part.centre), part.mass)

    turn = episode.turn[0], episode.turn[1], episode.turn[2], episode.turn[3]
    centre = add(rotate(turn, scale(moment, 1 / mass)), _vector(episode.shift))
    for axis in range(3):
        robots.centre[axis, 0, lane] = centre[axis]
        robots.centre[axis, 1, lane] = robots.velocity[axis, lane] = robots.spin[axis, lane] = 0
    for axis in range(4):
        robots.turn[axis, lane] = turn[axis]
    robots.step[lane] = robots.work[0, lane] = robots.work[1, lane] = 0
    robots.inverse_mass[lane], robots.link_counts[lane] = 1 / mass, episode.links
    return centre


@inlined
def _vector(field: Record) -> Vector:
    return field[0], field[1], field[2]


@inlined
def _set(field: Record, lane: int, vector: Vector) -> None:
    field[0, lane], field[1, lane], field[2, lane] = vector


@inlined
def _clear(link: Record, index: int, lane: int) -> None:
    """Make a link into padding."""
    link.number[lane], link.parent[lane], link.is_padding[lane], link.lineages[lane] = index, NO_LINK, 1, 0
    link.mass[lane] = link.rate[lane] = link.impulse[lane] = link.motor_impulse[lane] = 0
    for field in (link.moments, link.rest_offset, link.rest_arm, link.rest_axis):
        _set(field, lane, ORIGIN)
    for end in range(2):
        link.target_range[end, lane] = link.stops[end, lane] = 0
    for feature in range(FEATURES):
        link.contact_steps[feature, lane] = _NEVER


@inlined
def _describe(link: Record, lane: int, part: Record) -> None:
    halves = scale(_vector(part.size), 0.5)
    x, y, z = multiply(halves, halves)
    link.parent[lane], link.mass[lane], link.is_padding[lane] = part.parent, part.mass, 0
    link.margin[lane] = RELEASE_SHARE * math.sqrt(x + y + z)
    _set(link.halves, lane, halves)
    _set(link.moments, lane, scale((y + z, x + z, x + y), part.mass / 3))
    _set(link.rest_arm, lane, subtract(_vector(part.centre), _vector(part.anchor)))
    _set(link.rest_axis, lane, _vector(part.axis))
    for end in range(2):
        link.target_range[end, lane], link.stops[end, lane] = part.target_range[end], part.stops[end]


@inlined
def survey(robots: Record, links: Records) -> None:
    """Work out what the loops must cover for the lanes that are busy now."""
    robots.most_links = 0
    for index in range(len(links)):
        link, lanes = links[index], robots.busy
        link.lineage = link.parents = link.present = 0
        while lanes:
            lane, lanes = lowest_bit(lanes), lanes & lanes - 1
            if index < robots.link_counts[lane]:
                robots.most_links = index + 1
                link.present |= 1 << lane
                link.lineage |= link.lineages[lane]
                link.parents |= 1 << max(int(link.parent[lane]), 0)
