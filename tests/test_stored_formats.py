"""Files of each format version, as the release that wrote them left them. Never write them again."""

import shutil
from pathlib import Path

import pytest

import morpho
from morpho.anatomy.robot import Piece
from morpho.life.storage import load_agent, load_game

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    "folder",
    sorted(path.parent for path in STORED.glob("*/*/run.sqlite")),
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def test_a_stored_run_opens_whole(folder, tmp_path):
    run = morpho.Run(shutil.copytree(folder, tmp_path / "run"))
    champion = morpho.load(run.champion)
    assert run.is_finished
    assert len(run.history()) == run.totals.children == 12
    assert run.revive(run.store.child(champion.serial)).genome == champion.genome
    sizes = run.history().links.dropna().tolist() if isinstance(champion, morpho.Champion) else None
    genomes = [run.revive(child).genome for child in run.store.kept()]
    assert champion.genome in genomes
    assert sizes is None or [len(genome.body) for genome in genomes] == sizes
    assert run.summary()["retest"] == pytest.approx(sum(champion.retest.fitnesses) / 2)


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
    rows = run.children()
    assert rows and not run.is_finished
    with pytest.warns(morpho.MorphoNote, match="moved from morpho"):
        run = morpho.resume(run)
    assert run.children()[: len(rows)] == rows != run.children()
    assert morpho.evaluate(run.champion).fitness == run.summary()["fitness"]


def test_stored_life_files_open():
    game = load_game(STORED / "format-1/life-game.json")
    assert (game.last_generation, game.flips_at(1), game.board.sum()) == (2, [(0, 3)], 5)
    assert load_agent(STORED / "format-1/life-agent.json").settings.size == 4
