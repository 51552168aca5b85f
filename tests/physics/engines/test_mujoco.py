"""MuJoCo against closed-form answers, and against PyBullet."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import morpho
from morpho.physics.engines.mujoco.episode import MujocoEpisode
from morpho.physics.engines.pybullet import episode as bullet
from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.trees.development import develop
from morpho.support.quiet_pybullet import pybullet as pb
from tests.helpers import built, grown, link, robot_settings, simulate

HIGH = Nudge(lift=1000)


def robot_of(genome):
    return develop(genome, [1.0] * len(genome.body))


def brainless(genome):
    return replace(robot_of(genome), neurons=())


def test_motors_do_not_move_the_centre_of_mass_in_space():
    drifts = []
    for seed in range(30):
        episode = MujocoEpisode(brainless(grown(seed)), robot_settings(gravity=0), HIGH)
        start, signs = episode.read("centre"), np.random.default_rng(seed).choice([-1, 1], episode.model.nu)
        for half_period in range(33):
            episode.act(signs * (-1) ** half_period)
            episode.advance(60)
        drifts.append(math.dist(start, episode.read("centre")))
    assert np.median(drifts) < 0.5


@pytest.mark.parametrize("ground_friction", [1, 0.4])
def test_a_sliding_robot_stops_where_coulomb_says(ground_friction):
    slabs = brainless(built(link((4, 4, 1), sensor=True), link((4, 4, 1), 0)))
    episode = MujocoEpisode(slabs, robot_settings(air_drag=0, ground_friction=ground_friction), NO_NUDGE)
    episode.data.qvel[:2] = 3, 4
    episode.advance(900)
    assert math.hypot(*episode.read("centre")[:2]) == pytest.approx(25 / (9.8 * ground_friction), rel=0.04)


def test_a_motor_reaches_its_target_unless_its_torque_is_too_small():
    arm = built(link((4, 4, 4), sensor=True), link((2, 1, 1), 0, "+x", "y"))

    def angle_held_by(torque):
        robot = replace(develop(arm, [1000.0, 1.0]), neurons=())
        episode = MujocoEpisode(robot, robot_settings(motor_torque=torque), NO_NUDGE)
        episode.act([-0.25])
        episode.advance(480)
        return episode.data.qpos[7]

    # The arm's weight is a torque of 9.8 N·m.
    assert angle_held_by(10.5) == pytest.approx(-0.1, abs=0.025)
    assert angle_held_by(9.0) > 0.3
    assert angle_held_by(0) > 0.3


@pytest.mark.parametrize("seed", range(4))
def test_in_the_air_a_robot_moves_and_slows_as_it_does_in_pybullet(seed):
    robot, world = robot_of(grown(seed, clock_input=True, max_clock_hz=1)), robot_settings(air_drag=0.2)
    ours = MujocoEpisode(robot, world, HIGH)
    ours.data.qvel[:6] = 3, 0, 0, 0.5, 1, 2
    with closing(bullet.start(robot, world, HIGH)) as theirs:
        pb.resetBaseVelocity(theirs.body, (3, 0, 0), (0.5, 1, 2), theirs.client)
        ours.advance(240)
        theirs.advance(240)
        np.testing.assert_allclose(ours.read("shape")[:, :3], theirs.read("shape")[:, :3], atol=0.15)


@pytest.mark.parametrize("collides", [False, True])
def test_self_collision(collides):
    folding = brainless(built(link((1, 1, 1), sensor=True), link((3, 1, 1), 0), link((3, 1, 1), 1)))
    episode = MujocoEpisode(folding, robot_settings(gravity=0, self_collision=collides, motor_range=3), HIGH)
    episode.act([0.5, 1])
    episode.advance(900)
    assert (episode.data.qpos[7:] != pytest.approx([1.5, 3.0], abs=0.01)) == collides
    assert not episode.read("touch").any()


def test_an_explosion_is_a_divergence_and_leaves_no_log(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    world = robot_settings(engine="mujoco", steps_per_second=1, motor_torque=1e9, air_drag=1, max_speed=1e300)
    assert simulate(robot_of(grown(0)), world, Nudge(lift=1e9)).diverged
    assert (list(tmp_path.iterdir()), tuple(capfd.readouterr())) == ([], ("", ""))


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr("morpho.support.errors.find_spec", lambda name: None)
    with pytest.raises(morpho.MorphoError, match=r" -m pip install .*\[mujoco\].*Intel Macs"):
        morpho.evolve(engine="mujoco", out=tmp_path / "run")
    assert not list(tmp_path.iterdir())
