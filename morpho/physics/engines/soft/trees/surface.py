"""This module gives a soft tree the balls and faces with which its links collide."""

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.mesh import CORNERS, build_mesh
from morpho.physics.engines.soft.contacts.shapes import Balls, Contacts, Faces, build_contacts
from morpho.physics.engines.soft.material import Array
from morpho.physics.engines.soft.trees.layout import LINKS_PER_GROUP, Layout

_MOST_BALLS_ALONG_A_CELL = 8


def tree_contacts(cell_sides: Array, joints: NDArray[np.int64], layout: Layout) -> Contacts:
    """Return the contacts of links that have these cells, given each joint's parent and child."""
    count = len(cell_sides)
    block = build_mesh(np.ones((layout.resolution,) * 3, bool))  # whose nodes are in a link's own order
    addresses, outer_cells = layout.addresses(count).reshape(count, -1), np.unique(block.face_voxels)
    nodes, weights, links = [], [], []
    for link, sides in enumerate(cell_sides):
        blends = _ball_weights(sides)
        nodes.append(np.repeat(addresses[link, block.corners[outer_cells]], len(blends), axis=0))
        weights.append(np.tile(blends, (len(outer_cells), 1)))
        links += [link] * len(nodes[-1])
    radii = (cell_sides.min(axis=1) / 2)[links].astype(np.float32)
    balls = Balls(np.vstack(nodes), np.vstack(weights, dtype=np.float32), radii, np.array(links))
    faces = Faces(addresses[:, block.faces].reshape(-1, 4), np.repeat(np.arange(count), len(block.faces)))
    are_joined = np.eye(count, dtype=bool)
    are_joined[joints[:, 0], joints[:, 1]] = are_joined[joints[:, 1], joints[:, 0]] = True
    return build_contacts(balls, faces, are_joined, np.tile(layout.mirrors, -(-count // LINKS_PER_GROUP)))


def _ball_weights(sides: Array) -> Array:
    """Fill a cell with balls as wide as its shortest side, and return the (balls, 8) weights of corners."""
    widths = sides.min() / sides
    counts = np.minimum(np.ceil(1 / widths - 0.25), _MOST_BALLS_ALONG_A_CELL).astype(int)
    rows = [
        np.linspace(width / 2, 1 - width / 2, count) if count > 1 else np.array([0.5])
        for width, count in zip(widths, counts, strict=True)
    ]
    places = np.stack(np.meshgrid(*rows), axis=-1).reshape(-1, 1, 3)
    return np.asarray(np.where(CORNERS, places, 1 - places).prod(axis=2))
