"""This module computes the elastic forces on the corners of one cell. docs/soft.md describes the model.

It uses only +, -, × and abs, so it works on any kind of number. Stresses and stiffnesses here are already
multiplied by the cell's volume.
"""

from typing import NamedTuple

from morpho.physics.vectors import (
    Matrix,
    Number,
    Triple,
    add,
    add_scaled,
    combine,
    cross,
    dot,
    multiply,
    scale,
    subtract,
)
from morpho.support.compiling import inlined

# Left alone, this solid would collapse under a load of about its modulus, where real flesh firms up.
# So below this share of its volume, a cell's bulk stiffness grows by this many times its own.
_CRUSHED, _FIRMING = 0.5, 8

# Corner 4i + 2j + k is at the far end of x if i is 1, of y if j is, and of z if k is.
Corners = tuple[Triple, Triple, Triple, Triple, Triple, Triple, Triple, Triple]
# A symmetric tensor: (xx, yy, zz) and (yz, zx, xy).
Symmetric = tuple[Triple, Triple]
# A value for each way in which a cell can warp without straining its centre: the modes yz, zx, xy and xyz.
Warps = tuple[Triple, Triple, Triple, Triple]


class Material(NamedTuple):
    """Holds the elastic coefficients of a cell."""

    gradient_scale: Triple  # 1 / (4 × side), negative where the cell is mirrored
    shear: Number  # Lamé's μ
    bulk: Number  # λ + μ
    warp_stiffness: Warps
    damping: Number  # the damping time, in substeps
    shrinkage: Number = 1.0  # its side at rest, over the side that it has swollen to want


class Strain(NamedTuple):
    """Measures a cell's shape in ways that rotation leaves alone, so damping cannot slow a spin."""

    stretch: Symmetric  # FᵀF
    warps: Warps


@inlined
def cell_forces(
    corners: Corners, material: Material, muscle: Symmetric, before: Strain
) -> tuple[Corners, Strain, Number]:
    """Return the force that each corner puts on the cell, the new strain, and volume / rest volume."""
    along_x, along_y, along_z, modes = _to_modes(corners)
    steps = material.gradient_scale
    axes = scale(along_x, steps[0]), scale(along_y, steps[1]), scale(along_z, steps[2])  # F's columns
    stretch = (
        (dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2])),
        (dot(axes[1], axes[2]), dot(axes[2], axes[0]), dot(axes[0], axes[1])),
    )
    stress, volume = _stress(axes, stretch, before.stretch, material, muscle)

    stiffness, damping = material.warp_stiffness, material.damping
    stress, yz_pull, yz = _resist_warp(stress, axes, modes[0], stiffness[0], damping, before.warps[0])
    stress, zx_pull, zx = _resist_warp(stress, axes, modes[1], stiffness[1], damping, before.warps[1])
    stress, xy_pull, xy = _resist_warp(stress, axes, modes[2], stiffness[2], damping, before.warps[2])
    stress, xyz_pull, xyz = _resist_warp(stress, axes, modes[3], stiffness[3], damping, before.warps[3])

    pulls = scale(stress[0], steps[0]), scale(stress[1], steps[1]), scale(stress[2], steps[2])
    return (
        _to_corners(pulls, (yz_pull, zx_pull, xy_pull, xyz_pull)),
        Strain(stretch, (yz, zx, xy, xyz)),
        volume,
    )


@inlined
def centre_of(corners: Corners) -> Triple:
    """Return the mean of a cell's corners. It adds them as `cell_forces` does, so the two share the work."""
    near = _face_modes(corners[0], corners[1], corners[2], corners[3])[0]
    return scale(add(_face_modes(corners[4], corners[5], corners[6], corners[7])[0], near), 1 / 8)


@inlined
def _stress(
    axes: Matrix, stretch: Symmetric, before: Symmetric, material: Material, muscle: Symmetric
) -> tuple[Matrix, Number]:
    """Return the first Piola stress of a neo-Hookean solid with viscosity and muscle, and det F."""
    shear = material.shear
    viscosity = shear * material.damping
    xx, yy, zz = add_scaled(muscle[0], subtract(stretch[0], before[0]), viscosity)
    yz, zx, xy = add_scaled(muscle[1], subtract(stretch[1], before[1]), viscosity)

    areas = cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])
    volume = dot(axes[0], areas[0])
    # A swollen cell is the same solid at a larger scale, with the same stiffness in N/m.
    shrinkage = material.shrinkage
    share = volume * (shrinkage * shrinkage * shrinkage)  # of the volume that it wants
    crush = _CRUSHED - share
    tension = (material.bulk * (share - 1 - _FIRMING / 2 * (crush + abs(crush))) - shear) * shrinkage
    return (
        add_scaled(combine(axes, (xx + shear, xy, zx)), areas[0], tension),
        add_scaled(combine(axes, (xy, yy + shear, yz)), areas[1], tension),
        add_scaled(combine(axes, (zx, yz, zz + shear)), areas[2], tension),
    ), volume


@inlined
def _resist_warp(
    stress: Matrix, axes: Matrix, mode: Triple, stiffness: Triple, damping: Number, before: Triple
) -> tuple[Matrix, Triple, Triple]:
    """Return the stress with one warping (hourglass) mode's part added, that mode's force, and its size.

    The mode is measured along the cell's own axes, so each part can have the stiffness that bending needs.
    """
    warp = dot(axes[0], mode), dot(axes[1], mode), dot(axes[2], mode)
    effort = multiply(stiffness, add_scaled(warp, subtract(warp, before), damping))
    # The axes turn with the corners too. Without this term a cell would make angular momentum.
    stress = (
        add_scaled(stress[0], mode, effort[0]),
        add_scaled(stress[1], mode, effort[1]),
        add_scaled(stress[2], mode, effort[2]),
    )
    return stress, combine(axes, effort), warp


@inlined
def _to_modes(corners: Corners) -> tuple[Triple, Triple, Triple, Warps]:
    """Return the corners' sums with the signs of x, y, z and their products (a Hadamard transform)."""
    near, near_y, near_z, near_yz = _face_modes(corners[0], corners[1], corners[2], corners[3])
    far, far_y, far_z, far_yz = _face_modes(corners[4], corners[5], corners[6], corners[7])
    warps = add(far_yz, near_yz), subtract(far_z, near_z), subtract(far_y, near_y), subtract(far_yz, near_yz)
    return subtract(far, near), add(far_y, near_y), add(far_z, near_z), warps


@inlined
def _face_modes(a: Triple, b: Triple, c: Triple, d: Triple) -> tuple[Triple, Triple, Triple, Triple]:
    low, low_z, high, high_z = add(b, a), subtract(b, a), add(d, c), subtract(d, c)
    return add(high, low), subtract(high, low), add(high_z, low_z), subtract(high_z, low_z)


@inlined
def _to_corners(pulls: Matrix, warps: Warps) -> Corners:
    """Return the corner forces for forces on the modes. This is the transpose of `_to_modes`."""
    (x, y, z), (yz, zx, xy, xyz) = pulls, warps
    near = _face_corners(scale(x, -1), subtract(y, xy), subtract(z, zx), subtract(yz, xyz))
    return near + _face_corners(x, add(y, xy), add(z, zx), add(yz, xyz))


@inlined
def _face_corners(mean: Triple, y: Triple, z: Triple, yz: Triple) -> tuple[Triple, Triple, Triple, Triple]:
    low, low_z, high, high_z = subtract(mean, y), subtract(z, yz), add(mean, y), add(z, yz)
    return subtract(low, low_z), add(low, low_z), subtract(high, high_z), add(high, high_z)
