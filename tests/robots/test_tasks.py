import math
import threading
from dataclasses import replace

import numpy as np
import pytest

import morpho
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import Nudge
from tests.anatomy.pyrosim_files import BODY, BRAIN, write
from tests.helpers import SMALL, built, grown, link, robots

ENGINES = pytest.mark.parametrize("engine", ["pybullet", "mujoco", "rigid", "soft"])
TOWER = built(link((1, 1, 4), sensor=True), *(link((1, 1, 4), below, "+z") for below in range(4)))
SECONDS = np.arange(0, 481, 4) / 240


def jumped(heights, touch):
    centre = np.column_stack([0 * SECONDS, 0 * SECONDS, heights])
    trajectory = Trajectory(np.arange(0, 481, 4), {"centre": centre, "touch": touch[:, None]}, False)
    problem = robots(task="jump")
    return problem.task.fitness(replace(trajectory, robot=problem.phenotype(TOWER)))


@ENGINES
@pytest.mark.parametrize("task", ["reach", "travel", "jump", "steer", "efficiency"])
def test_a_recording_scores_as_its_episode_did(engine, task):
    problem = robots(engine=engine, task=task, terrain="rough", steps=302)
    genome = grown(5, clock_input=True)
    score = problem.evaluate(genome)
    assert problem.scorer.judge(problem.scorer.record(problem.phenotype(genome))).fitness == score.fitness
    assert score.steps == problem.steps_per_episode == 302 * (3 if task == "steer" else 1)


@ENGINES
def test_a_tower_that_falls_over_has_not_jumped_travelled_or_been_thrifty(engine):
    def fall(task):
        problem = robots(engine=engine, task=task, motor_range=0, youngs_modulus=3e7)
        return problem.scorer.result(problem.phenotype(TOWER), Nudge(tilt=0.2, heading=-0.25 * math.pi))

    assert fall("reach").metres > 8
    assert fall("jump").fitness == 0
    assert fall("travel").fitness < 0.6 * fall("reach").metres
    mass = sum(part.mass for part in robots(engine=engine).phenotype(TOWER).links)
    assert fall("efficiency").fitness * mass < 1000 / 9.8 / 1.5  # a cost of transport over 1.5


def test_a_jump_is_the_rise_in_free_flight():
    flight = 5 * (SECONDS - 0.5) - 4.9 * (SECONDS - 0.5) ** 2
    heights = 1 + flight.clip(0)
    assert jumped(heights, flight <= 0) == pytest.approx(5**2 / 2 / 9.8, abs=0.09)
    assert jumped(heights + SECONDS.clip(0, 0.5), flight <= 0) == pytest.approx(jumped(heights, flight <= 0))
    assert jumped(heights, SECONDS >= 0) == 0  # it only stood up
    assert jumped(1 + SECONDS, SECONDS < 0) == 0  # it stood up on feet that tap between samples
    assert jumped(heights + 9 * (SECONDS < 0.2), flight <= 0) == 0  # it fell, and bounced


@ENGINES
def test_a_robot_that_ignores_its_targets_gains_nothing_by_steering(engine):
    problem = robots(engine=engine, task="steer", steps=800)
    blind, sighted = (
        problem.scorer.record(problem.phenotype(grown(5, clock_input=True, bearing_input=sees)))
        for sees in (False, True)
    )
    assert len({leg["centre"][-1].tobytes() for leg in blind.legs}) == 1
    assert len({leg["centre"][-1].tobytes() for leg in sighted.legs}) == 3
    assert problem.task.metres(blind) < 0.01


def test_efficiency_is_metres_over_all_the_energy_spent():
    problem = robots(task="efficiency", target=(100, 0), resting_power=2)
    shape = np.zeros((2, 5, 7))
    shape[1, :, 0] = 9, 8, 6, 7, 9
    channels = {"centre": np.array([(0, 0, 3), (8, 0, 1)]), "shape": shape, "work": np.array([0, 802])}
    result = problem.scorer.judge(
        Trajectory(np.array([0, 2400]), channels, False, robot=problem.phenotype(TOWER))
    )
    assert result.fitness == pytest.approx(6 / (0.802 + 5 * 2 * 10 / 1000 + 5 * 9.8 * 2 / 1000))


def test_a_user_s_function_runs_in_workers_resumes_and_is_never_stored(tmp_path):
    def northing(trajectory):
        trajectory["centre"][:] -= trajectory["centre"][0] + secret
        return trajectory["centre"][-1, 1]

    secret = 0.123456
    run = morpho.evolve(out=tmp_path / "run", workers=1, fitness=northing, engine="mujoco", **SMALL)
    champion = morpho.load(run)
    start, *_, end = champion.trajectory["centre"]
    assert start[2] > 0
    assert champion.fitness == pytest.approx(end[1] - start[1] - secret)
    assert champion.fitness == max(child.fitness for child in run.children())
    assert morpho.evaluate(champion, fitness=northing).summary().items() <= run.summary().items()
    assert morpho.evaluate(champion, task="reach").fitness > 100
    for attempt in (lambda: morpho.evaluate(run.folder), lambda: morpho.resume(run.folder, generations=14)):
        with pytest.raises(morpho.MorphoError, match=r"northing #.*; pass it .* fitness="):
            attempt()
    with pytest.raises(morpho.MorphoError, match=r"northing #.* as it was"):
        morpho.resume(run, generations=14, fitness=lambda trajectory: 0)
    assert morpho.resume(run, generations=14, fitness=northing).totals.generation == 14


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fitness": "jump"}, "use task="),
        ({"fitness": lambda trajectory: trajectory["centre"][-1]}, "return one number"),
        ({"fitness": lambda trajectory: None}, "return one number"),
        ({"fitness": lambda trajectory, lock=threading.Lock(): 0}, "cannot be sent"),  # noqa: B008
        ({"fitness": len, "task": "jump"}, "not both"),
        ({"task": "custom"}, "fitness="),
        ({"terrain": "rough", "block_side": 0.05}, "raise block_side"),
    ],
)
@pytest.mark.usefixtures("in_process")
def test_a_task_that_cannot_work_is_refused_before_anything_is_written(options, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evolve(out=tmp_path / "run", **SMALL, **options)
    assert not list(tmp_path.iterdir())


def test_a_function_that_gives_nan_scores_worst():
    problem = robots(task=lambda trajectory: math.nan, steps=5)
    assert problem.evaluate(grown(1)).fitness is None


def test_a_jump_does_not_depend_on_the_height_that_a_file_starts_at(tmp_path):
    def jump(height, brain):
        body = BODY.replace("0.3 1.5", f"0.3 {1.5 + height}").replace('0.3 1"', f'0.3 {1 + height}"')
        champion = morpho.load(write(tmp_path, body, brain), task="jump", motor_torque=500, motor_range=1)
        return champion.scorer.result(champion.robot).fitness

    assert jump(-0.9, None) == jump(4, None) == 0
    assert min(jump(0, BRAIN), jump(4, BRAIN)) > 0.1
