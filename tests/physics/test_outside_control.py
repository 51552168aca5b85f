"""On every engine and terrain, outside code can drive the motors, feed the brain and read the joints."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import morpho
from morpho.anatomy.robot import Neuron
from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.trees.development import develop
from morpho.support.errors import MorphoError
from tests.anatomy import pyrosim_files as files
from tests.helpers import built, grown, link, start_episode
from tests.physics.test_engine_contract import ALL_INPUTS, prepared

ENGINES = pytest.mark.parametrize("engine", ["pybullet", "mujoco", "rigid", "soft"])
RIGID_ENGINES = pytest.mark.parametrize("engine", ["pybullet", "mujoco", "rigid"])
TERRAINS = pytest.mark.parametrize("terrain", ["flat", "rough"])
# Listed in an order that no engine would choose, so a mix-up of joints shows.
LIMBS = built(
    link((1, 1, 1), sensor=True),
    link((3, 1, 1), 0, "+x", "y"),
    link((1, 3, 1), 0, "-y", "z"),
    link((3, 1, 1), 1, "+x", "x"),
)
IN_THE_AIR = Nudge(lift=5)


def running(robot, world, nudge=NO_NUDGE):
    return closing(start_episode(robot, world, nudge))


def floating(engine, *neurons, **changes):
    robot, world = prepared(LIMBS, engine, gravity=0, damping_time=0.02, **changes)
    return running(replace(robot, neurons=neurons), world, IN_THE_AIR)


def values_of(episode, robot, *kinds):
    return episode.network.values[[neuron.kind in kinds for neuron in robot.neurons]]


@ENGINES
@TERRAINS
@pytest.mark.parametrize("neurons", [(), (Neuron("clock-cosine"), Neuron("motor", 1, (0,), (-5.0,)))])
def test_every_joint_reaches_the_motor_range_times_its_output_whatever_the_brain(engine, terrain, neurons):
    with floating(engine, *neurons, terrain=terrain, motor_range=0.3) as episode:
        episode.act([-1, 0.5, 0.8])
        episode.advance(1000)
        tolerance = 0.03 if engine == "soft" else 1e-3
        assert episode.read("angles") == pytest.approx([-0.3, 0.15, 0.24], abs=tolerance)


@ENGINES
@TERRAINS
def test_acting_out_a_brains_outputs_repeats_its_motion_exactly(engine, terrain):
    robot, world = prepared(grown(5, **ALL_INPUTS), engine, terrain=terrain)
    with running(robot, world) as thinking, running(replace(robot, neurons=()), world) as acting:
        for _ in range(200):
            thinking.advance(1)
            acting.advance(1)
            acting.act(values_of(thinking, robot, "motor"))
        assert np.abs(acting.read("angles")).max() > 0.05
        assert acting.read("shape").tobytes() == thinking.read("shape").tobytes()


@ENGINES
def test_an_action_takes_effect_on_the_very_next_step(engine):
    with floating(engine) as episode:
        assert episode.read("torques").tolist() == [0, 0, 0]
        episode.act([1, -1, 1])
        assert episode.read("torques").tolist() == [0, 0, 0]
        episode.advance(1)
        assert np.sign(episode.read("torques")).tolist() == [1, -1, 1]
        assert np.sign(episode.read("angles")).tolist() == [1, -1, 1]


@ENGINES
def test_outputs_beyond_the_range_are_clipped(engine):
    with floating(engine) as beyond, floating(engine) as within:
        beyond.act([7, -math.inf, 0.5])
        within.act([1, -1, 0.5])
        beyond.advance(100)
        within.advance(100)
        assert beyond.read("angles").tolist() == within.read("angles").tolist()


@ENGINES
def test_a_bad_action_is_refused_and_leaves_the_brain_in_charge(engine):
    with floating(engine, Neuron("bias"), Neuron("motor", 0, (0,), (9.0,))) as episode:
        for outputs in ([1, 1], [0, 0, 0, 0], 1, [0, math.nan, 0]):
            with pytest.raises(MorphoError, match="each of 3 joints"):
                episode.act(outputs)
        episode.advance(1000)
        assert episode.read("angles") == pytest.approx([0.4, 0, 0], abs=0.04)


@ENGINES
@TERRAINS
def test_an_outside_input_is_zero_until_fed_then_holds_and_wakes_the_brain(engine, terrain):
    neurons = Neuron("smell"), Neuron("light"), Neuron("bias"), Neuron("motor", 0, (0,), (1.0,))
    with floating(engine, *neurons, terrain=terrain) as episode:
        episode.advance(50)  # long enough for the brain to come to rest
        assert episode.network.values.tolist() == [0, 0, 1, 0]
        episode.feed({"smell": 0.7, "bias": 5, "sound": 3})
        episode.advance(1)
        assert episode.network.values == pytest.approx([0.7, 0, 1, math.tanh(0.7)])
        episode.feed({"light": -2})
        episode.advance(1000)
        assert episode.network.values == pytest.approx([0.7, -2, 1, math.tanh(0.7)])
        assert episode.read("angles") == pytest.approx([0.4 * math.tanh(0.7), 0, 0], abs=0.03)


@ENGINES
def test_an_outside_input_that_is_not_a_number_is_refused_by_name(engine):
    with floating(engine, Neuron("smell")) as episode, pytest.raises(MorphoError, match="'smell'"):
        episode.feed({"smell": math.nan})


@ENGINES
def test_a_sensor_neuron_works_on_a_link_that_is_not_marked_as_a_sensor(engine):
    robot, world = prepared(LIMBS, engine)
    with running(replace(robot, neurons=(Neuron("sensor", 1),)), world, Nudge(lift=0.2)) as episode:
        episode.advance(5)
        assert episode.network.values.tolist() == [-1]
        episode.advance(500)
        assert episode.network.values.tolist() == [1]


@ENGINES
@TERRAINS
def test_the_angles_and_the_root_are_what_the_neurons_read(engine, terrain):
    robot, world = prepared(grown(5, **ALL_INPUTS), engine, terrain=terrain, target=(-30, 40))
    with running(robot, world) as episode:
        episode.advance(150)
        episode.read("shape")  # which makes MuJoCo place its links afresh
        assert episode.read("angles").tolist() == values_of(episode, robot, "angle").tolist()
        position, *axes = episode.read("root").reshape(3, 2)
        to_goal = (robot.goal - position) / math.dist(robot.goal, position)
        bearing, tolerance = (
            values_of(episode, robot, "bearing-x", "bearing-y"),
            {"rigid": 1e-6}.get(engine, 1e-9),
        )
        assert axes @ to_goal == pytest.approx(bearing, abs=tolerance)


@ENGINES
@pytest.mark.parametrize("terrain", ["flat", "slope", "rough"])
def test_the_root_is_in_the_same_frame_as_the_shape(engine, terrain):
    robot, world = prepared(LIMBS, engine, terrain=terrain, slope_degrees=30, target=(-30, 40))
    with running(robot, world, Nudge(lift=5, tilt=0.7, heading=1)) as episode:
        root, shape = episode.read("root"), episode.read("shape")[0]
    if engine == "soft":  # the root is a 1 m cube of 3 × 3 × 3 nodes
        expected = shape[1, 1, 1], shape[2, 1, 1] - shape[0, 1, 1], shape[1, 2, 1] - shape[1, 0, 1]
    else:
        expected = shape[:3], *Rotation.from_quat(shape[3:]).apply(np.eye(3)[:2])
    assert root == pytest.approx(np.array(expected)[:, :2].ravel(), abs=1e-5)


@ENGINES
@TERRAINS
@pytest.mark.parametrize("inputs", [{"clock_input": True}, ALL_INPUTS])
def test_reading_never_alters_the_motion_or_an_earlier_reading(engine, terrain, inputs):
    robot, world = prepared(grown(5, **inputs), engine, terrain=terrain)
    with running(robot, world) as watched, running(robot, world) as alone:
        readings = []
        for _ in range(40):
            readings.append([watched.read(channel) for channel in ("angles", "torques", "root")])
            watched.advance(5)
        alone.advance(200)
        assert watched.read("shape").tobytes() == alone.read("shape").tobytes()
    assert all((first != last).any() for first, last in zip(readings[0], readings[-1], strict=True))


@ENGINES
def test_a_robot_of_one_link_has_no_angles_or_torques(engine):
    with running(*prepared(built(link((1, 1, 1), sensor=True)), engine)) as episode:
        episode.act([])
        episode.advance(3)
        assert episode.read("angles").shape == episode.read("torques").shape == (0,)
        assert episode.read("root") == pytest.approx([0, 0, 1, 0, 0, 1], abs=1e-3)


@RIGID_ENGINES
@pytest.mark.parametrize(("motor_torque", "expected"), [(100, -9.8), (6, -6)])
def test_a_motor_holding_an_arm_reports_its_weight_or_else_its_own_limit(engine, motor_torque, expected):
    arm = built(link((4, 4, 4), sensor=True), link((2, 1, 1), 0, "+x", "y"))  # 1 kg, centred 1 m out
    world = prepared(arm, engine, motor_torque=motor_torque)[1]
    with running(develop(arm, [1000.0, 1.0]), world) as episode:
        episode.act([0])
        episode.advance(120)
        assert episode.read("torques") == pytest.approx([expected], rel=0.01)


@pytest.mark.filterwarnings("ignore::morpho.MorphoNote")
@pytest.mark.parametrize(
    ("kind", "axis", "expected", "drop"),
    [
        ("spherical", "0 1 0", -9.8, math.sin(0.2)),
        ("prismatic", "0 0 1", 9.8, -0.2),
        ("fixed", "0 1 0", 0, 0),
    ],
)
def test_pybullet_drives_and_reads_joints_that_are_not_hinges(kind, axis, expected, drop, tmp_path):
    base = files.link("a", "0 0 2", '<box size="4 4 4"/>').replace('mass value="1"', 'mass value="1000"')
    body = files.urdf(base, files.joint("a", "b", "2 0 3", kind, axis), files.link("b", "1 0 0"))
    champion = morpho.load(files.write(tmp_path, body, files.nndf(["sensor a", "motor a_b"], [(0, 1, 9)])))
    with running(replace(champion.robot, neurons=()), champion.settings) as episode:
        episode.act([0])
        episode.advance(300)
        assert episode.read("torques") == pytest.approx([expected], abs=0.01)
        episode.act([0.5])
        episode.advance(300)
        assert 3 - episode.read("shape")[1, 2] == pytest.approx(drop, abs=0.02)


def test_a_muscle_reports_the_moment_that_beam_theory_needs_for_its_turn():
    with floating("soft", youngs_modulus=4e6, motor_range=0.3) as episode:
        episode.act([-1, 0.5, 1])
        episode.advance(50)
        # Each limb is 3 m long with a 1 m square section. The last one twists.
        bending, twisting = 4e6 / 12, 4e6 / 2.6 / 6
        expected = np.array([-bending, 0.5 * bending, twisting]) * 0.3 / 3
        assert episode.read("torques") == pytest.approx(expected, rel=1e-5)


@ENGINES
def test_torque_times_turn_adds_up_to_the_work(engine):
    with floating(engine) as episode:
        episode.read("work")
        episode.act([0.5, -0.5, 0.5])
        total, before = 0.0, episode.read("angles")
        for _ in range(200):
            episode.advance(1)
            angles = episode.read("angles")
            total += np.maximum(episode.read("torques") * (angles - before), 0).sum()
            before = angles
        assert total > 1
        assert total == pytest.approx(episode.read("work"), rel=0.02 if engine == "soft" else 1e-6)
