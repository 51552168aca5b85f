"""Soft bodies that meet themselves."""

import math
from dataclasses import replace

import numpy as np
import pytest

import morpho
from morpho.anatomy.voxels.mesh import CORNERS
from tests.helpers import built, link
from tests.physics.engines.soft.rig import Rig, porous_grid, soft_robot


def deepest_overlap(shape, mesh, arm, others):
    """How far any of the other nodes is inside an arm, in voxels."""
    corners, places = shape[mesh.corners[arm]], mesh.places[arm]
    axes = corners.mT @ (2 * CORNERS - 1) / 4
    within = np.einsum("vij,nvj->nvi", np.linalg.inv(axes), shape[others, None] - corners.mean(axis=1))
    at_rest = (places + 0.5 + within)[(np.abs(within) <= 0.5).all(axis=2)]
    depths = np.minimum(at_rest - places.min(axis=0), places.max(axis=0) + 1 - at_rest)
    return depths.min(axis=1).max(initial=0)


@pytest.mark.parametrize("sideways", [0, 0.1], ids=["squarely", "askew"])
@pytest.mark.parametrize("acceleration", [6, 20])
def test_two_arms_pressed_together_overlap_by_under_a_quarter_of_a_voxel(acceleration, sideways):
    grid = np.ones((6, 6, 10))
    grid[2:4, :, 2:] = 0
    robot = morpho.voxel_robot(grid, palette=[{"drag": 10}])
    mesh = robot.voxels.mesh
    left = (mesh.places[:, 0] < 2) & (mesh.places[:, 2] > 1)
    right = (mesh.node_places[:, 0] > 3) & (mesh.node_places[:, 2] > 2)

    def overlap(collides):
        rig = Rig(robot, lift=1, self_collision=collides)
        inward = -np.sign(rig.positions[..., :1]) * (rig.positions[..., 2:] > 1.045)
        rig.load(rig.masses * acceleration * inward * (1, sideways, 0))
        return max(deepest_overlap(rig.run(1 / 120).shape, mesh, left, right) for _ in range(60))

    assert overlap(True) < 0.25
    assert overlap(False) > 0.75


@pytest.mark.parametrize("clock_hz", [4, 30])
@pytest.mark.parametrize("seed", range(3))
def test_muscles_and_self_collision_make_no_momentum(seed, clock_hz):
    grid = porous_grid(seed)
    palette = [{"amplitude": 0.3, "phase": phase} for phase in (0, 0.25, 0.5, 0.75)]
    robot = morpho.voxel_robot(grid, palette=palette, clock_hz=clock_hz)
    rig, motion, turning = Rig(robot, lift=0.2, self_collision=True), 0, 0
    start = rig.centre
    for _ in range(60):
        motion = max(motion, rig.run(1 / 60).mean(np.abs(rig.velocities)).max())
        turning = max(turning, rig.mean(np.abs(rig.spins)).max())
    assert np.abs(rig.shape - Rig(robot, lift=0.2).run(1).shape).max() > 1e-4, "nothing collided"
    assert np.abs(rig.momentum).max() < 1e-4 * motion
    assert np.abs(rig.mean(rig.spins)).max() < 1e-3 * turning
    assert math.dist(start, rig.centre) < 1e-5


@pytest.mark.parametrize("seed", range(3))
def test_every_pair_of_unbonded_voxels_that_touch_is_listed(seed):
    robot = morpho.voxel_robot(porous_grid(seed, side=9), clock_hz=20)
    rig, mesh = Rig(robot, gravity=(0, 0, -20), self_collision=True), robot.voxels.mesh
    contacts, touches = rig.episode.lattice.contacts, 0
    voxel_at = {
        tuple(nodes): voxel for voxel, nodes in enumerate(rig.episode.addresses[mesh.corners, 0].tolist())
    }
    voxels = np.array([voxel_at[tuple(nodes)] for nodes in contacts.balls.nodes.tolist()])
    for _ in range(30):
        centres = rig.run(1 / 120).shape[mesh.corners].mean(axis=1)
        listed = {frozenset(pair) for pair in voxels[contacts.pairs[: contacts.pair_count[0]]].tolist()}
        is_touching = np.linalg.norm(centres[voxels, None] - centres[voxels], axis=2) < 0.0125
        for one, other in voxels[np.argwhere(np.triu(is_touching, 1))].tolist():
            shares_a_node = set(mesh.corners[one]) & set(mesh.corners[other])
            shares_a_neighbour = set(mesh.neighbours[one]) & set(mesh.neighbours[other]) - {-1}
            assert ({one, other} in listed) == (not shares_a_node and not shares_a_neighbour)
            touches += {one, other} in listed
    assert touches > 10


def pincer(thickness=1, gap=0.4):
    """Two fingers on one hand, each on a knuckle that can swing it into the other."""
    hand, finger = link((1, 4, 1), sensor=True), link((4, thickness, 1), 0, "+x", "z")
    fingers = (
        replace(finger, attachment=replace(finger.attachment, offset=(0, y, 0)))
        for y in np.multiply((-0.5, 0.5), thickness + gap).tolist()
    )
    return replace(soft_robot(built(hand, *fingers)), neurons=())


@pytest.mark.parametrize("resolution", [2, 4])
def test_the_links_of_a_soft_tree_stop_each_other_and_make_no_momentum(resolution):
    def least_gap(collides):
        rig, gaps = Rig(pincer(), lift=5, self_collision=collides, resolution=resolution, motor_range=0.8), []
        rig.episode.act([1, -1])
        for _ in range(100):
            shape = rig.run(0.025).shape
            gaps.append((shape[2, :, 0, :, 1] - shape[1, :, -1, :, 1]).min())
        assert np.abs(rig.momentum).max() < 1e-4
        assert np.abs(rig.mean(rig.spins)).max() < 1e-3
        return min(gaps)

    assert -0.25 < least_gap(True) < 0.05  # the fingers are 1 m thick, and meet at their corners
    assert least_gap(False) < -0.5


@pytest.mark.parametrize("thickness", [0.05, 0.12, 0.25, 1])
def test_links_that_start_side_by_side_stay_at_rest(thickness):
    rig = Rig(pincer(thickness, gap=0.002), lift=5, self_collision=True)
    start = rig.shape
    assert rig.run(0.25).shape == pytest.approx(start, abs=1e-3)


def test_joined_links_do_not_collide():
    chain = built(link((1, 1, 1), sensor=True), link((3, 1, 1), 0, "+x", "z"))
    shapes = []
    for collides in (False, True):
        rig = Rig(replace(soft_robot(chain), neurons=()), lift=5, self_collision=collides)
        rig.drive(1)
        shapes.append(rig.run(1).shape)
    assert np.array_equal(*shapes)
