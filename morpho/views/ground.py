"""Building the ground of a stage out of flat, four-sided faces."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.assembly import placed_ground
from morpho.anatomy.robot import Colour, Piece
from morpho.physics.terrain import grid_of, height_at
from morpho.views.scale import SMALL_RADIUS, round_down
from morpho.views.stage import Array, Lane, Stage
from morpho.views.surface import face_normals, lattice_surface, nodes_across, piece_vertices, triangles_of

TILES_EACH_WAY = 38
_WALLS_EACH_WAY = 16  # further ones are too small to see
_LIGHT: Colour = (0.96, 0.96, 0.94)
_DARK: Colour = (0.83, 0.84, 0.85)
_WALL: Colour = (0.66, 0.63, 0.58)
_LINE: Colour = (0.35, 0.38, 0.45)
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def tile_side(lane: Lane) -> float:
    """Return the side of the ground's chequered tiles in a lane, in metres."""
    settings, radius = lane.playback.champion.settings, lane.playback.radius
    if radius >= SMALL_RADIUS:
        return settings.block_side if settings.has_blocks else 4.0 if radius > 2 else 1.0
    # Tiles that suit a small robot would not reach across the picture of a race with a large one.
    side = round_down(1.5 * lane.largest_radius)
    if not settings.has_blocks:
        return side
    # An odd number of tiles to a block puts their edges on the block's own.
    return settings.block_side / (2 * (settings.block_side / side // 2) + 1)


def ground_reach(lane: Lane) -> float:
    """Return how far a lane's ground reaches each way from its middle, on the stage."""
    return TILES_EACH_WAY * tile_side(lane) * lane.zoom


def ground_middle(lane: Lane, focus: Array, seconds: float) -> Array:
    """Return the middle of a lane's ground: the camera's focus, unless that would leave its robot off it."""
    robot, leeway = lane.focus(seconds), ground_reach(lane) / 2
    return focus.clip(robot - leeway, robot + leeway)


def ground_faces(stage: Stage, middles: Array) -> dict[Colour, Array]:
    """Return the ground as a (faces, 4, 3) array of corners for each colour.

    It lies round `middles`, which is one point, or one for each lane. A face's corners run anticlockwise,
    seen from outside.
    """
    faces = defaultdict(list)
    for lane, middle in zip(stage.lanes, np.broadcast_to(middles, (len(stage.lanes), 3)), strict=True):
        for colour, quads in _lane_faces(lane, middle):
            placed = lane.zoom * quads @ lane.ground_to_stage.T + (0, lane.offset, 0)
            is_within = (placed[..., 1].max(axis=1) >= lane.edges[0]) & (
                placed[..., 1].min(axis=1) <= lane.edges[1]
            )
            placed[..., 1] = placed[..., 1].clip(*lane.edges)
            faces[colour].append(placed[is_within])
    joined = {colour: np.concatenate(parts) for colour, parts in faces.items()}
    return {colour: quads for colour, quads in joined.items() if len(quads)}


def as_mesh(quads: Array) -> tuple[Array, NDArray[np.int64]]:
    """Turn (faces, 4, 3) corners into (vertices, 3) positions and (triangles, 3) vertex indices."""
    return quads.reshape(-1, 3), triangles_of(np.arange(4 * len(quads)).reshape(-1, 4))


def _lane_faces(lane: Lane, middle: Array) -> list[tuple[Colour, Array]]:
    """Return a lane's faces in the ground's frame. A floor in a ground.urdf is tiled as usual."""
    pieces = placed_ground(lane.playback.robot.scenery.ground)
    obstacles = [piece for piece in pieces if not piece.is_floor]
    is_tiled = not pieces or len(obstacles) < len(pieces)
    return (_tiles(lane, middle) if is_tiled else []) + (_faces_of(obstacles, lane) if obstacles else [])


def _faces_of(pieces: Sequence[Piece], lane: Lane) -> list[tuple[Colour, Array]]:
    across = nodes_across(pieces)
    surface = lattice_surface(across)
    quads = np.array([piece_vertices(piece, across, surface)[surface.faces] for piece in pieces])
    quads = quads @ lane.turn.rotation().T  # from the world's frame, in which their file has them
    is_top = face_normals(quads)[..., 2] > 0.5
    is_dark = np.arange(len(pieces))[:, None] % 2 == 0
    return [(_DARK, quads[is_top & is_dark]), (_LIGHT, quads[is_top & ~is_dark]), (_WALL, quads[~is_top])]


def _tiles(lane: Lane, middle: Array) -> list[tuple[Colour, Array]]:
    grid, side = grid_of(lane.playback.champion.settings), tile_side(lane)
    steps = np.indices((2 * TILES_EACH_WAY + 1,) * 2).reshape(2, -1).T - TILES_EACH_WAY
    cells = steps + np.rint(((middle - (0, lane.offset, 0)) @ lane.ground_to_stage)[:2] / lane.zoom / side)
    heights = height_at(grid, cells * side)
    tops = np.dstack([(cells[:, None] + _SQUARE) * side, np.repeat(heights[:, None], 4, axis=1)])
    is_dark, is_near = cells.sum(axis=1) % 2 == 1, np.abs(steps).max(axis=1) <= _WALLS_EACH_WAY
    faces = [(_LIGHT, tops[~is_dark]), (_DARK, tops[is_dark])]
    for corner, outward in enumerate([(0, -1), (1, 0), (0, 1), (-1, 0)]):
        below = height_at(grid, (cells + outward) * side)
        walls = tops[:, [corner, (corner + 1) % 4, (corner + 1) % 4, corner]]
        walls[:, :2, 2] = below[:, None]
        faces.append((_WALL, walls[(below < heights) & (is_near | (grid.rise > 0))]))
    if lane.edges != (-np.inf, np.inf):  # a race has a starting line
        line = tops[cells[:, 0] == 0] + (0, 0, side / 100)
        line[..., 0] = side / 10 * _SQUARE[:, 0]
        faces.append((_LINE, line))
    if np.isfinite(edge := (lane.edges[0] - lane.offset) / lane.zoom):
        line = tops[np.abs(cells[:, 1] * side - edge) <= side / 2] + (0, 0, side / 100)
        line[..., 1] = edge + side / 20 * (_SQUARE[:, 1] + 0.5)
        faces.append((_LINE, line))
    return faces
