"""This module computes the stress that a link's muscle makes at full activation."""

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Robot
from morpho.physics.engines.soft.material import Array
from morpho.physics.engines.soft.settings import SoftWorld
from morpho.physics.engines.soft.trees.layout import Layout

MUSCLE_ROWS = 6
_ROW_AXES, _COLUMN_AXES = [0, 1, 2, 1, 2, 0], [0, 1, 2, 2, 0, 1]  # of `cell.Symmetric`


def muscle_rows(
    sizes: Array, youngs: Array, outward: Array, axes: Array, world: SoftWorld, layout: Layout
) -> Array:
    """Return the (links, cells, MUSCLE_ROWS, OCTANTS) stresses at full activation.

    Each link grows along its row of `outward` and turns about its row of `axes`.
    A section at distance s along the link should turn by curvature × s. That moves a point r by
    curvature × s × (axis × r): along the link for a bend, and across it for a twist.
    """
    motions, modulus, curvature, _ = _deformation(sizes, youngs, outward, axes, world)
    modulus *= np.where(_is_twist(outward, axes), 1, 0.5)  # the symmetric sum below counts a bend twice
    # Stress is even within a cell, which loses this share of a linear profile's moment.
    moment_share = 1 - layout.resolution**-2.0
    strength = -modulus * curvature * sizes.prod(axis=1) / layout.resolution**3 / moment_share

    gradients = motions[..., None] * outward[:, None, None]
    stresses = (gradients + gradients.swapaxes(2, 3))[..., _ROW_AXES, _COLUMN_AXES] * strength[:, None, None]
    return np.asarray(stresses.swapaxes(1, 2)[:, None] @ (2 * layout.cell_places))


def full_moments(robot: Robot, world: SoftWorld) -> Array:
    """Return the (joints,) moment of each muscle's stress at full activation, about its joint's axis, in N·m.

    For a bend this is Young's modulus × the section's second moment of area × the curvature aimed for. For
    a twist it is the shear modulus × the polar moment × the twist per metre.
    """
    links = [robot.links[joint.child] for joint in robot.joints]
    sizes = np.reshape([link.size for link in links], (-1, 3))
    youngs = np.array([link.stiffness * world.youngs_modulus for link in links])
    outward = np.reshape([robot.outward(joint) for joint in robot.joints], (-1, 3))
    axes = np.reshape([joint.axis for joint in robot.joints], (-1, 3))
    motions, modulus, curvature, length = _deformation(sizes, youngs, outward, axes, world)
    second_moment = sizes.prod(axis=1) / length * (motions**2).sum(axis=(1, 2)) / 3
    return np.asarray(modulus * second_moment * curvature)


def _deformation(
    sizes: Array, youngs: Array, outward: Array, axes: Array, world: SoftWorld
) -> tuple[Array, Array, Array, Array]:
    """Return how each link's surface moves as it turns, and its modulus, full curvature and length."""
    # Row k is the motion of a point on the link's surface along axis k.
    motions = np.cross(axes[:, None], np.eye(3)) * sizes[..., None] / 2
    motions *= 1 - np.abs(outward)[..., None]  # turning the sections strains nothing along the link's spine
    reach = np.abs(motions).max(axis=(1, 2), initial=1e-9)
    length = np.abs(outward * sizes).sum(axis=1)
    curvature = np.minimum(world.motor_range / length, world.muscle_strain / reach)

    modulus = np.where(_is_twist(outward, axes), world.shear_per_youngs, 1) * youngs
    return motions, modulus, curvature, length


def _is_twist(outward: Array, axes: Array) -> NDArray[np.bool_]:
    return np.asarray((outward * axes).any(axis=1))
