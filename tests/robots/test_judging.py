"""The retest of a champion in a second engine."""

import json
import re
from types import MappingProxyType

import pytest

import morpho
from morpho.runs.setting_up import set_up
from morpho.settings.lookup import class_named
from tests.helpers import cli, set_flags
from tests.plugins import Chain, Ramp

TINY = {"seed": 3, "population": 2, "generations": 1, "steps": 60, "retests": 2}


class Hasty(class_named(morpho.Engine, "pybullet")):
    """An engine with half the gravity, which names its own judge."""

    preset = MappingProxyType({"judge_engine": "pybullet"})

    def build(self, robot, world, nudge):
        return super().build(robot, world.model_copy(update={"gravity": world.gravity / 2}), nudge)


def assert_judged_as_evaluated(run, judge="pybullet"):
    summary, evaluation = run.summary(), morpho.evaluate(run.best(), engine=judge)
    assert summary["judge_engine"] == judge
    assert summary["judge_retest"] == evaluation.retest != summary["retest"]
    assert summary["judge_retest_metres"] == evaluation.retest_metres


@pytest.mark.parametrize(
    "settings",
    [
        {"task": "steer"},
        {"task": "efficiency"},
        {"engine": "soft", "judge_engine": "PyBullet"},
        {"encoding": Chain(2)},
        {"fitness": lambda trajectory: trajectory["angles"].std(), "inputs": [Ramp(2)], "workers": 2},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_the_judge_gives_the_retest_that_evaluate_does(settings, tmp_path):
    assert_judged_as_evaluated(morpho.evolve(out=tmp_path, **TINY | {"engine": Hasty} | settings))


@pytest.mark.usefixtures("quick_reports")
def test_the_summary_the_table_and_the_report_give_it(tmp_path):
    flags = set_flags(TINY | {"engine": "hasty", "task": "jump"})[2:]
    header = cli("search", "--seeds", 3, "--out", tmp_path, *flags).stdout.splitlines()[0]
    assert "judge_retest" in header.split()
    run = morpho.Run(tmp_path / "seed-3")
    assert re.search(r"^PyBullet .*, by the same retest", cli("resume", run.folder).stdout, re.MULTILINE)
    assert "In PyBullet" in morpho.report(run).read_text(encoding="utf-8")
    evaluated = json.loads(cli("evaluate", run.folder, "--engine", "pybullet", "--json").stdout)
    assert evaluated["retest"] == run.summary()["judge_retest"]
    assert "judge_retest" not in evaluated


def test_a_judge_can_be_turned_off_and_is_not_inherited(tmp_path):
    for off in ("none", "None", None, "hasty"):
        assert not set_up([{"engine": Hasty, "judge_engine": off}], None).settings.has_judge
    run = morpho.evolve(out=tmp_path / "judged", judge_engine="hasty", **TINY)
    assert_judged_as_evaluated(run, "hasty")
    assert "judge_engine" not in morpho.evolve(out=tmp_path / "next", start=run, **TINY).summary()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"judge_engine": "pybulet"}, "did you mean pybullet"),
        ({"judge_engine": "pybullet", "preset": "voxels"}, "cannot run a voxel robot"),
        ({"judge_engine": "mujoco"}, "mujoco, which is an extra"),
    ],
)
def test_a_judge_that_cannot_run_the_robots_is_refused_at_once(settings, message, tmp_path, monkeypatch):
    monkeypatch.setattr("morpho.support.errors.find_spec", lambda module: None)
    with pytest.raises(morpho.MorphoError, match=f"judge_engine=none: .*{message}"):
        morpho.evolve(out=tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"terrain": "rough", "block_side": 0.05}, "block_side"),
        ({"fitness": lambda trajectory: trajectory["shape"][-1, 0, 0, 0, 0, 2]}, "IndexError"),
    ],
)
def test_a_champion_that_the_judge_cannot_take_is_still_saved(settings, cause, tmp_path):
    with pytest.warns(morpho.MorphoNote, match=f"no retest in pybullet: .*{cause}"):
        run = morpho.evolve(out=tmp_path, engine="soft", judge_engine="pybullet", **TINY, **settings)
    assert run.is_finished and run.summary()["judge_retest"] is None
