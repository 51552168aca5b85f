"""A body of voxels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from morpho.anatomy.geometry import LONGEST_SIDE, UnviableBody
from morpho.anatomy.robot import Solid
from morpho.anatomy.voxels.materials import DEFAULT_PALETTE, Palette
from morpho.anatomy.voxels.mesh import Mesh, build_mesh

GRID_LIMIT = 32
VOXEL_SIZE = 0.01
SMALLEST_VOXEL, LARGEST_VOXEL = 1e-6, LONGEST_SIDE / 100
_STIFFNESS_LIMIT = 1e9

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Voxels:
    """A grid of materials. The body stands on the ground, with its centre of mass above the origin.

    The three grids are indexed by x, y and z, and z is up. Every other array has a row for each filled
    voxel, in the order of `mesh.places`.
    """

    materials: NDArray[np.uint8]  # 0 is empty, and n is the nth material of the palette
    phases: Array  # in cycles, added to the material's own
    stiffness: Array  # multiplies the material's modulus
    palette: Palette = DEFAULT_PALETTE
    size: float = VOXEL_SIZE  # of a voxel's side, in m

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Voxels) and self._contents == other._contents

    def __hash__(self) -> int:
        return hash(self._contents)

    def __repr__(self) -> str:
        return f"<{self.count} voxels in a grid of {'×'.join(map(str, self.materials.shape))}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # What was worked out from the grids is many times their size, so it is left behind.
        return Voxels, (self.materials, self.phases, self.stiffness, self.palette, self.size)

    @cached_property
    def _contents(self) -> tuple[Any, ...]:
        grids = self.materials, self.phases[self.filled], self.stiffness[self.filled]
        return self.materials.shape, *(grid.tobytes() for grid in grids), self.palette, self.size

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        """Whether each place in the grid holds a voxel."""
        return self.materials > 0

    @property
    def count(self) -> int:
        """The number of filled voxels."""
        return int(np.count_nonzero(self.materials))

    @cached_property
    def mesh(self) -> Mesh:
        """Its nodes, and the faces of its surface."""
        return build_mesh(self.filled)

    def by_voxel(self, name: str) -> Array:
        """Return an attribute of each voxel's `Material`, such as "density"."""
        return np.array([getattr(material, name) for material in self.palette], float)[self._entries]

    @cached_property
    def _entries(self) -> NDArray[np.intp]:
        return self.materials[self.filled].astype(np.intp) - 1

    @property
    def is_muscle(self) -> NDArray[np.bool_]:
        """Whether each voxel is of a material that swells and shrinks."""
        return self.by_voxel("amplitude") > 0

    @property
    def moduli(self) -> Array:
        """Each voxel's Young's modulus, in Pa."""
        return self.by_voxel("youngs_modulus") * self.stiffness[self.filled]

    @property
    def total_phases(self) -> Array:
        """How far each voxel runs ahead of the clock, in cycles."""
        return self.by_voxel("phase") + self.phases[self.filled]

    @property
    def masses(self) -> Array:
        """Each voxel's mass, in kg."""
        return self.by_voxel("density") * self.size**3

    @property
    def rest_nodes(self) -> Array:
        """The (nodes, 3) positions of the mesh's nodes at the start, in m."""
        return self.mesh.node_places * self.size + self._placing[0]

    @property
    def box(self) -> Solid:
        """The smallest upright box that holds the body at the start, with the body's mass."""
        return self._placing[1]

    @cached_property
    def _placing(self) -> tuple[Array, Solid]:
        places, masses = np.argwhere(self.filled) * self.size, self.masses
        low, high = places.min(axis=0), places.max(axis=0) + self.size
        mass_centre = masses @ places / masses.sum() + self.size / 2
        origin = -np.array([*mass_centre[:2], low[2]])
        size, centre, mass_centre = (
            tuple(each.tolist()) for each in (high - low, (low + high) / 2 + origin, mass_centre + origin)
        )
        return origin, Solid("body", size, centre, float(masses.sum()), False, own_mass_centre=mass_centre)

    @cached_property
    def largest_piece(self) -> Self:
        """The body without any voxels that no chain of shared faces joins to its largest piece."""
        from scipy.ndimage import label

        pieces, count = label(self.filled)
        if count == 1:
            return self
        is_kept = pieces == np.bincount(pieces.ravel())[1:].argmax() + 1
        return replace(self, materials=self.materials * is_kept)


def checked_voxels(
    materials: ArrayLike,
    phases: ArrayLike = 0.0,
    stiffness: ArrayLike = 1.0,
    palette: Palette = DEFAULT_PALETTE,
    size: float = VOXEL_SIZE,
) -> Voxels:
    """Return a body that holds copies of these grids, or raise ValueError, naming the fault and its fix."""
    grid = _numbers(materials, "materials")
    if grid.ndim != 3:
        raise ValueError(f"the grid has the shape {grid.shape}; give it three dimensions, x, y and z")
    check_grid_shape(grid.shape)
    if len(unknown := grid[(grid < 0) | (grid > len(palette)) | (grid != grid.round())]):
        raise ValueError(
            f"the grid has the material {unknown[0]:g}; use 0 for empty, or a whole 1 to {len(palette)}"
        )
    if not (is_filled := grid > 0).any():
        raise UnviableBody("the grid is empty; fill at least one voxel")
    if not SMALLEST_VOXEL <= size <= LARGEST_VOXEL:
        raise ValueError(f"a voxel is {size:g} m wide; give {SMALLEST_VOXEL:g} to {LARGEST_VOXEL:g} m")
    phases, stiffness = (
        _per_voxel(phases, "phases", is_filled, 0),
        _per_voxel(stiffness, "stiffness", is_filled, 1),
    )
    if not np.isfinite(phases).all():
        raise ValueError("a voxel's phase is not a finite number; give each in cycles, such as 0.25")
    if not ((stiffness >= 1 / _STIFFNESS_LIMIT) & (stiffness <= _STIFFNESS_LIMIT)).all():
        raise ValueError("a voxel's stiffness is out of range; give each a factor above 0, such as 1 or 2.5")
    return Voxels(grid.astype(np.uint8), phases, stiffness, tuple(palette), float(size))


def check_grid_shape(shape: tuple[int, ...]) -> None:
    """Raise ValueError unless a grid has 1 to `GRID_LIMIT` voxels along each side."""
    if not 1 <= min(shape) <= max(shape) <= GRID_LIMIT:
        raise ValueError(f"the grid is {'×'.join(map(str, shape))}; give each side 1 to {GRID_LIMIT} voxels")


def _numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"the rows of the {name} differ in length; make them all the same") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(f"the {name} are not all numbers; give an array of numbers")
    return array.view(np.uint8) if array.dtype.kind == "b" else array


def _per_voxel(values: ArrayLike, name: str, is_filled: NDArray[np.bool_], where_empty: float) -> Array:
    array = _numbers(values, name)
    if array.shape not in ((), is_filled.shape):
        raise ValueError(f"the {name} have the shape {array.shape}; give them the grid's, {is_filled.shape}")
    return np.asarray(np.where(is_filled, array, where_empty) + 0.0, float)  # which turns -0.0 into 0.0
