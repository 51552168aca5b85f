"""PyBullet against closed-form answers, and against its known traps."""

import math
import os
from contextlib import closing

import numpy as np
import pytest

from morpho.physics.engines.pybullet import building as bullet_world
from morpho.physics.engines.pybullet import episode as bullet
from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.trees.development import develop
from morpho.support.quiet_pybullet import pybullet as pb
from tests.helpers import built, grown, link, robot_settings, simulate

SPACE = robot_settings(gravity=0)
HIGH = Nudge(lift=1000)


def robot_of(genome):
    return develop(genome, [1.0] * len(genome.body))


def episode_of(genome, world, nudge=NO_NUDGE):
    return closing(bullet.start(robot_of(genome), world, nudge))


def median_drift_in_space():
    drifts = []
    for seed in range(30):
        genome = grown(seed)
        signs = np.random.default_rng(seed).choice([-1.0, 1.0], len(genome.body) - 1)
        with episode_of(genome, SPACE, HIGH) as episode:
            start = episode.read("centre")
            for step in range(2000):
                if step % 60 == 0:  # half a period at 2 Hz
                    signs = -signs
                    episode.act(signs)
                pb.stepSimulation(episode.client)
            drifts.append(math.dist(start, episode.read("centre")))
    return np.median(drifts)


def test_motors_do_not_move_the_centre_of_mass_in_space():
    assert median_drift_in_space() < 0.5


def test_that_check_catches_an_unnormalised_axis(monkeypatch):
    honest = bullet_world.body_urdf
    monkeypatch.setattr(
        bullet_world,
        "body_urdf",
        lambda *arguments: honest(*arguments).replace('axis xyz="1.0 0.0', 'axis xyz="1.0 1.0'),
    )
    assert median_drift_in_space() > 0.5


def test_links_have_the_inertia_of_solid_boxes():
    with episode_of(built(link((1, 2, 4), sensor=True), link((3, 1, 2), 0)), SPACE) as episode:
        inertias = [pb.getDynamicsInfo(episode.body, number, episode.client)[2] for number in (-1, 0)]
    np.testing.assert_allclose(inertias, np.array([[20, 17, 5], [5, 13, 10]]) / 12)


@pytest.mark.parametrize(("link_friction", "ground_friction"), [(0.5, 1), (0.5, 0.4)])
def test_a_sliding_robot_stops_where_coulomb_says(link_friction, ground_friction):
    world = robot_settings(
        air_drag=0, motor_range=0, link_friction=link_friction, ground_friction=ground_friction
    )
    with episode_of(built(link((4, 4, 1), sensor=True), link((4, 4, 1), 0)), world) as episode:
        episode.advance(60)
        pb.resetBaseVelocity(episode.body, (5, 0, 0), physicsClientId=episode.client)
        episode.advance(900)
        assert episode.read("centre")[0] == pytest.approx(
            25 / (2 * 9.8 * link_friction * ground_friction), rel=0.03
        )


def test_a_motor_reaches_its_target_unless_its_torque_is_too_small():
    arm = built(link((4, 4, 4), sensor=True), link((2, 1, 1), 0, "+x", "y"))

    def angle_held_by(torque):
        robot = develop(arm, [1000.0, 1.0])
        with closing(bullet.start(robot, robot_settings(motor_torque=torque), NO_NUDGE)) as episode:
            episode.act([-0.25])
            for _ in range(480):
                pb.stepSimulation(episode.client)
            return pb.getJointState(episode.body, 0, episode.client)[0]

    # The arm's weight is a torque of 9.8 N·m.
    assert angle_held_by(10.5) == pytest.approx(-0.1, abs=1e-3)
    assert angle_held_by(9.0) > 0.3


def test_sensors_ignore_other_bodies_and_the_robot_itself():
    folding = built(link((1, 1, 1), sensor=True), link((3, 1, 1), 0), link((3, 1, 1), 1, sensor=True))
    with episode_of(folding, robot_settings(gravity=0, self_collision=True, motor_range=3), HIGH) as episode:
        box = pb.createCollisionShape(pb.GEOM_BOX, halfExtents=(1, 1, 1), physicsClientId=episode.client)
        pb.createMultiBody(1, box, basePosition=(0, 0, 0.999), physicsClientId=episode.client)
        episode.advance(2)
        assert pb.getContactPoints(physicsClientId=episode.client)
        assert not episode.read("touch").any()

        episode.act([0.5, 1])
        for _ in range(500):
            episode.advance(1)
            assert not episode.read("touch").any()
        assert pb.getContactPoints(episode.body, episode.body, physicsClientId=episode.client)


def test_links_pass_through_each_other_by_default():
    folding = built(link((1, 1, 1), sensor=True), link((3, 1, 1), 0), link((3, 1, 1), 1))
    with episode_of(folding, robot_settings(gravity=0, motor_range=3), HIGH) as episode:
        episode.advance(2)
        episode.act([0.5, 1])
        episode.advance(500)
        assert pb.getJointState(episode.body, 1, episode.client)[0] == pytest.approx(3.0, abs=1e-3)


def test_robots_loaded_from_one_path_are_each_their_own(monkeypatch, tmp_path):
    path = str(tmp_path / "same.urdf")
    monkeypatch.setattr(
        bullet_world.tempfile, "mkstemp", lambda **_: (os.open(path, os.O_CREAT | os.O_WRONLY), path)
    )
    ends = {
        simulate(robot_of(grown(seed)), robot_settings(steps=50))["centre"][-1].tobytes() for seed in range(6)
    }
    assert len(ends) == 6


def test_the_ground_reaches_far_beyond_the_target():
    with episode_of(grown(0), robot_settings()) as episode:
        position, orientation = pb.getBasePositionAndOrientation(episode.body, episode.client)
        far = np.add(position, (-10_000, -10_000, 0))
        pb.resetBasePositionAndOrientation(episode.body, far, orientation, episode.client)
        episode.advance(500)
        assert episode.read("centre")[2] > 0
