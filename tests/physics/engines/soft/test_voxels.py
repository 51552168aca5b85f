"""Voxel bodies against closed-form answers."""

import math

import numpy as np
import pytest

import morpho
from morpho.physics.world import Nudge
from tests.helpers import robot_settings, simulate
from tests.physics.engines.soft.rig import Rig, block, porous_grid, solid


def sag(robot, length, **settings):
    """Of the free end of a body that is held at the other, under its own weight."""
    rig = Rig(robot, 1, (0, 0, -0.05), **settings)
    rig.pin(np.isclose(rig.positions[..., 0], -length / 2))
    is_tip = np.isclose(rig.shape[..., 0], length / 2)
    start = rig.shape[is_tip][:, 2].mean()
    for _ in range(700):
        rig.run(0.02).velocities[...] *= 0.97
    return start - rig.shape[is_tip][:, 2].mean()


@pytest.mark.parametrize(
    ("grid", "resolution", "tolerance"),
    [((4, 4, 4), 4, 0.005), ((16, 2, 2), 8, 0.04)],
    ids=["same cells", "beam"],
)
def test_a_voxel_beam_sags_as_a_soft_link_does(grid, resolution, tolerance):
    size, youngs = np.multiply(grid, 0.5), 2e6 if grid[0] > 4 else 2e4
    material = {"youngs_modulus": youngs, "poisson_ratio": 0.3}
    voxels = morpho.voxel_robot(np.ones(grid), palette=[material], voxel_size=0.5)
    of_link = sag(block(*size), size[0], resolution=resolution, youngs_modulus=youngs)
    assert of_link > 0.01
    assert sag(voxels, size[0]) == pytest.approx(of_link, rel=tolerance)


@pytest.mark.parametrize("poisson_ratio", [0, 0.35])
@pytest.mark.parametrize("amplitude", [0.14, 0.4])
def test_a_free_muscle_reaches_its_stated_size_at_its_own_phase(amplitude, poisson_ratio):
    material = {"amplitude": amplitude, "phase": 0.1, "poisson_ratio": poisson_ratio}
    rig = Rig(morpho.voxel_robot(np.ones((2, 1, 3)), phases=0.25, palette=[material], clock_hz=0.25), lift=1)
    for seconds in np.arange(1, 21) * 0.2:
        wave = math.sin(2 * math.pi * (0.25 * seconds + 0.35))
        sides = np.ptp(rig.run(0.2).shape, axis=0)
        assert sides / (0.02, 0.01, 0.03) == pytest.approx([1 + amplitude * wave] * 3, abs=0.005)
        assert rig.episode.read("activation") == pytest.approx([wave] * 6, abs=0.005)


def test_a_clock_that_is_faster_than_the_flesh_is_still_followed():
    robot = morpho.voxel_robot([[[3]]], clock_hz=960 + 240 / 4)  # a quarter of a cycle further at each tick
    rig = Rig(robot, lift=1)
    activations = [rig.run(1 / 240).episode.read("activation")[0] for _ in range(8)]
    assert activations == pytest.approx([1, 0, -1, 0] * 2, abs=0.32)
    assert rig.episode.lattice.timing.substeps == 85


@pytest.mark.parametrize(("clock_hz", "interval"), [(4, 4), (12, 2), (40, 1)])
def test_a_fast_clock_is_recorded_more_often(clock_hz, interval):
    trajectory = morpho.evaluate(morpho.voxel_robot([[[3]]], clock_hz=clock_hz), steps=12).trajectory
    assert trajectory.steps.tolist() == list(range(0, 13, interval))


def test_the_default_muscles_work_in_antiphase_after_any_delay():
    robot = morpho.voxel_robot([[[1, 2, 3, 4]]], delay=0.5)
    trajectory = morpho.evaluate(robot, steps=240, gravity=0).trajectory
    tissue, bone, muscle, opposite = trajectory["activation"].T
    assert not (tissue.any() or bone.any() or muscle[trajectory.seconds <= 0.5].any())
    assert muscle.max() > 0.95
    assert opposite == pytest.approx(-muscle, abs=1e-6)


@pytest.mark.parametrize("poisson_ratio", [0, 0.3])
@pytest.mark.parametrize("grid", [(16, 1, 2), (16, 3, 2), (24, 2, 4)], ids=str)
@pytest.mark.parametrize("swelling", [0.02, 0.14])
def test_a_strip_of_two_layers_bends_as_timoshenko_says(swelling, grid, poisson_ratio):
    materials, common = np.ones(grid), {"poisson_ratio": poisson_ratio, "drag": 20}
    materials[:, :, grid[2] // 2 :] = 2
    muscle = common | {"amplitude": swelling, "phase": 0.25}
    robot = morpho.voxel_robot(materials, palette=[common, muscle], clock_hz=0)
    shape, (x, _, z) = Rig(robot, lift=1).run(3).shape, robot.voxels.mesh.node_places.T
    a, b, c = (shape[(x == along) & (z == grid[2] // 2)].mean(axis=0) for along in (5, 8, 11))
    curvature = (
        2 * np.linalg.norm(np.cross(b - a, c - a)) / math.dist(a, b) / math.dist(b, c) / math.dist(a, c)
    )
    mean_size = 1 + swelling / 2  # by which both the thickness and the unit of the mismatch have grown
    theory = 1.5 * (swelling / mean_size) / (0.01 * grid[2] * mean_size)
    assert curvature == pytest.approx(theory, rel=0.1 if poisson_ratio else 0.01)


def test_a_voxel_s_own_stiffness_and_density_count():
    palette = [{"youngs_modulus": 1e5, "density": 2000, "drag": 50}]
    column = morpho.voxel_robot(np.ones((2, 2, 4)), stiffness=0.5, palette=palette)
    height = Rig(column, gravity=(0, 0, -9.8)).run(2).shape[:, 2].max()
    assert 0.04 - height == pytest.approx(2000 * 9.8 * 0.04**2 / (2 * 5e4), rel=0.03)


def test_a_muscle_s_work_is_what_it_takes_to_lift_itself():
    muscle = {"youngs_modulus": 1e6, "density": 1e5, "amplitude": 0.2, "friction": 0, "damping": 0.2}
    robot = morpho.voxel_robot(np.full((2, 2, 1), 1), palette=[muscle], clock_hz=0.025)
    trajectory = morpho.evaluate(robot, steps=2400).trajectory
    lifted = robot.links[0].mass * 9.8 * (trajectory["centre"][-1, 2] - trajectory["centre"][60, 2])
    assert lifted > 0
    assert trajectory["work"][-1] - trajectory["work"][60] == pytest.approx(lifted, rel=0.05)


def energy(rig):
    """Per kilogram: motion, height, and the strain of each voxel, worked out from its definition."""
    voxels = rig.robot.voxels
    x, y, z = 2 * np.indices((2, 2, 2)).reshape(3, -1) - 1
    corners = rig.shape[voxels.mesh.corners].mT
    gradient = corners @ np.transpose([x, y, z]) / (4 * voxels.size)
    swelling, stretch = np.linalg.det(gradient) - 1, (gradient**2).sum(axis=(1, 2)) - 3
    warps = gradient.mT @ corners @ np.transpose([y * z, z * x, x * y, x * y * z])
    warping = ((1 - np.eye(3, 4) / 2) * warps**2).sum(axis=(1, 2)) / (96 * voxels.size**2)
    density = voxels.moduli * ((stretch / 2 - swelling + swelling**2 / 2) / 2 + warping)
    motion = rig.mean(rig.velocities**2).sum() / 2
    return density.sum() * voxels.size**3 / voxels.masses.sum() + motion + 9.8 * rig.centre[2]


@pytest.mark.parametrize("damping", [0.2, 1])
@pytest.mark.parametrize("seed", range(4))
def test_a_passive_body_never_gains_energy(seed, damping):
    palette = [{"youngs_modulus": modulus, "damping": damping} for modulus in (1e4, 5e4, 1e4, 2e4)]
    rig = Rig(morpho.voxel_robot(porous_grid(seed), palette=palette), 0.02, (0, 0, -9.8), self_collision=True)
    energies = np.array([energy(rig), *(energy(rig.run(0.0125)) for _ in range(120))])
    assert energies[1:].max() <= energies[0]
    assert (energies - np.minimum.accumulate(energies)).max() < 0.005 * energies[0]
    assert energies[-1] < energies[0] - 0.19


def on_slope(robot, degrees):
    angle = math.radians(degrees)
    rig = Rig(robot, gravity=9.8 * np.array([math.sin(angle), 0, -math.cos(angle)]))
    return rig, 9.8 * (math.sin(angle) - 0.5 * math.cos(angle))


def test_a_slab_sticks_on_a_slope_down_which_it_would_keep_sliding():
    rig = Rig(solid((10, 10, 1)))
    for angle in np.radians(range(34)):  # slowly, since a jolt would start it, and it slides on from 26.6°
        rig.load(rig.masses * 9.8 * (math.sin(angle), 0, -math.cos(angle)))
        rig.run(0.025)
    settled = rig.run(0.5).centre
    assert rig.run(2).centre == pytest.approx(settled, abs=1e-5)


@pytest.mark.parametrize("youngs_modulus", [1e4, 5e4])
@pytest.mark.parametrize("grid", [(10, 10, 1), (10, 10, 2), (10, 4, 3), (20, 20, 3)], ids=str)
@pytest.mark.parametrize(("degrees", "push"), [(28, 0.5), (50, 0)])
def test_a_slab_slides_at_coulombs_rate(degrees, push, grid, youngs_modulus):
    palette = [{"youngs_modulus": youngs_modulus}]
    rig, expected = on_slope(morpho.voxel_robot(np.ones(grid), palette=palette), degrees)
    rig.velocities[..., :1] = push * (rig.masses > 0)
    speed = rig.run(0.5).momentum[0]
    assert (rig.run(0.5).momentum[0] - speed) / 0.5 == pytest.approx(expected, rel=0.03)


def test_a_material_s_drag_sets_the_terminal_speed():
    rig = Rig(solid((2, 2, 2), drag=20), 5, (0, 0, -9.8))
    assert rig.run(1).momentum[2] == pytest.approx(-9.8 / 20, rel=0.01)


@pytest.mark.parametrize("terrain", ["flat", "slope", "steps", "rough"])
def test_only_the_lowest_voxels_touch_the_ground_on_which_a_body_lands(terrain):
    robot = solid((6, 6, 2))
    trajectory = morpho.evaluate(robot, steps=120, terrain=terrain).trajectory
    touching, is_lowest = trajectory["touch"][-1], robot.voxels.mesh.places[:, 2] == 0
    assert touching[is_lowest].mean() > 0.3
    assert not touching[~is_lowest].any()
    assert trajectory.link_centres[-1].mean(axis=0) == pytest.approx(trajectory["centre"][-1], abs=1e-6)


def test_recording_does_not_alter_the_motion():
    robot = morpho.voxel_robot(porous_grid(1))
    settings, start = robot_settings(engine="soft", steps=100, self_collision=True), Nudge(0.001, 0.01)
    plain = simulate(robot, settings, start)
    recorded = simulate(robot, settings, start, ("centre", "work", "touch", "root"), interval=7)
    assert recorded["centre"][-1].tobytes() == plain["centre"][-1].tobytes()
    assert recorded["work"][-1] > 0


def test_a_crushed_body_has_diverged():
    assert morpho.evaluate(solid((3, 3, 6)), gravity=1000, steps=100).fitness is None


def test_the_cost_follows_the_voxels_and_not_the_grid():
    spine = np.zeros((32, 32, 32))
    spine[:, 0, 0] = spine[-1, :, 0] = spine[-1, -1, :] = 1
    lattice = Rig(morpho.voxel_robot(spine)).episode.lattice
    assert lattice.cells.volumes.size == 96
    assert lattice.nodes.inverse_masses.size < 4 * 96 + 16


def test_every_voxel_runs_the_shared_network_on_its_own_senses():
    rng, grid = np.random.default_rng(0), porous_grid(2, side=4)
    sides = [f"neighbour{sign}{axis}" for axis in "xyz" for sign in "-+"]
    names = ["voxel-touch", "voxel-strain", "clock-sine", "clock-cosine", *sides, "bias", "bearing-x"]
    weights, motor = rng.uniform(-0.5, 0.5, (len(names), 3)), rng.uniform(-1, 1, 3)
    robot = morpho.voxel_robot(
        grid,
        phases=rng.random(grid.shape),
        input_weights=dict(zip(names, weights, strict=True)),
        motor_weights=motor,
    )
    rig, voxels = Rig(robot, gravity=(0, 0, -9.8), muscle_rate=1e6, self_collision=True), robot.voxels
    is_muscle, outputs = voxels.by_voxel("amplitude") > 0, np.zeros(voxels.count)
    for step in range(1, 30):
        rig.episode.advance(1)
        assert rig.episode.read("activation") == pytest.approx(outputs * is_muscle, abs=0.005)
        root = rig.episode.read("root")
        clock = 2 * math.pi * (robot.clock_hz * step / 240 + voxels.total_phases)
        senses = [
            np.where(rig.episode.read("touch"), 1, -1),
            rig.episode.lattice.cells.volumes.ravel()[: voxels.count] - 1,
            np.sin(clock),
            np.cos(clock),
            *np.append(outputs, 0)[voxels.mesh.neighbours.T],
            np.ones(voxels.count),
            np.full(voxels.count, -root[:2] @ root[2:4] / math.hypot(*root[:2])),
        ]
        outputs = np.tanh(np.tanh(np.transpose(senses) @ weights) @ motor)
    assert np.ptp(outputs) > 0.3
