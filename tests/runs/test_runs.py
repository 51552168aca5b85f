import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

import morpho
from morpho.runs.new_run import locked
from morpho.views.recording import recording_of
from tests.helpers import SMALL


@pytest.fixture
def copied_run(small_run, tmp_path):
    return morpho.Run(shutil.copytree(small_run.folder, tmp_path / "copy"))


def execute(run, statement):
    with closing(sqlite3.connect(run.store.path)) as database, database:
        database.execute(statement)


def test_a_run_folder_holds_the_record(small_run):
    assert len(small_run.children()) == 3 * 13
    assert {"morpho", "pybullet", "numpy", "python"} <= small_run.store.get("versions").keys()
    assert Image.open(small_run.folder / "fitness.png").width > 500
    snapshots = sorted(small_run.folder.glob("snapshots/*/*.pkl"))
    for path, (generation, lineage) in zip(
        snapshots, [(g, n) for g in (0, 5, 10) for n in range(3)], strict=True
    ):
        robot = morpho.load(path)
        assert robot.genome == small_run.best(lineage, generation).genome
        assert morpho.evaluate(robot).fitness == robot.fitness


def test_the_champion_keeps_its_scored_trajectory(small_run):
    champion = morpho.load(small_run.champion)
    assert champion.scorer.judge(champion.trajectory).fitness == champion.fitness
    assert champion.fitness == min(child.fitness for child in small_run.children())


@pytest.mark.parametrize("workers", [1, 3])
def test_any_number_of_workers_gives_the_same_run(small_run, tmp_path, workers):
    run = morpho.evolve(out=tmp_path, workers=workers, **SMALL)
    assert run.children() == small_run.children()
    assert run.champion.read_bytes() == small_run.champion.read_bytes()


def test_an_extended_run_is_what_its_settings_say(small_run, copied_run, tmp_path):
    longer = morpho.resume(copied_run.folder, generations=20)
    assert longer.children()[:39] == small_run.children()
    again = morpho.evolve(out=tmp_path / "again", **longer.settings.plain())
    assert again.children() == longer.children()
    assert again.champion.read_bytes() == longer.champion.read_bytes()
    with pytest.raises(morpho.MorphoError, match="only be made longer"):
        morpho.resume(copied_run.folder, generations=19)


def test_resume_makes_missing_files_again(small_run, copied_run):
    copied_run.champion.unlink()
    (copied_run.folder / "snapshots/generation-0005/lineage-01.pkl").unlink()
    morpho.resume(copied_run.folder)
    for path in small_run.folder.rglob("*.pkl"):
        assert (copied_run.folder / path.relative_to(small_run.folder)).read_bytes() == path.read_bytes()


def test_a_run_whose_physics_has_changed_goes_on_and_stays_coherent(small_run, copied_run):
    execute(copied_run, "UPDATE run SET json = json_set(json, '$.gravity', 4) WHERE name = 'settings'")
    execute(copied_run, "UPDATE run SET json = json_set(json, '$.pybullet', '3.0') WHERE name = 'versions'")
    with pytest.warns(morpho.MorphoNote, match=r"moved from pybullet 3\.0 to .* may differ from an unbroken"):
        run = morpho.resume(copied_run.folder, generations=15)
    assert run.children()[:39] == small_run.children()
    [move] = run.moves
    assert (move.serial, move.generation, len(move.fitnesses)) == (39, 13, 3)
    assert run.summary()["fitness"] == run.totals.best_fitness == run.leaders(15)[0].fitness
    for path in [run.champion, *run.folder.glob("snapshots/generation-0015/*.pkl")]:
        robot = morpho.load(path)
        assert robot.versions == move.versions
        assert robot.problem.evaluate(robot.genome).fitness == robot.fitness

    before = run.best(generation=10)
    assert (before.fitness, before.versions["pybullet"]) == (small_run.best(generation=10).fitness, "3.0")
    with pytest.warns(morpho.MorphoNote, match=f"moves differently here.* scored {before.fitness}"):
        assert recording_of(before)["centre"].shape[1] == 3


def test_a_picture_that_fails_costs_no_champion(small_run, copied_run, monkeypatch):
    def crash(run):
        raise MemoryError

    copied_run.champion.unlink()
    monkeypatch.setattr("morpho.runs.evolving.plot_lineages", crash)
    with pytest.raises(MemoryError):
        morpho.resume(copied_run)
    assert copied_run.champion.read_bytes() == small_run.champion.read_bytes()
    with pytest.raises(MemoryError):  # the plot is older than the champion, so it is still owed
        morpho.resume(copied_run)


def test_a_run_is_never_overwritten(copied_run, tmp_path):
    with pytest.raises(morpho.MorphoError, match="already holds a run"):
        morpho.evolve(out=copied_run.folder, **SMALL)
    with pytest.raises(morpho.MorphoError, match="not empty"):
        morpho.evolve(out=tmp_path, **SMALL)
    with locked(copied_run.folder), pytest.raises(morpho.MorphoError, match="another search"):
        morpho.resume(copied_run.folder)


def test_a_newer_or_damaged_store_is_named_as_such(copied_run):
    execute(copied_run, "PRAGMA user_version = 99")
    with pytest.raises(morpho.MorphoError, match="newer morpho"):
        morpho.resume(copied_run.folder)
    copied_run.store.path.write_bytes(b"not a database" * 100)
    with pytest.raises(morpho.MorphoError, match="damaged"):
        morpho.resume(copied_run.folder)


@pytest.mark.usefixtures("in_process")
def test_diverged_robots_are_counted_and_never_win(tmp_path):
    run = morpho.evolve(out=tmp_path, **SMALL | {"max_speed": 0.4})
    diverged = [child for child in run.children() if child.fate == "diverged"]
    assert len(diverged) == run.summary()["diverged"] > 0
    assert all(child.genome is None for child in diverged if child.generation > 0)


def test_a_script_needs_no_main_guard_and_gets_fresh_folders(tmp_path):
    call = "print(morpho.evolve(seed=1, generations=1, population=1, steps=9, retests=1, workers=1).folder)\n"
    (tmp_path / "script.py").write_text("import morpho\n" + 2 * call)
    result = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout.split(), result.stderr) == (["runs/seed-1", "runs/seed-1_2"], "")


def test_numpy_integers_and_runs_are_good_arguments(small_run):
    for generation in np.arange(13):
        assert small_run.best(np.int64(1), generation).genome == small_run.best(1, int(generation)).genome
    assert morpho.load(small_run).genome == morpho.load(small_run.champion).genome
    with pytest.raises(morpho.MorphoError, match="whole number"):
        morpho.resume(small_run, workers=1.5)


def test_a_tilde_is_the_home_folder(small_run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    morpho.load(small_run).save("~/mine.pkl")
    assert morpho.export("~/mine.pkl", "~/files")[0].parent == tmp_path / "files"


def test_a_damaged_champion_is_made_again(small_run, copied_run):
    copied_run.champion.write_bytes(b"junk")
    assert morpho.load(copied_run).fitness == small_run.totals.best_fitness
    assert morpho.resume(copied_run).champion.read_bytes() == small_run.champion.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE run SET json = '{' WHERE name = 'settings'",
        "UPDATE run SET json = '5' WHERE name = 'settings'",
        "UPDATE run SET json = '{\"children\": \"x\"}' WHERE name = 'totals'",
        "UPDATE run SET json = '[999]' WHERE name = 'algorithm'",
        "DELETE FROM run WHERE name = 'totals'",
        "DELETE FROM children WHERE serial = 7",
        "UPDATE children SET genome = '{}' WHERE genome IS NOT NULL",
    ],
)
def test_damage_inside_a_store_is_named_as_such(copied_run, damage):
    execute(copied_run, damage)
    with pytest.raises(morpho.MorphoError, match=r"run\.sqlite is damaged"):
        morpho.resume(copied_run, generations=13)
