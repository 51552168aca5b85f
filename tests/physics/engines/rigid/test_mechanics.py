"""The rigid engine against closed-form answers, and against PyBullet."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

from morpho.anatomy.robot import Neuron
from morpho.physics.request import Request, Scene
from morpho.physics.world import Nudge, World
from morpho.robots.trees.development import develop
from tests.helpers import ALL_CHANNELS, built, grown, link, robot_settings, simulate, start_episode

HIGH = Nudge(lift=500)
BOX = develop(built(link((3, 2, 1), sensor=True)), [1.0])


def rigid(**settings):
    return robot_settings({"engine": "rigid", "air_drag": 0, "max_speed": 1e3}, settings)


def random_robot(seed, **settings):
    genome = grown(seed, clock_input=True, **settings)
    return develop(genome, [1.0] * len(genome.body))


def moving(robot, world, nudge, velocity=(0, 0, 0), spin=(0, 0, 0)):
    episode = start_episode(robot, world, nudge)
    state = episode._batch.simulation.robots
    state["velocity"][0, :, 0], state["spin"][0, :, 0] = velocity, spin
    return closing(episode)


def momenta_and_energies(shapes, robot, world):
    """Return the angular momentum about the centre of mass, and the energy, between each two steps."""
    rate, masses = world.steps_per_second, np.array([each.mass for each in robot.links])
    squares = np.array([each.size for each in robot.links]) ** 2
    moments = masses[:, None] * (squares.sum(axis=1, keepdims=True) - squares) / 12
    places, velocities = (shapes[1:, :, :3] + shapes[:-1, :, :3]) / 2, np.diff(shapes[..., :3], axis=0) * rate
    before, after = (Rotation.from_quat(each[..., 3:].reshape(-1, 4)) for each in (shapes[:-1], shapes[1:]))
    spins = (before.inv() * after).as_rotvec().reshape(velocities.shape) * rate
    own = before.apply((moments * spins).reshape(-1, 3)).reshape(velocities.shape)
    arms = places - np.average(places, axis=1, weights=masses)[:, None]
    momenta = (own + masses[:, None] * np.cross(arms, velocities)).sum(axis=1)
    kinetic = (masses[:, None] * velocities**2 + moments * spins**2).sum(axis=(1, 2)) / 2
    return momenta, kinetic + world.gravity * places[..., 2] @ masses


def test_a_thrashing_robot_flies_in_a_parabola():
    with moving(random_robot(0), rigid(), HIGH, velocity=(3, -4, 20)) as episode:
        start = episode.read("centre")
        episode.advance(960)
        assert np.abs(episode.read("torques")).max() > 1
        fall = 9.8 * 4 * (4 + 1 / 240) / 2  # each step moves at the speed that it ends with
        assert episode.read("centre") - start == pytest.approx([12, -16, 80 - fall], abs=2e-3)


def test_a_slow_robot_far_from_the_start_still_moves_at_its_speed():
    with moving(BOX, rigid(gravity=0), Nudge(lift=5000), velocity=(0, 0, 0.01)) as episode:
        episode.advance(24_000)
        assert episode.read("centre")[2] == pytest.approx(5001.5, abs=1e-3)


@pytest.mark.parametrize("shrunk", [1, 100])
def test_a_pendulum_has_its_period(shrunk):
    # A limp arm, 2 m long, is let go level from the side of a heavy tower.
    tower, arm = np.array([(8, 8, 6), (2, 0.2, 0.4)]) / shrunk
    robot = develop(built(link(tower, sensor=True), link(arm, 0, "+x", "y")), [1e5, 1.0])
    rate = round(960 * shrunk**0.5)
    world = rigid(motor_torque=0, steps=9600, steps_per_second=rate)
    angles = simulate(robot, world, channels=("angles",), interval=1)["angles"][:, 0]
    upward = np.flatnonzero((angles[:-1] < math.pi / 2) & (angles[1:] >= math.pi / 2))
    inertia, lever = arm[0] ** 2 / 3 + arm[2] ** 2 / 12, arm[0] / 2
    period = 4 * math.sqrt(inertia / (9.8 * lever)) * ellipk(0.5)
    assert np.diff(upward) / rate == pytest.approx([period] * 3, rel=0.002)
    assert angles[upward[-2] :].max() == pytest.approx(math.pi, abs=0.01)


@pytest.mark.parametrize("friction", [0.2, 0.5])
@pytest.mark.parametrize("target", [(10, 0), (30, 40)])
def test_a_box_sticks_just_below_the_angle_of_friction_and_slides_just_above(friction, target):
    def slide(angle):
        world = rigid(
            terrain="slope", slope_degrees=math.degrees(angle), target=target, link_friction=friction
        )
        return math.dist(*simulate(BOX, world)["centre"])

    assert slide(math.atan(friction) - 0.01) < 1e-3
    angle = math.atan(friction) + 0.02
    expected = 9.8 * (math.sin(angle) - friction * math.cos(angle)) * (2000 / 240) ** 2 / 2
    assert slide(angle) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    ("law", "most_error", "most_veer"), [("coulomb", 0.01, 0.005), ("pybullet", 0.02, 0.15)]
)
def test_a_sliding_box_stops_where_coulomb_says(law, most_error, most_veer):
    with moving(BOX, rigid(sliding_friction=law), Nudge(), velocity=(3, 4, 0)) as episode:
        episode.advance(400)
        x, y, _ = episode.read("centre")
    assert math.hypot(x, y) == pytest.approx(25 / 9.8, rel=most_error)
    assert math.atan2(y, x) == pytest.approx(math.atan2(4, 3), abs=most_veer)


def test_a_motor_at_its_limit_turns_an_arm_by_newtons_law():
    genome = built(link((4, 4, 4), sensor=True), link((2, 1, 1), 0, "+x", "y"))
    robot = replace(develop(genome, [1e6, 1.0]), neurons=())
    with moving(robot, rigid(gravity=0, motor_torque=0.5, motor_range=3), HIGH) as episode:
        episode.act([1])
        episode.advance(240)
        assert episode.read("torques") == pytest.approx([0.5])
        assert episode.read("angles") == pytest.approx([0.5 / (4 / 3 + 1 / 12) / 2], rel=0.01)


def test_no_motor_passes_its_limit_even_in_an_impact():
    for seed in range(5):
        torques = simulate(random_robot(seed), rigid(), Nudge(lift=3), ("torques",), 1)["torques"]
        assert np.abs(torques).max() == pytest.approx(100)


@pytest.mark.parametrize("seed", range(4))
def test_in_empty_space_a_robot_keeps_its_momentum(seed):
    robot, world = random_robot(seed), rigid(gravity=0, steps=480)
    trajectory = simulate(robot, world, Nudge(lift=20), ALL_CHANNELS, 1)
    assert np.ptp(trajectory.link_centres.mean(axis=1), axis=0) == pytest.approx([0, 0, 0], abs=1e-5)

    # Angular momentum is kept only to the first order in the step, so a finer step must lose less.
    def drift(rate):
        world = rigid(gravity=0, steps_per_second=rate, motor_torque=2)
        with moving(robot, world, Nudge(lift=20), spin=(0.5, 1, 0.7)) as episode:
            shapes = np.array([episode.advance(1) or episode.read("shape") for _ in range(rate)])
        momenta, _ = momenta_and_energies(shapes, robot, world)
        return math.dist(momenta[0], momenta[-1]) / math.hypot(*momenta[0])

    assert drift(960) < drift(240) / 2 < 0.005


@pytest.mark.parametrize("terrain", ["flat", "steps", "rough"])
@pytest.mark.parametrize("motor_torque", [0, 100])
def test_a_dropped_robot_never_gains_energy(terrain, motor_torque):
    for seed in range(10):
        robot = replace(random_robot(seed), neurons=())
        world = rigid(terrain=terrain, motor_torque=motor_torque, block_side=2, steps=1000)
        trajectory = simulate(robot, world, Nudge(2, 0.5, seed), ALL_CHANNELS, 1)
        _, energies = momenta_and_energies(trajectory["shape"], robot, world)
        energies -= trajectory["work"][1:]
        assert energies.max() < 1.001 * energies[0]
        assert (energies - np.minimum.accumulate(energies)).max() < 0.02 * energies[0]
        assert energies[-1] < 0.9 * energies[0]


def test_on_frictionless_ground_no_robot_goes_anywhere():
    for seed in range(10):
        start, end = simulate(random_robot(seed), rigid(ground_friction=0), Nudge(0.01, 0.005))["centre"]
        assert end[:2].tolist() == start[:2].tolist()


@pytest.mark.parametrize(
    ("size", "side", "height"),
    [
        ((2.4, 0.5, 0.2), 2.0, 0.1),  # its edges lie across two rims
        ((3.0, 3.0, 0.2), 1.0, 0.1),  # its face lies on the whole top
    ],
)
def test_a_plank_rests_on_a_pillar_that_none_of_its_corners_touch(size, side, height, monkeypatch):
    pattern = np.zeros((128, 128))
    pattern[0, 0] = 1
    monkeypatch.setattr("morpho.physics.terrain._rough_pattern", lambda seed: pattern)
    world = rigid(terrain="rough", block_side=side, block_height=1.0, target=(10, 3))
    trajectory = simulate(
        develop(built(link(size, sensor=True)), [1.0]), world, Nudge(0.1), ALL_CHANNELS, 100
    )
    assert trajectory["centre"][-1] == pytest.approx([0, 0, 1 + height], abs=0.01)
    assert trajectory["touch"][1:].all()


def test_a_wide_box_is_stopped_by_a_thin_pillar(monkeypatch):
    pattern = np.zeros((128, 128))
    pattern[5, 0] = 1
    monkeypatch.setattr("morpho.physics.terrain._rough_pattern", lambda seed: pattern)
    monkeypatch.setattr(World, "gravity_vector", (2.0, 0.0, -9.8))
    world = rigid(terrain="rough", block_side=0.8, block_height=3, target=(10, 0), link_friction=0.1)
    assert simulate(BOX, world)["centre"][-1, ::2] == pytest.approx([3.6 - 1.5, 0.5], abs=0.02)


@pytest.mark.parametrize("engine", ["pybullet", "rigid"])
def test_a_box_that_skims_the_ground_loses_touch_once_it_has_slid_a_little(engine, monkeypatch):
    # It starts on the ground, and is drawn along and barely upward.
    monkeypatch.setattr(World, "gravity_vector", (1.0, 0.0, 0.01))
    trajectory = simulate(BOX, rigid(engine=engine, steps=200), Nudge(-1e-6), ("centre", "touch"), 1)
    x, _, z = trajectory["centre"][np.flatnonzero(trajectory["touch"])[-1]]
    assert x == pytest.approx(0.02 * math.hypot(1.5, 1, 0.5), abs=0.003)
    assert z < 0.501


def test_a_joint_stays_between_its_stops():
    robot = develop(built(link((4, 4, 4), sensor=True), link((2, 1, 1), 0, "+x", "y")), [1000.0, 1.0])
    joint = replace(robot.joints[0], kind="revolute", limits=(-0.1, 0.2))
    robot = replace(robot, joints=(joint,), neurons=(Neuron("bias"), Neuron("motor", 0, (0,), (-9.0,))))
    fallen, lifted = (simulate(robot, rigid(motor_torque=each), channels=ALL_CHANNELS) for each in (5, 100))
    assert (fallen["angles"][-1], fallen["torques"][-1]) == (pytest.approx([0.2]), pytest.approx([-5]))
    assert lifted["angles"][-1] == pytest.approx([-0.1], abs=1e-4)


@pytest.mark.parametrize("terrain", ["flat", "rough"])
def test_links_stay_at_least_as_near_to_pybullets_as_mujocos_do(terrain):
    robots = [random_robot(seed, min_initial_links=6, max_initial_links=6) for seed in range(30)]
    requests = [Request(robot, Scene(robot.goal), Nudge(0.01, 0.005, 1), ("shape",), 120) for robot in robots]
    judge, mujoco, ours = (
        np.array(
            [
                each.link_centres
                for each in robot_settings(engine=name, steps=480, terrain=terrain)
                .part("engine")
                .run(requests)
            ]
        )
        for name in ("pybullet", "mujoco", "rigid")
    )
    theirs, ours = (np.median(np.linalg.norm(each - judge, axis=3), axis=(0, 2)) for each in (mujoco, ours))
    assert ours[0] < 1e-5
    assert (ours <= theirs)[[1, 2, 4]].all()  # at 0.5, 1 and 2 s
