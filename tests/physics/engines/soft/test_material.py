"""One link against closed-form answers."""

import math

import numpy as np
import pytest

from morpho.physics.engines.soft.cell import Material, Strain, cell_forces
from tests.physics.engines.soft.rig import Rig, block


def cantilever_sag(resolution):
    """Of an 8 m beam, 1 m square, under its own weight, as a share of what Timoshenko's theory gives."""
    youngs, gravity, length = 2e6, 0.05, 8
    rig = Rig(block(length, 1, 1), 1, (0, 0, -gravity), resolution=resolution, youngs_modulus=youngs)
    rig.pin(rig.positions[..., 0] == -length / 2)
    start = rig.shape[0, -1, :, :, 2].mean()
    for _ in range(700):
        rig.run(0.02).velocities[...] *= 0.97
    weight, shear = 1000 * gravity, youngs / 2.6
    theory = weight * length**4 / (8 * youngs / 12) + weight * length**2 / (2 * 0.85 * shear)
    return (start - rig.shape[0, -1, :, :, 2].mean()) / theory


def test_a_cantilever_converges_to_beam_theory():
    coarse, medium, fine = map(cantilever_sag, (2, 4, 8))
    assert abs(fine - medium) < abs(medium - coarse)
    assert fine == pytest.approx(1, abs=0.05)
    assert coarse == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("resolution", [2, 4])
def test_a_link_has_its_stated_modulus_along_each_axis(axis, resolution):
    size, strain = np.array([1.0, 1.0, 4.0]), 0.004
    rig = Rig(block(*size), 1, resolution=resolution, youngs_modulus=1e6, damping_time=0.01)
    along = (rig.positions - rig.centre)[..., axis, None]
    on_ends = rig.masses * np.sign(along) * np.isclose(np.abs(along), size[axis] / 2)
    pull = 1e6 * strain * size.prod() / size[axis]
    rig.load(np.eye(3)[axis] * pull * on_ends / on_ends.clip(0).sum())
    strains = np.ptp(rig.run(6).shape.reshape(-1, 3), axis=0) / size - 1
    assert strains == pytest.approx(strain * np.where(np.arange(3) == axis, 1, -0.3), rel=0.02)


def on_slope(degrees, size=(4, 4, 1), **settings):
    angle = math.radians(degrees)
    rig = Rig(block(*size), gravity=9.8 * np.array([math.sin(angle), 0, -math.cos(angle)]), **settings)
    return rig.run(2), angle


@pytest.mark.parametrize("degrees", [10, 25])
def test_a_block_holds_below_the_friction_angle(degrees):
    rig, _ = on_slope(degrees)  # the angle is 26.6°
    settled = rig.centre
    assert rig.run(20).centre == pytest.approx(settled, abs=1e-4)


# Without enough damping, the flat ones chatter, and slide up to three times too fast.
@pytest.mark.parametrize("youngs_modulus", [2e6, 8e6, 32e6])
@pytest.mark.parametrize(
    "size", [(1, 1, 1), (2, 2, 1), (4, 4, 1), (4, 1, 1), (4, 4, 2), (4, 1.3, 2.6)], ids=str
)
@pytest.mark.parametrize("degrees", [28, 40])
def test_a_block_slides_at_coulombs_rate_above_it(degrees, size, youngs_modulus):
    rig, angle = on_slope(degrees, size, youngs_modulus=youngs_modulus)
    speed = rig.momentum[0]
    acceleration = (rig.run(2).momentum[0] - speed) / 2
    assert acceleration == pytest.approx(9.8 * (math.sin(angle) - 0.5 * math.cos(angle)), rel=0.03)


def test_damping_slows_neither_flight_nor_spin():
    rig = Rig(block(1, 2, 3), 5, damping_time=0.02)
    rig.velocities[...] = np.add((3, 0, 0), np.cross((0, 0, 2), rig.positions - rig.centre))
    spin = rig.mean(rig.spins)
    rig.run(5)
    assert rig.centre[0] == pytest.approx(15, rel=1e-3)
    assert rig.mean(rig.spins) == pytest.approx(spin, abs=2e-3)


def test_a_long_journey_loses_no_precision():
    rig = Rig(block(1, 1, 1), 5)
    rig.velocities[...] = (20, 0.01, 0)
    assert rig.run(1000).centre[:2] == pytest.approx([20_000, 10], rel=0.002)
    assert math.dist(rig.positions[0, 0], rig.positions[7, 0]) == pytest.approx(0.75**0.5, abs=1e-4)


def test_the_cell_arithmetic_runs_on_plain_floats_and_makes_no_net_force_or_torque():
    rng = np.random.default_rng(0)
    corners = np.indices((2, 2, 2)).reshape(3, -1).T + rng.normal(0, 0.1, (8, 3))
    material = Material((0.25,) * 3, 1.0, 2.5, rng.random((4, 3)), 0.5)
    before = Strain(rng.random((2, 3)), rng.random((4, 3)))
    forces = np.array(cell_forces(corners, material, rng.random((2, 3)), before)[0])
    assert np.abs(forces).max() > 0.1
    assert forces.sum(axis=0) == pytest.approx(0, abs=1e-12)
    assert np.cross(corners, forces).sum(axis=0) == pytest.approx(0, abs=1e-12)
