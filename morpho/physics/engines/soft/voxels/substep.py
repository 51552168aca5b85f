"""This module takes one leapfrog substep of a voxel body: cells push on nodes, and the nodes move."""

from morpho.physics.engines.soft.cell import Material, Strain, cell_forces, centre_of
from morpho.physics.engines.soft.contacts.balls import SPHERE_ROWS
from morpho.physics.engines.soft.nodes import air_resistance, kick
from morpho.physics.engines.soft.rows import (
    STRAIN_ROWS,
    load,
    load_strain,
    load_triple,
    store,
    store_strain,
    store_triple,
)
from morpho.physics.engines.soft.voxels.lattice import MATERIAL_ROWS, Cells, Lattice, Muscles
from morpho.physics.engines.soft.voxels.routes import add_corners, load_corners, spread, store_corners
from morpho.physics.simd.lanes import WIDTH, maximum, minimum, not_above
from morpho.physics.vectors import Number, Triple, scale, subtract
from morpho.support.compiling import inlined

_NO_STRESS = ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0))  # a voxel's muscle changes its size instead


@inlined
def activate(row: int, target: Number, muscles: Muscles, cells: Cells, is_metered: bool) -> None:
    """Move a row of muscles toward their targets, as fast as they may."""
    before = load(muscles.activations, row)
    change = maximum(minimum(target - before, muscles.rate), -muscles.rate)
    store(muscles.activations, row, before + change)
    if is_metered:
        # This is the slope of the cell's elastic energy against its wanted size. Braking earns nothing back.
        amplitude, first = load(muscles.amplitudes, row), row * MATERIAL_ROWS
        size = 1 + amplitude * (before + change / 2)
        excess = load(cells.volumes, row) / (size * size * size) - 1
        shear, bulk = load(cells.materials, first), load(cells.materials, first + 1)
        effort = size * excess * (shear - bulk * (2 * excess + 3))
        store(muscles.work, row, load(muscles.work, row) + maximum(effort * amplitude * change, 0))


@inlined
def push_corners(lattice: Lattice) -> int:
    """Leave in the routes each corner's force on its cell. Return nonzero if a cell is inside out."""
    cells, muscles, routes, inverted = lattice.cells, lattice.muscles, lattice.routes, 0
    spread(routes, lattice.nodes.positions)
    for row in range(len(cells.volumes)):
        corners, size = (
            load_corners(routes, row),
            1 + load(muscles.amplitudes, row) * load(muscles.activations, row),
        )
        store_triple(cells.spheres, row * SPHERE_ROWS, centre_of(corners))
        store(cells.spheres, row * SPHERE_ROWS + 3, size * cells.ball_radius)
        material, before = _material(row, cells, 1 / size), load_strain(cells.strains, row * STRAIN_ROWS)
        forces, strain, volume = cell_forces(corners, material, _NO_STRESS, before)
        store_corners(routes, row, forces)
        lag = load(cells.materials, row * MATERIAL_ROWS + 5)
        store_strain(cells.strains, row * STRAIN_ROWS, _lagging(strain, before, lag))
        store(cells.volumes, row, volume)
        filled_lanes = (1 << min(cells.filled - row * WIDTH, WIDTH)) - 1
        inverted |= not_above(volume, 0) & filled_lanes
    return inverted


@inlined
def kick_nodes(lattice: Lattice) -> None:
    """Accelerate the nodes by their cells, their loads and drag."""
    nodes, timing = lattice.nodes, lattice.timing
    for row in range(len(nodes.inverse_masses)):
        pull = add_corners(lattice.routes, row, scale(load_triple(nodes.loads, 3 * row), -1))
        drag = load(lattice.drags, row) + air_resistance(load_triple(nodes.velocities, 3 * row), timing)
        kick(row, scale(pull, -1), 1 / (1 + drag), nodes, timing)


@inlined
def _lagging(now: Strain, before: Strain, lag: Number) -> Strain:
    """Return the running mean of a strain."""
    stretch = _blend(now.stretch[0], before.stretch[0], lag), _blend(now.stretch[1], before.stretch[1], lag)
    warps = (
        _blend(now.warps[0], before.warps[0], lag),
        _blend(now.warps[1], before.warps[1], lag),
        _blend(now.warps[2], before.warps[2], lag),
        _blend(now.warps[3], before.warps[3], lag),
    )
    return Strain(stretch, warps)


@inlined
def _blend(now: Triple, before: Triple, lag: Number) -> Triple:
    return subtract(now, scale(subtract(now, before), lag))


@inlined
def _material(row: int, cells: Cells, shrinkage: Number) -> Material:
    first, step = row * MATERIAL_ROWS, cells.gradient_scale
    # Warps and their rates are measured along the cell's axes, which grow as it swells.
    area = shrinkage * shrinkage
    bend, twist, damping = scale(load_triple(cells.materials, first + 2), area)
    warp_stiffness = (twist, bend, bend), (bend, twist, bend), (bend, bend, twist), (bend, bend, bend)
    shear, bulk = load(cells.materials, first), load(cells.materials, first + 1)
    return Material((step, step, step), shear, bulk, warp_stiffness, damping, shrinkage)
