"""Voxel robots with made-up recordings, so that what a view should show is known."""

import numpy as np

import morpho
from morpho.robots.champion import Champion
from tests.helpers import robot_settings


def quadruped(side=6):
    """A body with a leg at each corner: muscle at the back, opposite muscle in front, and bone on top."""
    grid, third = np.ones((side, side, side), int), side // 3
    grid[:third], grid[-third:], grid[:, :, -1] = 3, 4, 2
    grid[third:-third, :, :third] = grid[:, third:-third, :third] = 0
    return grid


def gliding(robot, seconds=1.0, lengths=1.0, lift=0.0, **settings):
    """A champion that glides along x while its muscles follow the clock. Only its lowest voxels touch."""
    voxels, rate = robot.voxels, round(15 * robot.clock_hz)
    steps = np.arange(round(seconds * rate) + 1)
    cycles = steps[:, None] / rate * robot.clock_hz + voxels.total_phases
    activation = np.sin(2 * np.pi * cycles) * (voxels.by_voxel("amplitude") > 0)
    moves = np.outer(steps / steps[-1], (lengths * voxels.box.size[0], 0, 0)) + np.array([0, 0, lift])
    channels = {
        "centre": voxels.box.mass_centre + moves,
        "shape": (voxels.rest_nodes + moves[:, None]).astype(np.float32),
        "activation": activation,
        "touch": (voxels.mesh.places[:, 2] == 0) & (activation >= 0),
    }
    trajectory = morpho.Trajectory(steps, channels, False, steps_per_second=rate, robot=robot)
    return Champion(
        robot, robot_settings(engine="soft", **settings), trajectory=trajectory, stored_design=(robot, robot)
    )


def hues(picture):
    """Which pixels show muscle, opposite muscle and bone, however bright."""
    red, green, blue = np.asarray(picture.convert("RGB"), int).transpose(2, 0, 1)
    return {
        "red": red > np.maximum(green, blue) + 50,
        "green": green > np.maximum(red, blue) + 35,
        "blue": blue > np.maximum(red, green) + 50,
    }
