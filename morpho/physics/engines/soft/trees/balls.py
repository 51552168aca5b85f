"""This module lines a soft tree's links with the balls by which they collide."""

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.voxels.mesh import CORNERS
from morpho.physics.engines.soft.contacts.balls import (
    RADIUS,
    SPHERE_ROWS,
    Balls,
    Contacts,
    build_contacts,
)
from morpho.physics.engines.soft.material import Array
from morpho.physics.engines.soft.rows import packed_address, packed_rows
from morpho.physics.engines.soft.trees.layout import LINKS_PER_GROUP, Layout

_MOST_BALLS_ALONG_A_SIDE = 32


def tree_contacts(sizes: Array, joints: NDArray[np.int64], layout: Layout) -> Contacts:
    """Return the contacts of links of these (links, 3) sizes, given each joint's parent and child."""
    # All are equally spaced, or a small one could slip between large ones.
    spacing = max(sizes.min() / 2, sizes.max() / _MOST_BALLS_ALONG_A_SIDE)
    # Each is wholly inside its link, so that links which start side by side do not spring apart.
    radii = np.minimum(RADIUS * spacing, sizes.min(axis=1) / 2)
    linings = [
        _lining(size, spacing, radius) * layout.resolution for size, radius in zip(sizes, radii, strict=True)
    ]
    links, places = np.repeat(np.arange(len(sizes)), list(map(len, linings))), np.vstack(linings)[:, None]
    corners = np.minimum(places.astype(int), layout.resolution - 1) + CORNERS
    balls = Balls(
        nodes=layout.addresses(len(sizes))[links[:, None], *np.moveaxis(corners, 2, 0)],
        weights=np.ascontiguousarray((1 - np.abs(places - corners)).prod(axis=2), np.float32),
        spheres=packed_rows(*np.zeros((3, len(links))), radii[links]),
        addresses=packed_address(np.arange(len(links)), SPHERE_ROWS),
        are_placed=False,
    )
    # A link has a bond of its own, and shares each child's.
    is_bonded = np.eye(len(sizes), dtype=bool)
    is_bonded[joints[:, 0], joints[:, 1]] = True
    bonds = np.sort(np.where(is_bonded, np.arange(len(sizes)), -1))[:, -is_bonded.sum(axis=1).max() :]
    mirrors = np.tile(layout.mirrors, -(-len(sizes) // LINKS_PER_GROUP))
    return build_contacts(balls, np.ascontiguousarray(bonds[links]), spacing, mirrors)


def _lining(size: Array, spacing: float, radius: float) -> Array:
    """Return the (balls, 3) centres of a layer of balls under a link's surface, as shares of its sides."""
    counts = np.ceil(size / spacing - 1e-9).astype(int)
    insets = radius / size
    places = np.indices(tuple(counts)).reshape(3, -1).T
    outer = places[((places == 0) | (places == counts - 1)).any(axis=1)]
    return np.asarray(insets + (1 - 2 * insets) * outer / np.maximum(counts - 1, 1))
