"""Every algorithm on real robots, and searches that start from a robot."""

import csv
import json
from dataclasses import replace

import pytest

import morpho
from morpho.runs.setting_up import set_up
from morpho.settings.catalogue import names_in_scope
from morpho.views.recording import recording_of
from tests.helpers import ALGORITHMS, SMALL, cli, robot_settings

QUICK = SMALL | {"engine": "mujoco", "population": 4, "generations": 25}


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.usefixtures("in_process")
def test_a_champion_scores_what_its_summary_says(algorithm, tmp_path):
    short = QUICK | {"steps": 60, "generations": 14}
    run = morpho.evolve(algorithm=algorithm, episodes=2, out=tmp_path, **short)
    assert morpho.evaluate(run.champion).summary().items() <= run.summary().items()
    assert morpho.load(run).fitness == run.summary()["fitness"]
    assert recording_of(morpho.load(next(tmp_path.glob("snapshots/*/*.pkl")))).seconds[-1] == 0.25
    if not run.algorithm.rescores:
        for generation in range(run.totals.generation):
            kept = [(row.fitness, row.serial) for row in run.store.kept() if row.generation <= generation]
            assert run.best(generation=generation).origin.serial == min(kept)[1]
    assert morpho.resume(run).summary() == run.summary()


@pytest.mark.usefixtures("in_process")
def test_stopped_children_are_recorded_without_a_fitness(tmp_path):
    run = morpho.evolve(early_stopping=True, out=tmp_path, **QUICK)
    stopped = [child for child in run.children() if child.fate == "stopped"]
    assert len(stopped) == run.summary()["stopped"] > 10
    assert {(child.fitness, child.genome) for child in stopped} == {(None, None)}
    assert max(child.steps for child in stopped) < 300
    assert run.summary()["diverged"] == 0


@pytest.mark.usefixtures("in_process")
def test_map_elites_leaves_an_archive_of_different_robots(tmp_path):
    morpho.evolve(algorithm="map-elites", out=tmp_path, **QUICK)
    rows = list(csv.DictReader((tmp_path / "archive/archive.csv").read_text().splitlines()))
    assert len({(row["links"], row["least_height"]) for row in rows}) == len(rows) > 4
    for row in rows:
        elite = morpho.load(tmp_path / "archive" / row["file"])
        assert (len(elite.genome.body), morpho.evaluate(elite).fitness) == (
            int(row["links"]),
            float(row["fitness"]),
        )


def test_a_search_from_a_robot_inherits_its_world_and_never_does_worse(small_run, tmp_path):
    options = ["--from", small_run.champion, "--generations", 3, "--out", tmp_path, "--json"]
    summary = json.loads(cli("search", *options, "--set", "clock_input=true").stdout)
    assert morpho.Run(tmp_path).children()[0].fitness == small_run.totals.best_fitness >= summary["fitness"]
    assert morpho.load(tmp_path).genome.clock_hz > 0


@pytest.mark.usefixtures("in_process")
def test_cma_es_carries_a_brain_to_another_engine_and_leaves_its_body_alone(small_run, tmp_path):
    run = morpho.evolve(
        start=small_run, algorithm="cma-es", engine="soft", generations=5, seed=1, out=tmp_path
    )
    assert run.best().genome.body == small_run.best().genome.body
    assert run.best().fitness < morpho.evaluate(small_run, engine="soft").fitness


def test_an_algorithms_defaults_give_way_to_the_users():
    assert not robot_settings().early_stopping
    halving = robot_settings(algorithm="halving", clock_input=False)
    assert (halving.early_stopping, halving.clock_input) == (True, False)
    assert robot_settings(algorithm="halving", min_initial_links=6).max_initial_links == 9


def test_a_founders_own_choices_outrank_an_algorithms_defaults(small_run):
    settings = robot_settings(algorithm="halving", max_weight=10, clock_input=False)
    chosen = set_up([{"algorithm": "halving"}], replace(small_run.best(), settings=settings)).settings
    assert (chosen.max_weight, chosen.clock_input) == (10, False)
    assert set_up([{"algorithm": "halving"}], small_run).settings.clock_input


def test_a_budget_that_could_never_be_spent_stops_the_run(tmp_path):
    odds = dict.fromkeys(["remove_sensor_odds", "add_links_odds", "remove_link_odds", "resize_link_odds"], 0)
    with pytest.raises(morpho.MorphoError, match="never run out"):
        morpho.evolve(
            engine="mujoco", steps=9, budget=999, body_schedule=1, sensor_chance=1, out=tmp_path, **odds
        )


def test_halving_keeps_the_motors_body_limits_and_episode():
    names = names_in_scope(robot_settings(), "episode") | {"min_side", "max_side", "max_links", "max_depth"}
    assert robot_settings(algorithm="halving").plain(*names) == robot_settings().plain(*names)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "cma-es", "early_stopping": True}, "scores every child in full"),
        ({"algorithm": "cma-es", "population": 2}, "population of 4"),
        ({"algorithm": "random", "start": "bodies/walker.pkl"}, "inherits nothing"),
        ({"algorithm": "cma-es", "hidden_neurons": 900}, "2000 weights"),
        ({"algorithm": "halving", "generations": 5, "episodes": 100}, "at least 99 generations"),
        ({"start": "missing.pkl"}, "does not exist"),
    ],
)
@pytest.mark.usefixtures("in_process")
def test_pairings_that_cannot_work_are_refused(settings, message, tmp_path):
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.evolve(out=tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())
