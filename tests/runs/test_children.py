"""Getting back the children that a run did not keep."""

import shutil
import sqlite3

import pytest

import morpho
from tests.helpers import cli


def test_a_loser_scores_as_its_row_says(small_run):
    losers = [row for row in small_run.children() if row.fate == "lost"]
    for row in losers[:: len(losers) // 3]:
        child = small_run.child(row.serial)
        assert morpho.evaluate(child).fitness == child.fitness == row.fitness
        assert [each.serial for each in small_run.ancestry(row.serial)[-2:]] == [row.parent, row.serial]


def test_history_describes_every_body_that_was_made(small_run):
    history = small_run.history(descriptors=True)
    assert (history.height.isna() == (history.fate == "aborted")).all()
    assert history.links[history.fate == "kept"].equals(small_run.history().links.dropna())
    assert (history.mass == history.links).all()
    own = small_run.history(descriptors=lambda robot: {"joints": len(robot.joints)})
    assert own.joints.equals(history.links - 1)


def test_the_body_descriptors_of_a_known_robot():
    leg = {"size": [1, 1, 2], "face": "-z", "axis": "y", "parent": "torso"}
    foot = {"size": [1, 3, 1], "face": "-z", "axis": "y", "parent": "left", "sensor": True}
    links = {"torso": {"size": [5, 1, 1]}, "left": leg | {"offset": [2, 0, 0]}, "right": leg, "foot": foot}
    robot = morpho.load({"links": links}, link_mass=2)
    counts = {"links": 4, "sensors": 1, "hidden_neurons": 1, "limbs": 2, "depth": 2}
    expected = counts | {"mass": 8, "length": 5, "width": 3, "height": 4}
    assert robot.problem.measurements(robot.genome) == pytest.approx(expected)


def test_a_child_that_never_was_is_refused(small_run):
    aborted = next(row.serial for row in small_run.children() if row.fate == "aborted")
    for serial, message in [(aborted, "was aborted"), (10**6, "choose from 0 to 38"), (-1, "no child")]:
        with pytest.raises(morpho.MorphoError, match=message):
            small_run.child(serial)


def test_a_child_that_would_come_out_otherwise_is_refused(small_run, tmp_path):
    run = morpho.Run(shutil.copytree(small_run, tmp_path / "run"))
    with sqlite3.connect(run.store.path) as database:
        database.execute("UPDATE run SET json = json_set(json, '$.max_weight', 2.0) WHERE name = 'settings'")
    with pytest.raises(morpho.MorphoError, match="comes out differently"):
        run.child(next(row.serial for row in run.children() if row.fate == "lost"))


def test_children_race_from_the_command_line(small_run, monkeypatch):
    serials, stages = [row.serial for row in small_run.children() if row.fate == "lost"][:2], []
    monkeypatch.setattr("morpho.views.replay.show_in_window", stages.extend)
    assert cli("replay", small_run.folder, "--child", ",".join(map(str, serials))).returncode == 0
    assert [lane.playback.champion.serial for lane in stages[0].lanes] == serials
