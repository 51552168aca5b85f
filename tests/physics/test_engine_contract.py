"""What holds on every engine."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from morpho.anatomy.robot import Neuron
from morpho.physics.request import Cutoff, Progress
from morpho.physics.world import Nudge
from morpho.robots.trees.genome import with_wanted_inputs
from tests.helpers import (
    ALL_CHANNELS,
    ENGINES,
    built,
    grown,
    link,
    robot_settings,
    robots,
    simulate,
    start_episode,
)

pytestmark = pytest.mark.parametrize("engine", ENGINES)


def prepared(genome, engine, **changes):
    settings = robot_settings(engine=engine, **changes)
    return settings.part("problem").phenotype(genome), settings


def test_an_episode_repeats_whatever_ran_before_and_however_it_is_sampled(engine):
    robot, world = prepared(grown(5), engine, steps=500)
    first = simulate(robot, world)
    simulate(*prepared(grown(6), engine, steps=50, gravity=3, air_drag=0.5))
    again = simulate(robot, world, channels=ALL_CHANNELS, interval=7)
    assert again["centre"][-1].tobytes() == first["centre"][-1].tobytes()
    assert again.steps.tolist() == [*range(0, 500, 7), 500]
    assert math.dist(*first["centre"]) > 0.01


def test_episodes_side_by_side_do_not_disturb_each_other(engine):
    robot, world = prepared(grown(5), engine, steps=200)
    with (
        closing(start_episode(robot, world)) as one,
        closing(start_episode(*prepared(grown(6), engine))) as other,
    ):
        for _ in range(10):
            one.advance(20)
            other.advance(20)
        assert one.read("centre").tobytes() == simulate(robot, world)["centre"][-1].tobytes()


def test_free_fall(engine):
    robot, world = prepared(grown(1), engine, steps=480, air_drag=0, motor_range=0)
    start, end = simulate(robot, world, Nudge(lift=50))["centre"]
    assert end - start == pytest.approx([0, 0, -9.8 * 2**2 / 2], abs=0.06)


def test_air_drag_sets_the_terminal_speed(engine):
    robot, world = prepared(grown(1), engine, steps=2400, motor_range=0)
    heights = simulate(robot, world, Nudge(lift=200), interval=240)["centre"][:, 2]
    terminal = (math.sqrt(1 + 4 * 9.8 / 0.04) - 1) / 2  # g = drag × (v + v²)
    assert heights[-2] - heights[-1] == pytest.approx(terminal, rel=0.005)


def test_a_passive_robot_rests_where_it_starts(engine):
    robot, world = prepared(built(link((3, 3, 1), sensor=True), link((3, 3, 1), 0)), engine, motor_range=0)
    start, end = simulate(robot, world)["centre"]
    assert start == pytest.approx([0, 0, 0.5], abs=1e-5)
    assert end == pytest.approx(start, abs=0.02)


def test_sensors_report_only_their_own_link(engine):
    # Listed in an order that no depth-first or breadth-first walk gives.
    genome = built(
        link((3, 3, 2), sensor=True),
        link((1, 1, 1), 0, "+x", sensor=True),
        link((1, 1, 1), 0, "+z", sensor=True),
        link((2, 2, 3), 1, "+x", sensor=True),
        link((2, 2, 3), 0, "-x", sensor=True),
    )
    robot, world = prepared(genome, engine, steps=600, motor_range=0)
    touch = simulate(robot, world, Nudge(lift=0.1), channels=("touch",), interval=10)["touch"]
    assert not touch[:2].any()
    assert touch[-1].tolist() == [False, False, False, True, True]


@pytest.mark.parametrize("heading", [0, 1, 4])
def test_a_nudged_robot_starts_clear_of_the_ground_and_above_the_origin(engine, heading):
    robot, world = prepared(grown(2), engine, steps=1, motor_range=0)
    trajectory = simulate(robot, world, Nudge(lift=0.05, tilt=0.3, heading=heading), channels=ALL_CHANNELS)
    assert trajectory["centre"][0, :2] == pytest.approx([0, 0], abs=1e-5)
    assert not trajectory["touch"].any()
    landing = simulate(
        *prepared(grown(2), engine, steps=40, motor_range=0), Nudge(0.05, 0.3, heading), ("touch",), 1
    )
    assert np.argmax(landing["touch"].any(axis=1)) == pytest.approx(240 * math.sqrt(2 * 0.05 / 9.8), abs=3)


def test_an_episode_that_runs_away_has_diverged(engine):
    robot, world = prepared(grown(1), engine, max_speed=5)
    trajectory = simulate(robot, world, Nudge(lift=50))
    assert trajectory.diverged
    assert trajectory.steps[-1] < world.steps


def inputs_of(episode, robot):
    return {neuron.kind: value for neuron, value in zip(robot.neurons, episode.network.values, strict=True)}


ALL_INPUTS = {"clock_input": True, "bias_input": True, "angle_inputs": True, "bearing_input": True}


def test_the_clock_bias_and_bearing_read_true(engine):
    genome = grown(3, **ALL_INPUTS)
    robot, world = prepared(genome, engine, target=(300, 400), gravity=0, motor_range=0)
    with closing(start_episode(robot, world, Nudge(lift=5, tilt=math.pi / 3))) as episode:  # rolled about x
        episode.advance(30)
        episode.advance(70)
        inputs = inputs_of(episode, robot)
    phase = 2 * math.pi * genome.clock_hz * 100 / 240
    assert (inputs["clock-sine"], inputs["clock-cosine"], inputs["bias"]) == pytest.approx(
        (math.sin(phase), math.cos(phase), 1)
    )
    assert (inputs["bearing-x"], inputs["bearing-y"]) == pytest.approx((0.6, 0.8 / 2), abs=0.01)


@pytest.mark.parametrize(("face", "axis"), [("+x", "x"), ("+x", "y"), ("-y", "z"), ("+z", "x")])
def test_an_angle_input_reads_what_the_motor_has_done(engine, face, axis):
    size = [3 if name in face else 1 for name in "xyz"]
    robot, world = prepared(built(link((1, 1, 1), sensor=True), link(size, 0, face, axis)), engine, gravity=0)
    robot = replace(robot, neurons=(Neuron("bias"), Neuron("angle", 0), Neuron("motor", 0, (0,), (-1.0,))))
    with closing(start_episode(robot, world, Nudge(lift=5))) as episode:
        episode.advance(2000)
        assert inputs_of(episode, robot)["angle"] == pytest.approx(-0.4 * math.tanh(1), abs=0.03)


def test_inputs_added_to_a_brain_change_nothing_at_first(engine):
    problem = robots(engine=engine, steps=300, **ALL_INPUTS)
    equipped = with_wanted_inputs(grown(5), problem.settings, np.random.default_rng(0))
    assert len(problem.phenotype(equipped).neurons) == len(problem.phenotype(grown(5)).neurons) + 4 + len(
        equipped.body
    )
    assert problem.evaluate(equipped) == problem.evaluate(grown(5))


def test_watching_for_hopelessness_changes_nothing_until_it_stops_the_episode(engine):
    robot, world = prepared(grown(5, **ALL_INPUTS), engine, steps=400)
    whole = simulate(robot, world, interval=200)["centre"]
    # With no credit for progress, it needs more than the 200 steps that are then left.
    stopped = simulate(robot, world, cutoff=Cutoff(Progress((0, 0), sign=0), needed=201, pace=1))
    assert (stopped.stopped, stopped.diverged, stopped.steps[-1]) == (True, False, 200)
    assert stopped["centre"][-1].tobytes() == whole[1].tobytes()
