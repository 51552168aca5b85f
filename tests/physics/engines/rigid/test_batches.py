"""In the rigid engine, a robot's result never depends on its lane or its neighbours."""

import subprocess
import sys
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest
from hypothesis import given

import morpho
from morpho.anatomy.robot import Neuron
from morpho.physics.engine import Engine
from morpho.physics.neurons import build_network, think
from morpho.physics.request import Cutoff, Progress, Request, Scene
from morpho.physics.simd.lanes import WIDTH
from morpho.physics.world import Nudge
from morpho.robots.trees.development import develop
from morpho.support.errors import MorphoError
from tests.anatomy import pyrosim_files as files
from tests.helpers import (
    ALL_CHANNELS,
    SEEDS,
    SMALL,
    built,
    grown,
    link,
    robot_settings,
    simulate,
    start_episode,
)
from tests.physics.test_engine_contract import ALL_INPUTS

TERRAINS = pytest.mark.parametrize("terrain", ["flat", "slope", "steps", "rough"])


def engine(**settings):
    return robot_settings({"engine": "rigid", "steps": 400}, settings).part("engine")


def tangled_brain(robot, rng):
    """Return the robot with neurons in any order, and synapses between any of them."""
    kinds = [("sensor", 0), ("angle", 0), ("bias", -1), ("clock-sine", -1), ("hidden", -1), ("hidden", -1)]
    kinds += [("motor", int(joint)) for joint in rng.integers(len(robot.joints), size=4)]
    neurons = []
    for kind, part in (kinds[index] for index in rng.permutation(len(kinds))):
        sources = rng.integers(len(kinds), size=4 * (kind in ("hidden", "motor"))).tolist()
        neurons.append(Neuron(kind, part, tuple(sources), tuple(rng.uniform(-1, 1, len(sources)).tolist())))
    return replace(robot, neurons=tuple(neurons), clock_hz=1.5)


def mixed_requests():
    """Return more requests than there are lanes, which differ in every way, and end at different steps."""
    requests = []
    for seed in range(40):
        rng, links = np.random.default_rng(seed), 64 if seed == 11 else 2 + seed % 9
        genome = grown(
            seed,
            min_initial_links=links,
            max_initial_links=links,
            max_depth=12,
            hidden_neurons=1 + seed % 4,
            **ALL_INPUTS if seed % 2 else {},
        )
        robot = develop(genome, rng.uniform(0.5, 2, links).tolist())
        robot = robot if seed % 3 else tangled_brain(robot, rng)
        cutoff = None if seed % 4 else Cutoff(Progress((0, 0), 1), needed=1 + seed / 10, pace=0.02)
        nudge = Nudge(0.01, 0.1, seed) if seed % 5 else Nudge()
        requests.append(
            Request(robot, Scene((seed, 9)), nudge, ALL_CHANNELS, [None, 7, 50][seed % 3], cutoff)
        )
    return requests


def digests(trajectories):
    return [
        (
            each.diverged,
            each.stopped,
            sha256(b"".join(map(bytes, [each.steps, *each.channels.values()]))).hexdigest(),
        )
        for each in trajectories
    ]


@TERRAINS
def test_a_robot_gives_the_same_bits_in_any_lane_with_any_neighbours_and_alone(terrain):
    rigid, requests = engine(terrain=terrain), mixed_requests()
    together = digests(rigid.run(requests))
    assert {stopped for _, stopped, _ in together} == {True, False}
    assert digests(rigid.run(requests[::-1]))[::-1] == together
    assert [digests(rigid.run([request]))[0] for request in requests] == together
    # The loop that every engine shares takes a robot a few steps at a time, and makes its checks in Python.
    assert digests(Engine.run(rigid, requests)) == together


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("terrain", ["flat", "rough"])
def test_a_diverged_robot_disturbs_neither_its_neighbours_nor_the_next_in_its_lane(terrain):
    rigid, requests = engine(terrain=terrain), mixed_requests()
    weightless = [replace(each, mass=1e-44) for each in requests[3].robot.links]
    doomed = replace(requests[3], robot=replace(requests[3].robot, links=tuple(weightless)))
    trajectories = rigid.run([each for request in requests for each in (doomed, request)])
    assert all(each.diverged and np.isnan(each["centre"][-1]).all() for each in trajectories[::2])
    assert digests(trajectories[1::2]) == digests(rigid.run(requests))


def test_the_other_vector_width_gives_the_same_bits():
    script = f"""
from unittest import mock
import numba
with mock.patch("llvmlite.binding.get_host_cpu_features", lambda: {{"avx512f": {WIDTH == 8}}}):
    from morpho.physics.simd.lanes import WIDTH
from tests.physics.engines.rigid.test_batches import digests, engine, mixed_requests
print(WIDTH, digests(engine().run(mixed_requests()) + engine(terrain="rough").run(mixed_requests())))
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    here = engine().run(mixed_requests()) + engine(terrain="rough").run(mixed_requests())
    assert printed == f"{24 - WIDTH} {digests(here)}\n"


def test_any_number_of_workers_gives_the_same_run(tmp_path):
    settings = SMALL | {"engine": "rigid", "algorithm": "islands", "population": 12}
    alone, together = (morpho.evolve(out=tmp_path / str(n), workers=n, **settings) for n in (1, 3))
    assert alone.children() == together.children()
    assert alone.champion.read_bytes() == together.champion.read_bytes()


@given(SEEDS)
def test_any_brain_thinks_in_a_lane_as_it_does_in_the_other_engines(seed):
    world, body = (
        robot_settings(engine="rigid"),
        built(link((1, 1, 1), sensor=True), link((1, 1, 1), 0), link((1, 1, 1), 1)),
    )
    robot = tangled_brain(develop(body, [1.0] * 3), np.random.default_rng(seed))
    episode, network = start_episode(robot, world), build_network(robot, world)
    for step in range(1, 30):
        network.values[:] = episode.network.values
        episode.advance(1)
        network.pose.angles[:] = episode.read("angles")
        think(network, episode.read("touch"), step, np.zeros(2))
        assert episode.network.values == pytest.approx(network.values, abs=1e-4)


@pytest.mark.parametrize("steps", [-1, 2**24 + 1])
def test_an_episode_refuses_steps_that_it_cannot_count(steps):
    episode = start_episode(mixed_requests()[0].robot, robot_settings(engine="rigid"))
    with pytest.raises(MorphoError, match="only goes forward"):
        episode.advance(steps)


def test_a_chain_of_the_most_links_lies_still():
    chain = built(link((4, 1, 1), sensor=True), *(link((4, 1, 1), parent) for parent in range(63)))
    world = robot_settings(engine="rigid", motor_range=0, steps=500)
    start, end = simulate(develop(chain, [1.0] * 64), world, channels=("shape",))["shape"]
    assert end == pytest.approx(start, abs=0.01)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"self_collision": True}, "no self_collision; use pybullet or mujoco"),
        ({"max_links": 65}, "up to 64 links; lower max_links"),
        ({"encoding": "cppn"}, "cannot run a voxel robot; use the engine soft"),
    ],
)
def test_a_search_for_what_it_lacks_is_refused_before_it_starts(settings, message, tmp_path):
    with pytest.raises(MorphoError, match=message):
        morpho.evolve(engine="rigid", out=tmp_path / "run", workers=1, **settings)
    assert not list(tmp_path.iterdir())


def test_a_robot_with_what_it_lacks_is_refused_by_name(tmp_path):
    chain = built(link((1, 1, 1), sensor=True), *(link((1, 1, 1), parent) for parent in range(64)))
    with pytest.raises(MorphoError, match="this robot has 65; use pybullet"):
        morpho.evaluate(chain, engine="rigid")
    ball = files.link("b", "1 0 0", '<sphere radius="0.5"/>')
    body = files.urdf(files.link("a", "0 0 2"), files.joint("a", "b", "1 0 2", "revolute", "0 1 0"), ball)
    pair = files.write(tmp_path, body, files.nndf(["sensor a", "motor a_b"], [(0, 1, 1)]))
    with pytest.raises(MorphoError, match=r"only plain upright boxes.*'b'; use pybullet"):
        morpho.evaluate(pair, engine="rigid")
