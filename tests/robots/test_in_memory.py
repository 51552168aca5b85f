"""Robots in memory, one at a time and in batches."""

import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import morpho
from tests.anatomy.pyrosim_files import write
from tests.helpers import ENGINES, grown

SHORT = {"steps": 100}


def test_each_form_of_a_robot_scores_alike(tmp_path):
    snake, imported = morpho.load("snake"), morpho.load(write(tmp_path))
    tables = tomllib.loads(Path("bodies/snake.toml").read_text(encoding="utf-8"))
    for champion, forms in [(snake, [tables]), (imported, [])]:
        settings = champion.settings.plain("motor_range", "motor_torque") | SHORT | {"stock_ground": False}
        fitnesses = [
            morpho.evaluate(form, **settings).fitness
            for form in (champion, champion.genome, champion.robot, *forms)
        ]
        assert len(set(fitnesses)) == 1 and None not in fitnesses


def test_a_developed_robot_keeps_its_own_masses_and_can_evolve_and_be_saved(tmp_path):
    robot = morpho.load("snake").robot
    heavy = replace(robot, links=(replace(robot.links[0], mass=50.0), *robot.links[1:]))
    assert morpho.evaluate(heavy, **SHORT).fitness != morpho.evaluate(robot, **SHORT).fitness
    run = morpho.evolve(start=heavy, generations=1, population=2, retests=1, out=tmp_path / "run", **SHORT)
    assert morpho.load(run.champion).robot.links == heavy.links
    assert 'value="50.0"' in morpho.export(run, tmp_path / "out")[0].read_text()


@pytest.mark.parametrize("engine", ENGINES)
def test_an_evaluation_has_the_trajectory_that_was_scored(engine):
    evaluation = morpho.evaluate("hexapod", engine=engine, **SHORT)
    trajectory = evaluation.trajectory
    assert evaluation.task.fitness(trajectory) == evaluation.fitness
    assert trajectory.robot == evaluation.robot
    assert trajectory["angles"].shape == trajectory["torques"].shape == (26, 12)


def test_a_fitness_function_gets_the_same_channels_whenever_it_first_reads_them():
    def reading(name):
        return lambda trajectory: abs(trajectory[name]).sum()

    recorded = morpho.evaluate("snake", **SHORT).trajectory
    for name in recorded.channels:
        scorer = morpho.load("snake", task=reading(name), **SHORT).scorer
        assert [scorer.result(recorded.robot).fitness for _ in range(2)] == [reading(name)(recorded)] * 2


def test_a_batch_gives_what_each_robot_does_alone_and_in_order():
    robots = [*map(grown, range(5)), "wobbler", morpho.load("snake").robot, morpho.load("walker", gravity=2)]
    with morpho.start_workers(2) as workers:
        together = morpho.evaluate_many(iter(robots), workers=workers, **SHORT)
        heights = morpho.evaluate_many(robots[:2], workers=workers, fitness=lambda path: path["centre"][0, 2])
        with pytest.raises(morpho.MorphoError, match="return one number"):
            morpho.evaluate_many(robots[:5], workers=workers, fitness=lambda path: "far", **SHORT)
        with pytest.raises(morpho.MorphoError, match=r"^robot 1: "):
            morpho.evaluate_many([robots[0], {"links": {}}], workers=workers)
        assert morpho.evaluate_many([], workers=workers) == []
    assert [each.fitness for each in together] == [morpho.evaluate(each, **SHORT).fitness for each in robots]
    assert [each.fitness for each in heights] == [each.trajectory["centre"][0, 2] for each in together[:2]]


def with_neuron(neuron):
    robot = morpho.load("snake").robot
    return replace(robot, neurons=(*robot.neurons, neuron))


@pytest.mark.parametrize(
    ("robot", "message"),
    [
        (lambda: 5, "int is not a robot"),
        (lambda: {"links": {"a": {"size": [1, 1]}}}, "links.a.size"),
        (lambda: replace(grown(0), brain=()), "weights for every link"),
        (lambda: with_neuron(morpho.Neuron("motor", 99)), "something that the robot lacks"),
        (lambda: with_neuron(morpho.Neuron("smell")), "reads the input 'smell'"),
        (lambda: replace(morpho.load("snake").robot, joints=()), "a joint for each"),
    ],
)
def test_what_is_no_sound_robot_is_refused(robot, message):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evaluate(robot())
