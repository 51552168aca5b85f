import tomllib
from pathlib import Path

import pytest

import morpho
from morpho.runs.setting_up import read_config, set_up
from morpho.settings.reference import settings_markdown, settings_toml
from tests.helpers import robot_reference, robot_settings


@pytest.mark.parametrize(
    "content",
    [
        b'steps = 9\nmotor_torque = 5\nengine = "pybullet"\n',
        b'\xef\xbb\xbfsteps = 9\r\nmotor_torque = 5\r\nengine = "pybullet"',
        b'  STEPS=9\n\n# note\nMotor-Torque = "5"\nengine = " PyBullet"\n',
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "settings.toml").write_bytes(content)
    settings = robot_settings(read_config(tmp_path / "settings.toml"), {"seed": 1})
    assert settings == robot_settings(seed=1, steps=9, motor_torque=5)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("steps = 9".encode("utf-16"), "save it as UTF-8"),
        (b"steps: 9", "not valid TOML"),
        (b"stpes = 9", "did you mean steps"),
        (b"steps = 9\nSteps = 8", "given twice"),
        (b"[physics]\nsteps = 9", "no sections"),
        (b"gravity = nan", "gravity is nan"),
        (b"steps = 1.5", "steps is 1.5"),
        (b"steps = true", "not a switch"),
        (b"min_side = 5", "min_side <= max_side"),
        (b"body_schedule = [[0.5, 1], [0.2, 0]]", "in order"),
        (b"budget = 5", "at least population × episodes × steps"),
        (b"#" * 1_000_001, "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_are_named(tmp_path, content, message):
    (tmp_path / "settings.toml").write_bytes(content)
    with pytest.raises(morpho.MorphoError, match=message):
        robot_settings(read_config(tmp_path / "settings.toml"))


def test_a_later_length_replaces_an_earlier_budget():
    assert robot_settings({"budget": 10**6}, {"generations": 5}).budget is None


def test_the_listed_settings_are_the_defaults():
    assert robot_settings(tomllib.loads(settings_toml(robot_reference())), {"seed": 1}) == robot_settings(
        seed=1
    )
    assert all(
        name in settings_toml(robot_reference())
        for name in [*robot_settings().plain(), "density", "cma_spread", "targets"]
    )


def test_the_reference_page_is_current():
    assert settings_markdown(robot_reference()) in Path("docs/settings.md").read_text(encoding="utf-8"), (
        "run scripts/write_reference.py"
    )


def test_a_length_beside_a_preset_wins(tmp_path):
    class Thrifty(type(robot_settings().part("algorithm"))):
        preset = {"budget": 10**6}  # noqa: RUF012

    (in_steps := tmp_path / "steps.toml").write_text("budget = 1_000_000")
    (in_generations := tmp_path / "generations.toml").write_text("generations = 5")
    for preset in ({"preset": in_steps}, {"algorithm": Thrifty}):
        assert set_up([preset], None).settings.budget == 10**6
        settings = set_up([preset | {"generations": 7}], None).settings
        assert (settings.generations, settings.budget) == (7, None)
    assert set_up([{"preset": in_generations, "budget": 10**6}], None).settings.budget == 10**6
