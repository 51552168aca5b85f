"""This module says where each node and cell of a robot lies in the kernel's arrays.

A link is cut into eight octants, each the mirror image of the next, and an octant is one vector lane. The
one or two links that fill the lanes make a group. An octant's nodes count outward from the link's centre.

A node on a cut has a copy in each octant that meets there. The copies have the same row, in lanes whose
numbers differ in one bit, so a shuffle sums their forces and nothing is ever gathered.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.physics.simd.lanes import WIDTH, Rows, aligned_rows

OCTANTS = 8
LINKS_PER_GROUP = WIDTH // OCTANTS
X_BIT, Y_BIT, Z_BIT = 4, 2, 1


def grid(count: int) -> NDArray[np.int64]:
    """Return the (count³, 3) indices of a cubic grid, with z changing fastest."""
    return np.indices((count,) * 3).reshape(3, -1).T


class Layout:
    """Places a link's nodes and cells at one resolution, as shares of its size from -0.5 to 0.5."""

    def __init__(self, resolution: int) -> None:
        self.resolution = resolution
        self.octant_cells = half = resolution // 2
        self.signs = (2 * grid(2) - 1).T  # (3, OCTANTS)
        nodes = grid(half + 1)
        self.node_places = nodes[..., None] * self.signs / resolution  # (nodes, 3, OCTANTS)
        self.cell_places = (grid(half)[..., None] + 0.5) * self.signs / resolution  # (cells, 3, OCTANTS)
        # Shares of the link's mass: a node's whole, and the part that each of its copies stands for.
        self.node_shares = np.where(nodes == half, 0.5, 1).prod(axis=1) / resolution**3
        self.copy_shares = self.node_shares / 2 ** (nodes == 0).sum(axis=1)
        self.mirrors = (nodes == 0) @ (X_BIT, Y_BIT, Z_BIT)  # the bits in which a node's copies differ

        self._group_length = len(nodes) * 3 * WIDTH
        whole = grid(resolution + 1) - half
        rows = np.ravel_multi_index(tuple(np.abs(whole).T), (half + 1,) * 3)
        self._offsets = rows * 3 * WIDTH + (whole >= 0) @ (X_BIT, Y_BIT, Z_BIT)
        self.lattice_mass_shares = self.node_shares[rows].reshape((resolution + 1,) * 3)

    def addresses(self, links: int) -> NDArray[np.int64]:
        """Return the (links, n + 1, n + 1, n + 1) index of each node's x in the flattened rows.

        Its y is WIDTH further on, and its z twice that. Of a node's copies, one is given.
        """
        group, slot = np.divmod(np.arange(links), LINKS_PER_GROUP)
        first = group * self._group_length + slot * OCTANTS
        return np.reshape(first[:, None] + self._offsets, (links, *self.lattice_mass_shares.shape))


layout_for = cache(Layout)


def to_rows(values: NDArray[Any]) -> Rows:
    """Return (links, ..., OCTANTS or 1) values as rows, group by group. The links must fill their groups."""
    paired = values.reshape(len(values) // LINKS_PER_GROUP, LINKS_PER_GROUP, -1, values.shape[-1]).swapaxes(
        1, 2
    )
    return aligned_rows(np.broadcast_to(paired, (*paired.shape[:-1], OCTANTS)))
