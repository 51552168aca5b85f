"""Terrains and the work meter, on every engine."""

import math
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from morpho.anatomy.robot import Neuron
from morpho.physics.blocks import MAX_BLOCKS, Blocks, blocks_for, needs_too_many_blocks
from morpho.physics.terrain import block_top, grid_of, ground_axes, height_at
from morpho.physics.world import Nudge, World
from morpho.support.errors import MorphoError
from tests.helpers import ALL_CHANNELS, built, grown, link, robot_settings, simulate, start_episode
from tests.physics.test_engine_contract import inputs_of, prepared

ENGINES = pytest.mark.parametrize("engine", ["pybullet", "mujoco", "rigid", "soft"])
SLABS = built(link((2, 2, 1), sensor=True), link((2, 2, 1), 0, sensor=True))
PASSIVE = {"motor_range": 0, "air_drag": 0, "damping_time": 0.01}


def corners(trajectory, robot):
    """(samples, points, 3)"""
    shape = trajectory["shape"]
    if shape.ndim > 3:
        return shape.reshape(len(shape), -1, 3)
    cube = np.indices((2, 2, 2)).reshape(3, -1).T - 0.5
    turns = Rotation.from_quat(shape[..., 3:].reshape(-1, 4)).as_matrix().reshape(*shape.shape[:2], 3, 3)
    boxes = np.array([cube * part.size for part in robot.links])
    return (boxes @ turns.mT + shape[:, :, None, :3]).reshape(len(shape), -1, 3)


@ENGINES
def test_a_block_holds_on_a_gentle_slope_and_slides_down_a_steep_one(engine):
    def slide(degrees):
        robot, world = prepared(
            SLABS, engine, terrain="slope", slope_degrees=degrees, target=(30, 40), steps=480, **PASSIVE
        )
        start, end = simulate(robot, world)["centre"]
        return end - start

    assert slide(20) == pytest.approx([0, 0, 0], abs=0.02)
    sine, cosine = math.sin(math.radians(40)), math.cos(math.radians(40))
    distance = 9.8 * (sine - 0.5 * cosine) * 2**2 / 2
    assert slide(40) == pytest.approx(-distance * np.array([0.6 * cosine, 0.8 * cosine, sine]), abs=0.15)


@ENGINES
@pytest.mark.parametrize("terrain", ["slope", "steps", "rough"])
def test_a_robot_starts_on_the_ground_facing_as_ever_and_never_sinks_into_it(engine, terrain):
    genome = grown(7, clock_input=True, bearing_input=True)
    robot, world = prepared(genome, engine, terrain=terrain, target=(-30, 40), slope_degrees=1, steps=1000)
    trajectory = simulate(robot, world, channels=ALL_CHANNELS, interval=5)
    level = simulate(robot, world.model_copy(update={"terrain": "flat", "steps": 1}), channels=ALL_CHANNELS)
    points = corners(trajectory, robot)
    assert points[0, :, :2] == pytest.approx(corners(level, robot)[0, :, :2], abs=0.15)
    points = points @ ground_axes(world)
    # A corner may press a little way into a wall, so it is held to the lowest ground near it.
    near = np.array([(0.1, 0.1), (0.1, -0.1), (-0.1, 0.1), (-0.1, -0.1)])
    gaps = (points[..., None, 2] - height_at(grid_of(world), points[..., None, :2] + near)).max(axis=-1)
    assert gaps[0].min() > -1e-5
    assert gaps.min() > -0.08
    assert not trajectory.diverged
    assert trajectory["touch"][:40].any()
    assert trajectory["centre"][-1].tobytes() == simulate(robot, world)["centre"][-1].tobytes()
    with closing(start_episode(robot, world)) as episode:
        episode.advance(1)
        inputs = inputs_of(episode, robot)
    assert (inputs["bearing-x"], inputs["bearing-y"]) == pytest.approx((-0.6, 0.8), abs=0.06)


@ENGINES
def test_a_robot_dropped_far_from_the_start_finds_ground_there(engine, monkeypatch):
    monkeypatch.setattr(World, "gravity_vector", (6.0, 3.0, -9.8))
    robot, _ = prepared(SLABS, engine)
    changes = {
        "terrain": "rough",
        "target": (100, 0),
        "block_side": 8,
        "ground_friction": 10,
        "steps": 3000,
        "motor_range": 0,
    }
    world = robot_settings(engine=engine, youngs_modulus=1e8, **changes)
    trajectory = simulate(robot, world, Nudge(lift=40), ALL_CHANNELS)
    end = trajectory["centre"][-1]
    assert not trajectory.diverged
    assert end[0] > 24
    assert 0.45 < end[2] < 2.5
    assert trajectory["touch"][-1].any()


@ENGINES
def test_a_step_is_a_wall(engine, monkeypatch):
    monkeypatch.setattr(World, "gravity_vector", (3.0, 0.0, -9.8))
    robot, _ = prepared(SLABS, engine)
    world = robot_settings(
        engine=engine,
        terrain="steps",
        target=(100, 0),
        block_side=10,
        block_height=2,
        link_friction=0.1,
        **PASSIVE,
    )
    assert simulate(robot, world)["centre"][-1] == pytest.approx([5 - 2, 0, 0.5], abs=0.05)


@pytest.mark.parametrize("engine", ["pybullet", "mujoco"])
def test_links_that_meet_each_other_do_not_feel_the_ground(engine):
    genome = built(link((1, 1, 1), sensor=True), link((1, 4, 1), 0), link((1, 4, 1), 0, "+z"))
    robot, world = prepared(genome, engine, terrain="rough", self_collision=True, gravity=0, steps=300)
    assert not simulate(robot, world, Nudge(lift=20), ("touch",), 1)["touch"].any()


def test_rough_ground_depends_on_its_own_seed_alone():
    heights = [grid_of(robot_settings(terrain="rough", terrain_seed=seed)).heights for seed in (1, 1, 2)]
    assert (heights[0] == heights[1]).all()
    assert (heights[0] != heights[2]).all()
    assert 0 <= heights[0].min() < 0.01 < 0.39 < heights[0].max() <= 0.4


def test_blocks_follow_the_robot_and_only_those_left_behind_move():
    world, slots, moves = robot_settings(terrain="rough"), {}, []
    blocks = Blocks(world, 7, lambda slot, centre: (slots.update({slot: centre}), moves.append(slot)))
    for place, moved in [((0, 0), 25), ((1, 1), 0), ((3, 1), 5), ((-403, 81), 25)]:
        moves.clear()
        blocks.follow(np.array(place))
        row, column = np.rint(np.divide(place, 4)).astype(int)
        cells = [(row + i, column + j) for i in range(-2, 3) for j in range(-2, 3)]
        depth = blocks.size[2] / 2
        assert set(slots.values()) == {
            (4 * i, 4 * j, block_top(grid_of(world), i, j) - depth) for i, j in cells
        }
        assert len(moves) == moved
    with pytest.raises(MorphoError, match="raise block_side"):
        Blocks(world, 1000, print)


@pytest.mark.parametrize("engine", ["pybullet", "mujoco", "rigid"])
@pytest.mark.parametrize(("terrain", "side"), [("steps", 0.05), ("rough", 0.16)])
def test_a_slab_rests_on_hundreds_of_level_blocks(engine, terrain, side):
    slab = built(link((2, 2, 0.5), sensor=True), link((1, 1, 0.5), 0))
    robot, world = prepared(
        slab, engine, terrain=terrain, block_side=side, block_height=0, steps=20, **PASSIVE
    )
    trajectory = simulate(robot, world)
    assert not trajectory.diverged
    assert trajectory["centre"][-1] == pytest.approx([0, 0, 0.25], abs=0.005)


def test_a_full_mujoco_arena_is_an_error_and_no_divergence(monkeypatch):
    monkeypatch.setattr("morpho.anatomy.formats.mjcf._solver_and_arena", lambda robot, blocks: ("PGS", 1))
    slab = built(link((2, 2, 0.5), sensor=True), link((1, 1, 0.5), 0))
    robot, world = prepared(slab, "mujoco", terrain="steps", block_side=0.05, block_height=0, steps=20)
    with pytest.raises(MorphoError, match="ran out of room"):
        simulate(robot, world)


def test_too_many_blocks_are_refused_with_a_side_that_would_do():
    with pytest.raises(MorphoError, match=r"raise block_side to 0\.3 or more"):
        Blocks(robot_settings(terrain="rough", block_side=0.16), 10, print)
    assert Blocks(robot_settings(terrain="rough", block_side=0.3), 10, print).count <= MAX_BLOCKS


def test_a_search_makes_no_body_that_outgrows_the_blocks():
    settings = robot_settings(terrain="rough", block_side=0.3, mutate="body", add_links_odds=100)
    problem, rng = settings.part("problem"), np.random.default_rng(0)
    parents = [problem.create(rng) for _ in range(10)]
    children = [problem.vary(parent, rng, 0)[0] for parent in parents]
    for genome in filter(None, parents + children):
        assert blocks_for(problem.phenotype(genome), settings, print).count <= MAX_BLOCKS
    assert any(needs_too_many_blocks(problem.phenotype(grown(seed)), settings) for seed in range(10))


def lifting_arm(engine, **changes):
    genome = built(link((6, 6, 3), sensor=True), link((3, 1, 1), 0, "+x", "y"))
    robot, world = prepared(genome, engine, air_drag=0, **changes)
    return replace(robot, neurons=(Neuron("bias"), Neuron("motor", 0, (0,), (-1.0,)))), world


@pytest.mark.parametrize("engine", ["pybullet", "mujoco", "rigid"])
def test_a_motor_s_work_is_its_torque_times_its_turn(engine):
    robot, world = lifting_arm(engine, motor_torque=30, steps=40, motor_range=3)
    trajectory = simulate(robot, world, channels=ALL_CHANNELS)
    base, arm = Rotation.from_quat(trajectory["shape"][-1, :, 3:])
    assert trajectory["work"] == pytest.approx([0, 30 * (base.inv() * arm).magnitude()], rel=0.02)


@ENGINES
def test_holding_still_is_no_work(engine):
    robot, world = lifting_arm(engine, steps=4000, damping_time=0.02)
    _, lifted, held = simulate(robot, world, channels=("work",), interval=2000)["work"]
    assert 0 <= held - lifted < 0.01 * lifted


def test_a_muscle_s_work_is_the_energy_of_the_bend_that_it_makes():
    robot, world = lifting_arm("soft", gravity=0, muscle_rate=0.2, motor_range=0.2, steps=930)
    angle, second_moment, length = 0.2 * math.tanh(1), 1 / 12, 3
    bending = world.youngs_modulus * second_moment * angle**2 / (2 * length)
    assert simulate(robot, world, Nudge(lift=5), ("work",))["work"][-1] == pytest.approx(bending, rel=0.05)
