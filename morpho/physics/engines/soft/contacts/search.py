"""This module lists the balls and faces that are near enough to meet before the next search.

Each row of faces has a box round it, and so has each row of those boxes. A ball is tested against a whole row
at a time, and only inside the boxes that it is near.
"""

import numpy as np

from morpho.physics.engines.soft.contacts.nearest import frame_of, nearest_on_face
from morpho.physics.engines.soft.contacts.shapes import BOX_ROWS, FACE_ROWS, Contacts, at_ball, at_corners
from morpho.physics.engines.soft.lanes import WIDTH, Rows, below, first_lane, greatest, maximum
from morpho.physics.engines.soft.rows import load, load_triple, set_at_node
from morpho.physics.vectors import Number, Triple, cross, dot, subtract
from morpho.support.compiling import inlined


@inlined
def search(contacts: Contacts, positions: Rows) -> None:
    """Replace the list of pairs."""
    _measure_faces(contacts, positions)
    balls, pairs = contacts.balls, contacts.pairs
    pairs.count[0], pairs.travel[0] = 0, 0
    for ball in range(len(balls.radii)):
        centre, reach = at_ball(positions, balls, ball), balls.radii[ball] + np.float32(pairs.skin)
        for corner in range(8):
            contacts.last_balls[np.uint64(balls.nodes[ball, corner])] = ball
        for large_row in range(len(contacts.large_boxes) // BOX_ROWS):
            large = _boxes_near(contacts.large_boxes, large_row, centre, reach)
            while large:
                small_row, large = large_row * WIDTH + first_lane(large), large & (large - 1)
                small = _boxes_near(contacts.small_boxes, small_row, centre, reach)
                while small:
                    face_row, small = small_row * WIDTH + first_lane(small), small & (small - 1)
                    _pair_with_row(contacts, ball, face_row, centre, reach)


@inlined
def _measure_faces(contacts: Contacts, positions: Rows) -> None:
    frames = contacts.frames
    for face in range(len(contacts.faces.links)):
        centre, along, across = frame_of(at_corners(positions, contacts.faces, face))
        address = face // WIDTH * FACE_ROWS * WIDTH + face % WIDTH
        set_at_node(frames, address, centre)
        set_at_node(frames, address + 3 * WIDTH, along)
        set_at_node(frames, address + 6 * WIDTH, across)
    for axis in range(3):
        for row in range(len(frames) // FACE_ROWS):
            first = row * FACE_ROWS + axis
            middle, along, across = load(frames, first), load(frames, first + 3), load(frames, first + 6)
            half = maximum(along, 0 - along) + maximum(across, 0 - across)
            _enclose(contacts.small_boxes, row, axis, middle - half, middle + half)
        for row in range(len(contacts.small_boxes) // BOX_ROWS):
            first = row * BOX_ROWS + axis
            lows, highs = load(contacts.small_boxes, first), load(contacts.small_boxes, first + 3)
            _enclose(contacts.large_boxes, row, axis, lows, highs)


@inlined
def _enclose(boxes: Rows, box: int, axis: int, lows: Number, highs: Number) -> None:
    """Make a box hold every lane's span along one axis, apart from any that is NaN."""
    row, lane = box // WIDTH * BOX_ROWS + axis, box % WIDTH
    boxes[row, lane] = -greatest(maximum(0 - lows, -np.inf))
    boxes[row + 3, lane] = greatest(maximum(highs, -np.inf))


@inlined
def _boxes_near(boxes: Rows, row: int, point: Triple, reach: float) -> int:
    """Return a bit for each box of a row that is within reach of a point."""
    under = subtract(load_triple(boxes, row * BOX_ROWS), point)
    over = subtract(point, load_triple(boxes, row * BOX_ROWS + 3))
    gap = (
        maximum(0, maximum(under[0], over[0])),
        maximum(0, maximum(under[1], over[1])),
        maximum(0, maximum(under[2], over[2])),
    )
    return int(below(dot(gap, gap), reach * reach))


@inlined
def _pair_with_row(contacts: Contacts, ball: int, row: int, centre: Triple, reach: float) -> None:
    """List a ball with each face of a row that is within reach, and has its outside toward the ball."""
    frames, pairs = contacts.frames, contacts.pairs
    offset = subtract(centre, load_triple(frames, row * FACE_ROWS))
    along, across = load_triple(frames, row * FACE_ROWS + 3), load_triple(frames, row * FACE_ROWS + 6)
    near = below(0, dot(offset, cross(along, across)))
    if near:
        gap = nearest_on_face(offset, along, across)[2]
        near &= below(dot(gap, gap), reach * reach)
    while near:
        face, near = row * WIDTH + first_lane(near), near & (near - 1)
        pair = pairs.count[0]
        if _can_collide(contacts, ball, face) and pair < len(pairs.due):
            pairs.members[pair, 0], pairs.members[pair, 1], pairs.due[pair] = ball, face, 0
            pairs.count[0] += 1


@inlined
def _can_collide(contacts: Contacts, ball: int, face: int) -> bool:
    """Return whether a ball and a face have no node in common, and are not on joined links."""
    is_exempt = contacts.are_joined[contacts.balls.links[ball], contacts.faces.links[face]]
    for corner in range(4):
        is_exempt |= contacts.last_balls[np.uint64(contacts.faces.nodes[face, corner])] == ball
    return not is_exempt
