"""This module takes one leapfrog substep of a group of links: cells push on nodes, and the nodes move."""

from morpho.physics.engines.soft.cell import Material, Strain, Warps, cell_forces
from morpho.physics.engines.soft.ground import Ground, cross_edges
from morpho.physics.engines.soft.lanes import (
    WIDTH,
    Rows,
    add_partner,
    load,
    maximum,
    minimum,
    not_above,
    sqrt,
    store,
)
from morpho.physics.engines.soft.lattice import STRAIN_ROWS, Cells, Constants, Nodes
from morpho.physics.engines.soft.layout import X_BIT, Y_BIT, Z_BIT
from morpho.physics.engines.soft.material import MATERIAL_ROWS
from morpho.physics.engines.soft.muscle import MUSCLE_ROWS
from morpho.physics.vectors import Number, Triple, add_scaled, dot, scale, subtract
from morpho.support.compiling import inlined


@inlined
def push_nodes(group: int, nodes: Nodes, cells: Cells, constants: Constants) -> int:
    """Add the cells' forces to their nodes' forces. Return nonzero if a cell has turned inside out."""
    activation = load(cells.activations, group)
    change = load(cells.target_activations, group) - activation
    activation = activation + maximum(minimum(change, constants.muscle_rate), -constants.muscle_rate)
    store(cells.activations, group, activation)

    count, inverted = constants.octant_cells, 0
    to_z = 3
    to_y = to_z * (count + 1)
    to_x = to_y * (count + 1)
    cell = group * count**3
    for i in range(count):
        for j in range(count):
            for k in range(count):
                near = (group * (count + 1) + i) * to_x + j * to_y + k * to_z
                rows = _face_rows(near, to_y, to_z) + _face_rows(near + to_x, to_y, to_z)
                corners = _load_four(nodes.positions, rows[:4]) + _load_four(nodes.positions, rows[4:])
                muscle = (
                    scale(_load_triple(cells.muscles, cell * MUSCLE_ROWS), activation),
                    scale(_load_triple(cells.muscles, cell * MUSCLE_ROWS + 3), activation),
                )
                material = _load_material(cells.materials, group * MATERIAL_ROWS, constants.damping)
                before = _load_strain(cells.strains, cell * STRAIN_ROWS)
                forces, strain, volume = cell_forces(corners, material, muscle, before)
                _store_strain(cells.strains, cell * STRAIN_ROWS, strain)
                _subtract_four(nodes.forces, rows[:4], forces[:4])
                _subtract_four(nodes.forces, rows[4:], forces[4:])
                inverted |= not_above(volume, 0)
                cell += 1
    return inverted


@inlined
def move_nodes(group: int, nodes: Nodes, ground: Ground, constants: Constants) -> tuple[Number, int]:
    """Move the nodes by their forces, drag and the ground.

    Return each octant's least height above the ground, and a bit for each octant that has hit a wall.
    """
    count, seconds = constants.octant_cells + 1, constants.seconds
    node = group * count**3
    link_velocity = _load_triple(nodes.velocities, 3 * node)  # of the centre
    slowing = 1 / (1 + constants.drag * (1 + sqrt(dot(link_velocity, link_velocity))))
    lowest, wall_hits = load(nodes.positions, 3 * node + 2) - load(ground.tops, 3 * node + 2), 0
    for i in range(count):
        for j in range(count):
            for k in range(count):
                x, y, z = _load_triple(nodes.forces, 3 * node)
                _store_triple(nodes.forces, 3 * node, _load_triple(nodes.loads, 3 * node))
                if i == 0:
                    x, y, z = add_partner(x, X_BIT), add_partner(y, X_BIT), add_partner(z, X_BIT)
                if j == 0:
                    x, y, z = add_partner(x, Y_BIT), add_partner(y, Y_BIT), add_partner(z, Y_BIT)
                if k == 0:
                    x, y, z = add_partner(x, Z_BIT), add_partner(y, Z_BIT), add_partner(z, Z_BIT)

                position, velocity = (
                    _load_triple(nodes.positions, 3 * node),
                    _load_triple(nodes.velocities, 3 * node),
                )
                velocity = scale(
                    add_scaled(velocity, (x, y, z), load(nodes.inverse_masses, node) * seconds), slowing
                )
                height = position[2] - load(ground.tops, 3 * node + 2)
                if not_above(height + velocity[2] * seconds, 0):
                    velocity = _meet_ground(height, velocity, constants)
                if ground.has_blocks:
                    velocity, lanes = _meet_walls(3 * node, velocity, nodes, ground, constants)
                    wall_hits |= lanes
                position = add_scaled(position, velocity, seconds)
                _store_triple(nodes.positions, 3 * node, position)
                _store_triple(nodes.velocities, 3 * node, velocity)
                lowest = minimum(lowest, position[2] - load(ground.tops, 3 * node + 2))
                node += 1
    return lowest, wall_hits


@inlined
def _meet_walls(
    row: int, velocity: Triple, nodes: Nodes, ground: Ground, constants: Constants
) -> tuple[Triple, int]:
    """Return a node's velocity after any block's wall has stopped it, and a bit for each lane that hit."""
    offset = subtract(_load_triple(nodes.positions, row), _load_triple(ground.tops, row))
    x, y, _ = add_scaled(offset, velocity, constants.seconds)
    length, width = ground.grid.sides
    leaving = not_above(minimum(length**2 / 4 - x * x, width**2 / 4 - y * y), 0)
    if not leaving:
        return velocity, 0
    _store_triple(nodes.velocities, row, velocity)
    wall_hits = 0
    for lane in range(WIDTH):
        if leaving >> lane & 1 and cross_edges(
            row, lane, nodes.positions, nodes.velocities, ground, constants.seconds, constants.friction
        ):
            wall_hits |= 1 << lane
    return _load_triple(nodes.velocities, row), wall_hits


@inlined
def muscle_work(group: int, cells: Cells, constants: Constants) -> Number:
    """Return each muscle's work since the last call, in all its link's lanes, or 0 if that is negative."""
    count, before = constants.octant_cells**3, load(cells.full_work, group)
    full_work = before * 0
    for cell in range(group * count, (group + 1) * count):
        stress, strain = cell * MUSCLE_ROWS, cell * STRAIN_ROWS
        lengthening = subtract(_load_triple(cells.strains, strain), (1, 1, 1))
        full_work = full_work - dot(_load_triple(cells.muscles, stress), lengthening) / 2
        full_work = full_work - dot(
            _load_triple(cells.muscles, stress + 3), _load_triple(cells.strains, strain + 3)
        )
    store(cells.full_work, group, full_work)
    change = add_partner(add_partner(add_partner(full_work - before, X_BIT), Y_BIT), Z_BIT)
    return maximum(change * load(cells.activations, group), 0)


@inlined
def _meet_ground(height: Number, velocity: Triple, constants: Constants) -> Triple:
    """Stop a node at the ground. Friction takes up to its share of that impulse, so a slow node sticks."""
    x, y, z = velocity
    rise = maximum(height * (-1 / constants.seconds), z)
    sliding = sqrt(x * x + y * y + 1e-30)
    kept = maximum(1 - constants.friction * (rise - z) / sliding, 0)
    return x * kept, y * kept, rise


@inlined
def _load_triple(rows: Rows, row: int) -> Triple:
    return load(rows, row), load(rows, row + 1), load(rows, row + 2)


@inlined
def _store_triple(rows: Rows, row: int, value: Triple) -> None:
    store(rows, row, value[0])
    store(rows, row + 1, value[1])
    store(rows, row + 2, value[2])


@inlined
def _face_rows(first: int, to_y: int, to_z: int) -> tuple[int, int, int, int]:
    return first, first + to_z, first + to_y, first + to_y + to_z


@inlined
def _load_four(rows: Rows, at: tuple[int, int, int, int]) -> Warps:
    return (
        _load_triple(rows, at[0]),
        _load_triple(rows, at[1]),
        _load_triple(rows, at[2]),
        _load_triple(rows, at[3]),
    )


@inlined
def _subtract_four(rows: Rows, at: tuple[int, int, int, int], values: Warps) -> None:
    _store_triple(rows, at[0], subtract(_load_triple(rows, at[0]), values[0]))
    _store_triple(rows, at[1], subtract(_load_triple(rows, at[1]), values[1]))
    _store_triple(rows, at[2], subtract(_load_triple(rows, at[2]), values[2]))
    _store_triple(rows, at[3], subtract(_load_triple(rows, at[3]), values[3]))


@inlined
def _load_material(rows: Rows, row: int, damping: float) -> Material:
    warp_stiffness = _load_four(rows, (row + 5, row + 8, row + 11, row + 14))
    return Material(
        _load_triple(rows, row), load(rows, row + 3), load(rows, row + 4), warp_stiffness, damping
    )


@inlined
def _load_strain(rows: Rows, row: int) -> Strain:
    stretch = _load_triple(rows, row), _load_triple(rows, row + 3)
    return Strain(stretch, _load_four(rows, (row + 6, row + 9, row + 12, row + 15)))


@inlined
def _store_strain(rows: Rows, row: int, strain: Strain) -> None:
    _store_triple(rows, row, strain.stretch[0])
    _store_triple(rows, row + 3, strain.stretch[1])
    _store_triple(rows, row + 6, strain.warps[0])
    _store_triple(rows, row + 9, strain.warps[1])
    _store_triple(rows, row + 12, strain.warps[2])
    _store_triple(rows, row + 15, strain.warps[3])
