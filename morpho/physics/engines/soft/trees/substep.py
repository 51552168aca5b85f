"""This module takes one leapfrog substep of a group of links: cells push on nodes, and the nodes move."""

from morpho.physics.engines.soft.cell import Material, Warps, cell_forces
from morpho.physics.engines.soft.nodes import air_resistance, drift, kick
from morpho.physics.engines.soft.rows import (
    STRAIN_ROWS,
    load,
    load_four,
    load_strain,
    load_triple,
    store,
    store_strain,
    store_triple,
)
from morpho.physics.engines.soft.trees.lattice import MATERIAL_ROWS, Cells, Lattice
from morpho.physics.engines.soft.trees.layout import X_BIT, Y_BIT, Z_BIT
from morpho.physics.engines.soft.trees.muscle import MUSCLE_ROWS
from morpho.physics.simd.lanes import Rows, add_partner, maximum, minimum, not_above
from morpho.physics.vectors import Number, dot, scale, subtract
from morpho.support.compiling import inlined


@inlined
def push_nodes(group: int, positions: Rows, node_forces: Rows, cells: Cells) -> int:
    """Add the cells' forces to their nodes' forces. Return nonzero if a cell has turned inside out."""
    activation = load(cells.activations, group)
    change = load(cells.target_activations, group) - activation
    activation = activation + maximum(minimum(change, cells.muscle_rate), -cells.muscle_rate)
    store(cells.activations, group, activation)

    count, inverted = cells.octant_cells, 0
    to_z = 3
    to_y = to_z * (count + 1)
    to_x = to_y * (count + 1)
    cell = group * count**3
    for i in range(count):
        for j in range(count):
            for k in range(count):
                near = (group * (count + 1) + i) * to_x + j * to_y + k * to_z
                rows = _face_rows(near, to_y, to_z) + _face_rows(near + to_x, to_y, to_z)
                corners = load_four(positions, rows[:4]) + load_four(positions, rows[4:])
                muscle = (
                    scale(load_triple(cells.muscles, cell * MUSCLE_ROWS), activation),
                    scale(load_triple(cells.muscles, cell * MUSCLE_ROWS + 3), activation),
                )
                material = _load_material(cells.materials, group * MATERIAL_ROWS)
                before = load_strain(cells.strains, cell * STRAIN_ROWS)
                forces, strain, volume = cell_forces(corners, material, muscle, before)
                store_strain(cells.strains, cell * STRAIN_ROWS, strain)
                _subtract_four(node_forces, rows[:4], forces[:4])
                _subtract_four(node_forces, rows[4:], forces[4:])
                inverted |= not_above(volume, 0)
                cell += 1
    return inverted


@inlined
def kick_nodes(group: int, lattice: Lattice) -> None:
    """Accelerate the nodes by their forces and drag, and put the forces back to the constant loads."""
    nodes, count = lattice.nodes, lattice.cells.octant_cells + 1
    node = group * count**3
    link_velocity = load_triple(nodes.velocities, 3 * node)  # of the centre
    slowing = 1 / (1 + air_resistance(link_velocity, lattice.timing))
    for i in range(count):
        for j in range(count):
            for k in range(count):
                x, y, z = load_triple(lattice.forces, 3 * node)
                store_triple(lattice.forces, 3 * node, load_triple(nodes.loads, 3 * node))
                if i == 0:
                    x, y, z = add_partner(x, X_BIT), add_partner(y, X_BIT), add_partner(z, X_BIT)
                if j == 0:
                    x, y, z = add_partner(x, Y_BIT), add_partner(y, Y_BIT), add_partner(z, Y_BIT)
                if k == 0:
                    x, y, z = add_partner(x, Z_BIT), add_partner(y, Z_BIT), add_partner(z, Z_BIT)
                kick(node, (x, y, z), slowing, nodes, lattice.timing)
                node += 1


@inlined
def move_nodes(group: int, lattice: Lattice) -> int:
    """Move the nodes, and return a bit for each octant that touches the ground."""
    count, touching = (lattice.cells.octant_cells + 1) ** 3, 0
    for node in range(group * count, (group + 1) * count):
        touching |= drift(node, lattice.nodes, lattice.ground, lattice.timing)
    return touching


@inlined
def muscle_work(group: int, cells: Cells) -> Number:
    """Return each muscle's work since the last call, in all its link's lanes, or 0 if that is negative."""
    count, before = cells.octant_cells**3, load(cells.full_work, group)
    full_work = before * 0
    for cell in range(group * count, (group + 1) * count):
        stress, strain = cell * MUSCLE_ROWS, cell * STRAIN_ROWS
        lengthening = subtract(load_triple(cells.strains, strain), (1, 1, 1))
        full_work = full_work - dot(load_triple(cells.muscles, stress), lengthening) / 2
        full_work = full_work - dot(
            load_triple(cells.muscles, stress + 3), load_triple(cells.strains, strain + 3)
        )
    store(cells.full_work, group, full_work)
    change = add_partner(add_partner(add_partner(full_work - before, X_BIT), Y_BIT), Z_BIT)
    return maximum(change * load(cells.activations, group), 0)


@inlined
def _face_rows(first: int, to_y: int, to_z: int) -> tuple[int, int, int, int]:
    return first, first + to_z, first + to_y, first + to_y + to_z


@inlined
def _subtract_four(rows: Rows, at: tuple[int, int, int, int], values: Warps) -> None:
    store_triple(rows, at[0], subtract(load_triple(rows, at[0]), values[0]))
    store_triple(rows, at[1], subtract(load_triple(rows, at[1]), values[1]))
    store_triple(rows, at[2], subtract(load_triple(rows, at[2]), values[2]))
    store_triple(rows, at[3], subtract(load_triple(rows, at[3]), values[3]))


@inlined
def _load_material(rows: Rows, row: int) -> Material:
    warp_stiffness = load_four(rows, (row + 5, row + 8, row + 11, row + 14))
    return Material(
        load_triple(rows, row),
        load(rows, row + 3),
        load(rows, row + 4),
        warp_stiffness,
        load(rows, row + 17),
        1.0,
    )
