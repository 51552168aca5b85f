"""Files of each format version, as the release that wrote them left them. Never write them again."""

import json
import pickle
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import morpho
from morpho.anatomy.robot import Piece
from morpho.life.storage import load_agent, load_game

STORED = Path(__file__).parent / "stored"


def floats_in(plain):
    """Return every float in nested dicts, lists and tuples."""
    if isinstance(plain, dict):
        return floats_in(list(plain.values()))
    if isinstance(plain, list | tuple):
        return {number for part in plain for number in floats_in(part)}
    return {plain} if isinstance(plain, float) else set()


def saved_floats(champion, path):
    champion.save(path)
    return floats_in(pickle.loads(path.read_bytes())["genome"])


def rows_in(folder, columns):
    """Read a store's children without morpho, so that what morpho reads has something to be compared with."""
    with closing(sqlite3.connect(folder / "run.sqlite")) as database:
        return database.execute(f"SELECT {columns} FROM children ORDER BY serial").fetchall()


@pytest.mark.parametrize(
    "folder",
    sorted(path.parent for path in STORED.glob("*/*/run.sqlite")),
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def test_a_stored_run_opens_whole(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "run")
    rows, genomes = rows_in(copy, "serial, parent, fitness, fate"), rows_in(copy, "genome")
    file = pickle.loads((copy / "champion.pkl").read_bytes())

    run = morpho.Run(copy)
    champion = morpho.load(run.champion)
    assert run.is_finished
    assert [(child.serial, child.parent, child.fitness, child.fate) for child in run.children()] == rows
    assert len(run.history()) == run.totals.children == 12
    assert (champion.serial, champion.fitness) == (file["origin"]["serial"], file["fitness"])
    assert run.summary()["retest"] == pytest.approx(sum(file["retest"]["fitnesses"]) / 2)
    assert run.from_row(run.store.child(champion.serial)).genome == champion.genome
    assert saved_floats(champion, tmp_path / "again.pkl") >= floats_in(file["genome"]) != set()

    kept = [json.loads(text) for (text,) in genomes if text]
    revived = [run.from_row(child) for child in run.store.kept()]
    for each, plain in zip(revived, kept, strict=True):
        assert saved_floats(each, tmp_path / "again.pkl") >= floats_in(plain)
    if isinstance(getattr(champion, "robot", None), morpho.VoxelRobot):
        assert run.history().voxels.dropna().tolist() == [each.robot.voxels.count for each in revived]
        # The default palette is not stored, so this is what every release must take it to be.
        palette = [
            (each.youngs_modulus, each.amplitude, each.phase) for each in champion.robot.voxels.palette
        ]
        assert palette == [(1e4, 0, 0), (5e4, 0, 0), (1e4, 0.14, 0), (1e4, 0.14, 0.5)]
        assert morpho.evaluate(champion).fitness == pytest.approx(champion.fitness, abs=1e-6)
    elif isinstance(champion, morpho.Champion):
        sizes = [len(plain["body"]) for plain in kept]
        assert run.history().links.dropna().tolist() == [len(each.robot.links) for each in revived] == sizes


def test_a_soft_robot_from_before_the_least_damping_keeps_its_own():
    stored = morpho.load(STORED / "format-1/soft")
    assert stored.settings.least_damping == morpho.load("wobbler").settings.least_damping == 0
    assert morpho.load(STORED / "format-1/rigid", engine="soft").settings.least_damping == 0.25


def test_an_imported_robot_of_each_format_has_its_shapes_and_scenery():
    first, second = (morpho.load(STORED / f"format-{number}/imported").robot for number in (1, 2))
    assert [link.pieces for link in first.links] == [
        (Piece("box", (1, 1, 1), centre),) for centre in [(1.5, 0.3, 1.5), (0.5, 0.3, 0.5), (2.5, 0.3, 0.5)]
    ]
    assert [piece.shape for piece in second.links[2].pieces] == ["sphere", "box"]
    assert (len(second.scenery.ground), second.scenery.props[0].pose.xyz) == (2, (8, 8, 0.5))


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("folder", sorted(STORED.glob("*/unfinished/*")), ids=lambda path: path.name)
def test_an_unfinished_run_of_an_earlier_release_resumes(folder, tmp_path):
    run = morpho.Run(shutil.copytree(folder, tmp_path / "run"))
    stored_rows, rows = rows_in(run.folder, "serial, fitness"), run.children()
    assert [(child.serial, child.fitness) for child in rows] == stored_rows
    assert rows and not run.is_finished
    with pytest.warns(morpho.MorphoNote, match="moved from morpho"):
        run = morpho.resume(run)
    assert run.children()[: len(rows)] == rows != run.children()
    assert morpho.evaluate(run.champion).fitness == run.summary()["fitness"]


def test_stored_life_files_open():
    game = load_game(STORED / "format-1/life-game.json")
    assert (game.last_generation, game.flips_at(1), game.board.sum()) == (2, [(0, 3)], 5)
    assert load_agent(STORED / "format-1/life-agent.json").settings.size == 4
