"""This module carries vectors between a voxel body's nodes and its cells' corners, a row at a time.

Cells and nodes are both packed without gaps, in order of x, y and z. So the cells that have some row of nodes
as one given corner follow each other, and are one unaligned row. One permutation then takes the place of a
gather from memory for each lane.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.physics.engines.soft.cell import Corners, Warps
from morpho.physics.engines.soft.rows import load_triple
from morpho.physics.simd.lanes import WIDTH, Rows, aligned_rows, load_at, permute, store_at
from morpho.physics.vectors import Triple, add
from morpho.support.compiling import compiled, inlined


class Routes(NamedTuple):
    """Holds a vector for each corner of each cell, and the way to it from each row of nodes."""

    corners: Rows  # for each of the 8 corners and 3 axes, `stride` numbers: one for each cell, and spares
    stride: int
    first_cells: NDArray[np.uint32]  # (node rows, 8) the first cell that has a node of the row as this corner
    node_lanes: NDArray[np.int8]  # (node rows, 8, WIDTH) the lane of the node of each cell from that one on
    cell_lanes: NDArray[np.int8]  # (node rows, 8, WIDTH) how far on each node's cell is, or -1 if it has none


def build_routes(corner_nodes: NDArray[np.intp], node_rows: int) -> Routes:
    """Return the routes for cells that have these (cells, 8) nodes."""
    # A spare row takes the end of the last write. An odd count keeps the 24 runs in different cache sets.
    stride = ((-(-len(corner_nodes) // WIDTH) + 1) | 1) * WIDTH
    routes = Routes(
        aligned_rows(np.zeros(24 * stride)),
        stride,
        np.zeros((node_rows, 8), np.uint32),
        np.zeros((node_rows, 8, WIDTH), np.int8),
        np.full((node_rows, 8, WIDTH), -1, np.int8),
    )
    _fill_routes(routes, np.ascontiguousarray(corner_nodes))
    return routes


@compiled(variant=WIDTH)
def _fill_routes(routes: Routes, corner_nodes: NDArray[np.intp]) -> None:
    for corner in range(8):
        cell = 0
        for row in range(len(routes.first_cells)):
            routes.first_cells[row, corner] = first = cell
            while cell < len(corner_nodes) and corner_nodes[cell, corner] < (row + 1) * WIDTH:
                lane = corner_nodes[cell, corner] % WIDTH
                routes.node_lanes[row, corner, cell - first] = lane
                routes.cell_lanes[row, corner, lane] = cell - first
                cell += 1


@inlined
def spread(routes: Routes, vectors: Rows) -> None:
    """Copy each node's vector to the corners that it is. A row's spare lanes are overwritten by the next."""
    for row in range(len(routes.first_cells)):
        x, y, z = load_triple(vectors, 3 * row)
        for corner in range(8):
            order, lanes = (row * 8 + corner) * WIDTH, routes.node_lanes
            vector = permute(x, lanes, order), permute(y, lanes, order), permute(z, lanes, order)
            _store_corner(routes, corner, routes.first_cells[row, corner], vector)


@inlined
def add_corners(routes: Routes, row: int, total: Triple) -> Triple:
    """Add to `total` the vectors of all the corners that each node of a row is."""
    for corner in range(8):
        order, lanes = (row * 8 + corner) * WIDTH, routes.cell_lanes
        x, y, z = _load_corner(routes, corner, routes.first_cells[row, corner])
        total = add(total, (permute(x, lanes, order), permute(y, lanes, order), permute(z, lanes, order)))
    return total


@inlined
def load_corners(routes: Routes, row: int) -> Corners:
    """Return the vectors at the corners of a row of cells."""
    return _load_face(routes, 0, row * WIDTH) + _load_face(routes, 4, row * WIDTH)


@inlined
def store_corners(routes: Routes, row: int, vectors: Corners) -> None:
    """Replace the vectors at the corners of a row of cells."""
    _store_face(routes, 0, row * WIDTH, vectors[:4])
    _store_face(routes, 4, row * WIDTH, vectors[4:])


@inlined
def _load_face(routes: Routes, first: int, cell: int) -> Warps:
    return (
        _load_corner(routes, first, cell),
        _load_corner(routes, first + 1, cell),
        _load_corner(routes, first + 2, cell),
        _load_corner(routes, first + 3, cell),
    )


@inlined
def _store_face(routes: Routes, first: int, cell: int, vectors: Warps) -> None:
    _store_corner(routes, first, cell, vectors[0])
    _store_corner(routes, first + 1, cell, vectors[1])
    _store_corner(routes, first + 2, cell, vectors[2])
    _store_corner(routes, first + 3, cell, vectors[3])


@inlined
def _load_corner(routes: Routes, corner: int, cell: int) -> Triple:
    corners, stride = routes.corners, routes.stride
    x = 3 * corner * stride + cell
    return load_at(corners, x), load_at(corners, x + stride), load_at(corners, x + 2 * stride)


@inlined
def _store_corner(routes: Routes, corner: int, cell: int, vector: Triple) -> None:
    corners, stride = routes.corners, routes.stride
    x = 3 * corner * stride + cell
    store_at(corners, x, vector[0])
    store_at(corners, x + stride, vector[1])
    store_at(corners, x + 2 * stride, vector[2])
