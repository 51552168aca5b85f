"""This module finds where one link meets a ground of upright blocks, for one lane at a time.

A link can meet the blocks with a corner, with an edge across one of theirs, or with a face on one of their
corners. Where there are several ways out of an overlap, the contact takes the shortest.
"""

import math

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.geometry import Vector
from morpho.physics.engines.rigid.contacts import UP, add_contact, corner_of, half_edges, widest_gap
from morpho.physics.engines.rigid.state import FEATURES, FEATURES_OF_A_CORNER, Simulation
from morpho.physics.simd.lanes import Rows, lane_of, lowest_bit
from morpho.physics.simd.records import read, read_item
from morpho.physics.terrain import Grid, block_top
from morpho.physics.vectors import Matrix, Triple, add, add_scaled, dot, scale, subtract
from morpho.support.compiling import inlined

# A corner's features. There are two walls, along x and y, and three half edges.
_FLOOR, _WALL, _EDGE, _FACE = 0, 1, 3, 6
# A face may lean this far the wrong way and still rest on a block's corner, lest a level one flicker.
_LEAN = 0.1

Found = NDArray[np.float64]


@inlined
def find_on_blocks(simulation: Simulation, index: int, touching: Rows) -> None:
    """Add the contacts of a link in each lane."""
    robots, link, found = simulation.robots[0], simulation.links[index], simulation.found
    centres, edges, lanes = add(read_item(link.motion, 0), read(link.arm)), half_edges(link), link.present
    while lanes:
        lane, lanes = lowest_bit(lanes), lanes & lanes - 1
        root = _in_lane(read(robots.root_place), lane)
        box = _in_lane(edges[0], lane), _in_lane(edges[1], lane), _in_lane(edges[2], lane)
        features = _search(
            found, simulation.conditions.grid, add(root, _in_lane(centres, lane)), box, link.margin[lane]
        )
        while features:
            feature, features = lowest_bit(features), features & features - 1
            gap = found[feature, 0]
            if gap < lane_of(widest_gap(robots, link, feature), lane):
                point = subtract((found[feature, 1], found[feature, 2], found[feature, 3]), root)
                normal = found[feature, 4], found[feature, 5], found[feature, 6]
                add_contact(simulation, index, lane, feature, gap, point, normal, touching)


@inlined
def _in_lane(vector: Triple, lane: int) -> Vector:
    return (
        np.float64(lane_of(vector[0], lane)),
        np.float64(lane_of(vector[1], lane)),
        np.float64(lane_of(vector[2], lane)),
    )


@inlined
def _search(found: Found, grid: Grid, centre: Vector, edges: Matrix, margin: float) -> int:
    """Note the deepest contact of each feature of a box, and return the set of features within the margin."""
    x, y, z = edges
    reach = (
        abs(x[0]) + abs(y[0]) + abs(z[0]),
        abs(x[1]) + abs(y[1]) + abs(z[1]),
        abs(x[2]) + abs(y[2]) + abs(z[2]),
    )
    if not abs(centre[0]) + abs(centre[1]) + dot(reach, reach) < 1e9:  # it has diverged
        return 0
    first, last = _cell(grid, subtract(centre, reach)), _cell(grid, add(centre, reach))
    lowest, highest = math.inf, -math.inf
    for row in range(first[0], last[0] + 1):
        for column in range(first[1], last[1] + 1):
            top = block_top(grid, row, column)
            lowest, highest = min(lowest, top), max(highest, top)
    if not centre[2] - reach[2] < highest + margin:
        return 0

    for feature in range(FEATURES):
        found[feature, 0] = margin
    for corner in range(8):
        start = corner_of(centre, edges, corner)
        if start[2] < highest + margin:
            _meet_corner(found, grid, corner, start)
        for axis in range(3 if lowest < highest else 0):
            along = scale(edges[axis], 2.0)
            if not corner >> axis & 1 and start[2] + min(along[2], 0.0) < highest + margin:
                for across in range(2):
                    _meet_edge(found, grid, corner, axis, start, along, across)
    for row in range(first[0], last[0] if lowest < highest else first[0]):
        for column in range(first[1], last[1]):
            _meet_faces(found, grid, centre, edges, row, column)

    features = 0
    for feature in range(FEATURES):
        features |= int(found[feature, 0] < margin) << feature
    return features


@inlined
def _cell(grid: Grid, point: Vector) -> tuple[int, int]:
    return int(np.rint(point[0] / grid.sides[0])), int(np.rint(point[1] / grid.sides[1]))


@inlined
def _note(found: Found, corner: int, kind: int, gap: float, point: Vector, normal: Vector) -> None:
    feature = corner * FEATURES_OF_A_CORNER + kind
    if gap < found[feature, 0]:
        found[feature, 0] = gap
        for axis in range(3):
            found[feature, 1 + axis], found[feature, 4 + axis] = point[axis], normal[axis]


@inlined
def _nearest_wall(place: float, side: float) -> tuple[int, int, float]:
    """Return the cell that holds a coordinate, the way to its nearer wall (±1), and the distance to that."""
    cell = int(np.rint(place / side))
    offset = place - cell * side
    return cell, 1 if offset > 0 else -1, side / 2 - abs(offset)


@inlined
def _meet_corner(found: Found, grid: Grid, corner: int, point: Vector) -> None:
    """Push a corner up to its own block's top, or out through walls to one of the three nearest."""
    row, way_x, depth_x = _nearest_wall(point[0], grid.sides[0])
    column, way_y, depth_y = _nearest_wall(point[1], grid.sides[1])
    home, floor = 0, block_top(grid, row, column)
    shortest = floor - point[2]
    for walls in range(1, 4 if shortest > 0 else 0):
        crosses_x, crosses_y = walls & 1, walls >> 1
        top = block_top(grid, row + crosses_x * way_x, column + crosses_y * way_y)
        distance = crosses_x * depth_x + crosses_y * depth_y + max(top - point[2], 0.0)
        if distance < shortest:
            home, floor, shortest = walls, top, distance
    _note(found, corner, _FLOOR, point[2] - floor, point, UP)
    if home & 1:
        _note(found, corner, _WALL, -depth_x, point, (float(way_x), 0.0, 0.0))
    if home & 2:
        _note(found, corner, _WALL + 1, -depth_y, point, (0.0, float(way_y), 0.0))


@inlined
def _swapped(vector: Vector, is_swapped: int) -> Vector:
    return (vector[1], vector[0], vector[2]) if is_swapped else vector


@inlined
def _top(grid: Grid, ahead: int, aside: int, is_swapped: int) -> float:
    return float(block_top(grid, aside if is_swapped else ahead, ahead if is_swapped else aside))


@inlined
def _meet_edge(
    found: Found, grid: Grid, corner: int, axis: int, start: Vector, along: Vector, across: int
) -> None:
    """Follow an edge from a corner through the walls that face x, or those that face y if `across` is 1.

    For the latter, x and y change places here.
    """
    start, along, side = _swapped(start, across), _swapped(along, across), grid.sides[across]
    first, last = int(np.rint(start[0] / side)), int(np.rint((start[0] + along[0]) / side))
    for cell in range(min(first, last), max(first, last)):
        wall = (cell + 0.5) * side
        share = (wall - start[0]) / along[0]
        point = add_scaled(start, along, share)
        aside, way, to_end = _nearest_wall(point[1], grid.sides[1 - across])
        behind, ahead = _top(grid, cell, aside, across), _top(grid, cell + 1, aside, across)
        if behind == ahead:
            continue
        outward = 1.0 if behind > ahead else -1.0
        inward = scale(along, -outward * math.copysign(1.0, along[0]))  # the edge, as it enters the block
        gap, normal, rise = _over_the_rim(inward, point[2] - max(behind, ahead))
        depth, sideways = _round_the_end(inward, way, to_end)
        beyond = _top(grid, cell + (behind < ahead), aside + way, across)
        if depth + max(beyond - point[2], 0.0) < -gap:
            if way * inward[1] < 0:  # it goes in deeper, so another feature has the contact
                continue
            gap, normal = -depth, sideways
        elif rise:
            share += rise / along[2]
        # If the way back through the wall is shorter still, the corner that pokes in has the contact.
        poke = max(outward * (wall - start[0]), outward * (wall - start[0] - along[0]))
        if 0 <= share <= 1 and poke > -gap:
            point = _swapped(add_scaled(start, along, share), across)
            normal = _swapped((outward * normal[0], normal[1], normal[2]), across)
            _note(found, corner | int(share > 0.5) << axis, _EDGE + axis, gap, point, normal)


@inlined
def _over_the_rim(inward: Vector, clearance: float) -> tuple[float, Vector, float]:
    """Return an edge's gap to the rim of a wall, the normal, and how much higher than its crossing they meet.

    The normal's x is out of the wall. An edge that falls as it enters is held by the top face instead.
    """
    climb = max(inward[2], 0.0)
    slant = math.hypot(inward[0], climb)
    sine, cosine = climb / slant, abs(inward[0]) / slant
    return clearance * cosine, (sine, 0.0, cosine), -clearance * sine * sine


@inlined
def _round_the_end(inward: Vector, way: int, to_end: float) -> tuple[float, Vector]:
    """Return how deep an edge is past the upright end of a wall, and the normal, whose x is out of it."""
    span = math.hypot(inward[0], inward[1])
    return to_end * abs(inward[0]) / span, (way * inward[1] / span, way * abs(inward[0]) / span, 0.0)


@inlined
def _meet_faces(found: Found, grid: Grid, centre: Vector, edges: Matrix, row: int, column: int) -> None:
    """Test against a box each top corner that stands out where four blocks meet."""
    for block in range(4):
        far_x, far_y = block & 1, block >> 1
        top = block_top(grid, row + far_x, column + far_y)
        if top <= max(
            block_top(grid, row + 1 - far_x, column + far_y), block_top(grid, row + far_x, column + 1 - far_y)
        ):
            continue
        point = (row + 0.5) * grid.sides[0], (column + 0.5) * grid.sides[1], top
        corner, outside, gap, normal = 0, 0, -math.inf, UP
        for axis in range(3):
            half = math.sqrt(dot(edges[axis], edges[axis]))
            along = dot(subtract(point, centre), edges[axis]) / half
            corner, outside = corner | int(along > 0) << axis, outside + (abs(along) > half)
            if abs(along) - half > gap:
                gap, normal = abs(along) - half, scale(edges[axis], -math.copysign(1 / half, along))
        if outside <= 1 and min(normal[0] * (1 - 2 * far_x), normal[1] * (1 - 2 * far_y), normal[2]) > -_LEAN:
            _note(found, corner, _FACE, gap, point, normal)
