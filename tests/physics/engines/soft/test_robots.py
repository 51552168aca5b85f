"""Whole soft robots: muscles, joints, and what must be conserved."""

import math
import platform
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numba import njit

import morpho
from morpho.physics.engines.soft.trees.substep import kick_nodes, move_nodes, push_nodes
from morpho.physics.simd.lanes import WIDTH
from morpho.support.compiling import OPTIONS
from tests.helpers import SMALL, built, grown, link, robots
from tests.physics.engines.soft.rig import Rig, porous_grid, soft_robot


def soft_body(seed):
    """With every link's stiffness drawn, and a brain that stays silent."""
    genome = robots(engine="soft").create(np.random.default_rng(seed))
    return silent(genome)


def silent(genome):
    return replace(soft_robot(genome), neurons=())


def thrash(rig, seconds):
    """Square waves at 2 Hz. Yields after every few ticks."""
    for half_period in range(4 * seconds):
        rig.drive((-1) ** half_period)
        for _ in range(10):
            yield rig.run(0.025)


@pytest.mark.parametrize("seed", range(10))
def test_muscles_make_no_momentum_in_space(seed):
    rig = Rig(soft_body(seed), lift=5)
    start, motion, turning = rig.centre, 0, 0
    for _ in thrash(rig, 4):
        motion = max(motion, rig.mean(np.abs(rig.velocities)).max())
        turning = max(turning, rig.mean(np.abs(rig.spins)).max())
    assert motion > 0.3
    assert np.abs(rig.momentum).max() < 1e-4 * motion
    assert np.abs(rig.mean(rig.spins)).max() < 1e-3 * turning
    assert math.dist(start, rig.centre) < 1e-3


def energy(rig):
    """Per kilogram: motion, height, and the strain of cells and ties, each worked out from its definition."""
    world, shape, ties = rig.world, rig.shape, rig.episode.lattice.ties
    total = 0.0
    for nodes, box in zip(shape, rig.robot.links, strict=True):
        sides, youngs = np.divide(box.size, world.resolution), world.youngs_modulus * box.stiffness
        shear, lame = youngs / 2.6, youngs * 0.3 / (1.3 * 0.4)
        corners = np.lib.stride_tricks.sliding_window_view(nodes, (2, 2, 2), axis=(0, 1, 2)).reshape(-1, 3, 8)
        x, y, z = 2 * np.indices((2, 2, 2)).reshape(3, -1) - 1
        gradient = corners @ np.transpose([x, y, z]) / (4 * sides)
        swelling = np.linalg.det(gradient) - 1
        stretch = (gradient**2).sum(axis=(1, 2)) - 3
        density = shear * (stretch / 2 - swelling) + (lame + shear) * swelling**2 / 2
        warps = gradient.mT @ corners @ np.transpose([y * z, z * x, x * y, x * y * z])
        stiffness = np.tile(youngs / (48 * sides[:, None] ** 2), 4)
        stiffness[range(3), range(3)] = shear / (48 * np.maximum(np.roll(sides, 1), np.roll(sides, 2)) ** 2)
        total += sides.prod() * (density.sum() + (stiffness * warps**2).sum() / 2)
    terms = rig.episode.lattice.nodes.positions.take(ties.addresses[:, None] + WIDTH * np.arange(3))
    gaps = np.add.reduceat(terms * ties.weights[:, None].astype(float), [0, *ties.ends[:-1]])
    total += ties.stiffness @ (gaps**2).sum(axis=1) / 2
    return total / rig.masses.sum() + rig.mean(rig.velocities**2).sum() / 2 + 9.8 * rig.centre[2]


@pytest.mark.parametrize("damping_time", [0, 0.002])
@pytest.mark.parametrize("seed", range(6))
def test_a_passive_body_never_gains_energy(seed, damping_time):
    rig = Rig(soft_body(seed), 0.5, (0, 0, -9.8), damping_time=damping_time, least_damping=125 * damping_time)
    energies = np.array([energy(rig), *(energy(rig.run(0.05)) for _ in range(100))])
    assert energies[1:].max() <= energies[0]
    # Leapfrog's velocities lag its positions by half a step, so energy read this way wavers a little.
    assert (energies - np.minimum.accumulate(energies)).max() < 0.005 * energies[0]
    assert energies[-1] < energies[0] - 2


@pytest.mark.parametrize("seed", range(10))
def test_joints_never_come_apart(seed):
    rig = Rig(soft_body(seed), gravity=(0, 0, -9.8))
    faces = []
    for joint in rig.robot.joints:
        outward = np.sign(np.subtract(rig.robot.links[joint.child].centre, joint.anchor).round(6)).astype(int)
        faces.append([(joint.parent, *(1 + outward)), (joint.child, *(1 - outward))])
    for _ in thrash(rig, 8):
        shape = rig.shape
        assert max(math.dist(shape[parent], shape[child]) for parent, child in faces) < 0.05


def tip_turn(rig, axis):
    """How far the far end of a limb along +x has turned, relative to the near end of its base."""

    def frame(face):
        y, z = face[-1, 1] - face[0, 1], face[1, -1] - face[1, 0]
        y, z = y / np.linalg.norm(y), z / np.linalg.norm(z)
        return np.transpose([np.cross(y, z), y, z])

    turn = frame(rig.shape[0, 0]).T @ frame(rig.shape[1, -1])
    first, second = (axis + 1) % 3, (axis + 2) % 3
    return math.atan2(turn[second, first] - turn[first, second], turn[first, first] + turn[second, second])


@pytest.mark.parametrize("output", [-1, 0.5])
@pytest.mark.parametrize("axis", range(3))
def test_a_muscle_turns_its_link_about_the_axis_in_proportion(axis, output):
    limb = built(link((1, 1, 1), sensor=True), link((3, 1, 1), 0, "+x", "xyz"[axis]))
    rig = Rig(silent(limb), lift=5, damping_time=0.02)
    rig.drive(output)
    turns = [tip_turn(rig.run(3), each) for each in range(3)]
    assert turns == pytest.approx(np.eye(3)[axis] * 0.4 * output, abs=0.04)


def test_a_muscle_changes_at_a_bounded_rate():
    rig = Rig(soft_body(0), lift=5, muscle_rate=2)
    rig.drive(1)
    assert rig.run(0.25).episode.lattice.cells.activations.max() == pytest.approx(0.5, abs=1e-4)


def test_a_stiffer_or_finer_robot_gets_a_shorter_step_unasked():
    def substeps(**settings):
        return Rig(soft_body(0), gravity=(0, 0, -9.8), **settings).run(2).episode.lattice.timing.substeps

    assert substeps() < substeps(resolution=4) < substeps(youngs_modulus=1e9)


def test_a_crushed_robot_has_diverged():
    assert robots(engine="soft", youngs_modulus=1e3).evaluate(grown(0)).fitness is None


@pytest.mark.parametrize("workers", [1, 3])
def test_any_number_of_workers_gives_the_same_run(soft_run, tmp_path, workers):
    run = morpho.evolve(out=tmp_path, workers=workers, engine="soft", **SMALL)
    assert run.children() == soft_run.children()
    assert run.champion.read_bytes() == soft_run.champion.read_bytes()


def test_the_other_vector_width_gives_the_same_result(soft_run, tmp_path):
    np.save(tmp_path / "porous.npy", porous_grid(0))
    voxels = morpho.evaluate(tmp_path / "porous.npy", steps=120).fitness
    script = f"""
from unittest import mock
import numba
with mock.patch("llvmlite.binding.get_host_cpu_features", lambda: {{"avx512f": {WIDTH == 8}}}):
    from morpho.physics.simd.lanes import WIDTH
import morpho
print(WIDTH, morpho.evaluate({str(soft_run.champion)!r}).fitness)
print(morpho.evaluate({str(tmp_path / "porous.npy")!r}, steps=120).fitness)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed == f"{24 - WIDTH} {soft_run.totals.best_fitness}\n{voxels}\n"


def test_rigid_engines_ignore_stiffness(soft_run):
    champion = morpho.load(soft_run)
    even = replace(champion.genome, body=tuple(replace(part, stiffness=1.0) for part in champion.genome.body))
    plain = replace(champion, genome=even)
    assert morpho.evaluate(plain).fitness != champion.fitness
    assert (
        morpho.evaluate(plain, engine="pybullet").fitness
        == morpho.evaluate(champion, engine="pybullet").fitness
    )


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86 assembly")
def test_the_inner_loops_are_vector_code():
    @njit(**OPTIONS)
    def substep(lattice):
        inverted = push_nodes(0, lattice.nodes.positions, lattice.forces, lattice.cells)
        kick_nodes(0, lattice)
        return inverted + move_nodes(0, lattice)

    substep(Rig(soft_body(0)).episode.lattice)
    [assembly] = substep.inspect_asm().values()
    widths = re.findall(r"\sv?(?:mul|add|sub|fn?m(?:add|sub)\d+)([ps])[sd]\s", assembly)
    assert widths.count("p") > 10 * widths.count("s")  # only a node that crosses a block's edge goes alone
