"""A setting that the user gave and nothing reads is refused, and no other is."""

import json
import tomllib

import pytest

import morpho
from morpho.runs.experiment import run_experiment
from morpho.runs.loading import load_all
from morpho.runs.setting_up import set_up
from morpho.settings.reference import settings_toml
from morpho.settings.section import Section
from morpho.settings.unread import refuse_unread_settings, unread_settings
from tests.anatomy.pyrosim_files import write
from tests.helpers import ALGORITHMS, robot_reference

TINY = {"seed": 1, "population": 4, "generations": 3, "steps": 2, "retests": 1}


def check_search(start=None, **settings):
    refuse_unread_settings([set_up([settings], start).job])


@pytest.mark.parametrize(
    ("robot", "settings"),
    [
        ("wobbler", {"motor_torque": 0}),
        ("wobbler", {"link_mass": 2}),
        ("walker", {"density": 500}),
        ("walker", {"slope_degrees": 20}),
        ("walker", {"terrain": "steps", "terrain_seed": 1}),
        ("walker", {"resting_power": 2}),
        ("walker", {"engine": "mujoco", "stock_ground": True}),
        ("walker", {"world_objects": False}),
        (None, {"link_mass": 2}),
    ],
)
def test_a_robot_refuses_what_its_episode_would_not_read(robot, settings, tmp_path):
    with pytest.raises(morpho.MorphoError, match=f"^{list(settings)[-1]} would change nothing, because"):
        morpho.evaluate(robot or write(tmp_path), **settings)


@pytest.mark.parametrize(
    "settings",
    [
        {"cma_spread": 0.5},
        {"youngs_modulus": 1e6},
        {"catch_up": 3},
        {"task": "jump", "early_stopping": True},
        {"small_step": 0.1},
        {"start": "walker", "max_initial_links": 6},
        {"algorithm": "cma-es", "body_chance": 0.1},
        {"body_schedule": 0.3, "body_chance": 0.1},
        {"start": "walker", "hidden_neurons": 9},
        {"start": "walker", "mutate": "brain", "max_side": 9},
        {"control": "CartPole-v1", "neurons": 20},
        {"control": "cartpole", "algorithm": "cma-es", "mutation_rate": 0.5},
    ],
)
def test_a_search_refuses_what_it_would_not_read_before_it_writes(settings, tmp_path, in_process):
    for search in (morpho.evolve, lambda **options: morpho.evolve_seeds([1, 2], **options)):
        with pytest.raises(morpho.MorphoError, match=f"^{list(settings)[-1]} would change nothing"):
            search(out=tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


def test_a_controller_s_own_file_is_checked_and_a_preset_is_not(tmp_path):
    (tmp_path / "mine.toml").write_text('env = "CartPole-v1"\nSurvivors = 0.5')
    with pytest.raises(morpho.MorphoError, match="survivors"):
        check_search(control=tmp_path / "mine.toml")
    check_search(control="cartpole", algorithm="cma-es")


def test_defaults_and_a_robot_s_own_values_are_accepted(tmp_path):
    check_search(**tomllib.loads(settings_toml(robot_reference())))
    check_search(algorithm="halving", early_stopping=False, catch_up=1.5)
    assert morpho.load("wobbler", motor_torque=100).settings.engine == "soft"
    (tmp_path / "robot.toml").write_text("[settings]\ndensity = 500\n[links.a]\nsize = [1, 1, 1]")
    assert morpho.load(tmp_path / "robot.toml", density=500, engine="soft").settings.density == 500
    assert morpho.load(tmp_path / "robot.toml", density=500).settings.unused == {"density": 500}


def test_a_setting_that_only_makes_another_possible_is_accepted(tmp_path):
    check_search(start="snake", max_links=8, max_initial_links=8)
    morpho.export("walker", tmp_path, link_friction=0.8)
    (tmp_path / "robot.toml").unlink()
    assert morpho.evaluate(tmp_path, engine="mujoco", link_friction=0.8, stock_ground=True, steps=9).fitness


def test_one_robot_of_several_or_an_export_may_be_what_reads_it(tmp_path):
    assert [each.settings.motor_torque for each in load_all(["wobbler", "walker"], motor_torque=5)] == [5, 5]
    morpho.export("wobbler", tmp_path, motor_torque=5)
    assert 'forcerange="-5.0 5.0"' in (tmp_path / "robot.xml").read_text()


def test_a_soft_robot_s_summary_does_not_echo_a_torque():
    assert "motor_torque" not in morpho.load("wobbler").settings.run_with_text


def test_another_condition_may_be_what_reads_it(tmp_path, in_process):
    def run(spread, *algorithms):
        lines = [f"{name} = {json.dumps(value)}" for name, value in TINY.items() if name != "seed"]
        lines += ["seeds = [1]", f"cma_spread = {spread}"]
        lines += [f'conditions.{name}.algorithm = "{name}"' for name in algorithms]
        (tmp_path / "study.toml").write_text("\n".join(lines))
        return run_experiment(tmp_path / "study.toml", tmp_path / "out", None, None, None)

    with pytest.raises(morpho.MorphoError, match=r"study\.toml: cma_spread would change nothing"):
        run(0.5, "hill-climber", "afpo")
    assert morpho.Run(run(0.5, "hill-climber", "cma-es") / "cma-es/seed-1").settings.cma_spread == 0.5
    run(0.2, "hill-climber")  # what a condition never read may change once it has begun


SEARCHES = [
    *({"algorithm": name} for name in ALGORITHMS),
    *({"algorithm": name, "start": "snake"} for name in ("halving", "afpo", "cma-es")),
    {"start": "snake", "mutate": "body"},
    {"start": "snake", "mutate": "brain", "algorithm": "random"},
    {"start": "pair"},
    {"engine": "soft", "terrain": "rough", "task": "efficiency"},
    {"engine": "mujoco", "terrain": "slope", "task": "steer"},
    {"control": "cartpole"},
    {"control": "mountain-car-ctrnn"},
    {"control": "CartPole-v1"},
]


@pytest.mark.parametrize("options", SEARCHES, ids=lambda options: "-".join(options.values()))
def test_what_would_be_refused_changes_no_row(options, tmp_path, in_process, monkeypatch):
    """All the unread settings get other values at once, and the search must go as before."""
    options = TINY | options | ({"start": write(tmp_path / "pair")} if options.get("start") == "pair" else {})
    usual = morpho.evolve(out=tmp_path / "usual", **options)
    unread = unread_settings(usual.settings, usual.problem.founder)
    changes = {name: other_value(usual.settings, name) for name in unread}
    monkeypatch.setattr("morpho.runs.evolving.refuse_unread_settings", lambda jobs: None)
    changed = morpho.evolve(out=tmp_path / "changed", **options | changes)
    assert changed.settings != usual.settings
    assert changed.children() == usual.children()


def other_value(settings: Section, name):
    value = getattr(settings, name)
    fixed = {
        "resolution": 4,
        "body_schedule": 0.9,
        "added_links_odds": [0, 1],
        "target": [5, 5],
        "targets": [[1, 0], [0, 1]],
        "hidden_layers": [3],
        "activation": "tanh" if value == "relu" else "relu",
        "mutation": "redraw" if value == "gaussian" else "gaussian",
        "parent_selection": "softmax",
        "crossover": "uniform",
        "cell_sizes": [1],
    }
    if name in fixed:
        return fixed[name]
    if isinstance(value, bool):
        return not value
    return value + 1 if isinstance(value, int) else value * 0.9 or 0.5
