"""A test bench for soft robots: it pins, loads and throws nodes, and measures them in double precision."""

import numpy as np

import morpho
from morpho.anatomy.robot import Robot, Solid
from morpho.physics.simd.lanes import WIDTH
from morpho.physics.world import Nudge
from tests.helpers import robot_settings, robots


def block(*size):
    """A robot of one link."""
    return Robot((Solid("block", size, (0, 0, size[2] / 2), 1.0, sensor=True),), (), ())


def porous_grid(seed, side=6):
    """A body in one piece with many crevices, in which voxels meet along edges and at corners."""
    rng = np.random.default_rng(seed)
    grid = rng.integers(1, 5, (side,) * 3) * (rng.random((side,) * 3) < 0.55)
    return morpho.voxel_robot(grid).voxels.largest_piece.materials


def solid(shape, **material):
    """A voxel robot that is one block of one material."""
    return morpho.voxel_robot(np.ones(shape), palette=[material])


def soft_robot(genome):
    return robots(engine="soft").phenotype(genome)


class Rig:
    """Arrays are (nodes, lanes, 3) views, which hold every copy of each node."""

    def __init__(self, robot, lift=0.0, gravity=(0, 0, 0), **settings):
        self.robot = robot
        self.world = robot_settings(engine="soft", gravity=1, **{"air_drag": 0} | settings)
        self.episode = self.world.part("engine").build(robot, self.world, Nudge(lift=lift))
        nodes = self.episode.lattice.nodes
        self.positions, self.velocities, self.loads = (
            rows.reshape(-1, 3, WIDTH).swapaxes(1, 2) for rows in nodes[:3]
        )
        self.masses = -self.loads[..., 2:].astype(float) * (nodes.inverse_masses[..., None] > 0)
        self.load(self.masses * gravity)

    def load(self, forces):
        self.loads[...] = forces
        if hasattr(lattice := self.episode.lattice, "forces"):
            lattice.forces[...] = lattice.nodes.loads

    def pin(self, where):
        self.episode.lattice.nodes.inverse_masses[where] = 0

    def drive(self, activation):
        self.episode.act(np.full(len(self.robot.joints), activation))

    def run(self, seconds):
        self.episode.advance(round(seconds * self.world.steps_per_second))
        assert np.isfinite(self.centre).all()
        return self

    @property
    def shape(self):
        return self.episode.read("shape").astype(float)

    @property
    def centre(self):
        return self.episode.read("centre")

    def mean(self, values):
        """Per kilogram."""
        return (self.masses * values).sum(axis=(0, 1)) / self.masses.sum()

    @property
    def momentum(self):
        return self.mean(self.velocities)

    @property
    def spins(self):
        """Each node's angular momentum about the centre of mass, per kilogram of it."""
        return np.cross(self.positions - self.mean(self.positions), self.velocities)
