"""Files of each format version, as the release that wrote them left them. Never write them again."""

import shutil
from pathlib import Path

import pytest

import morpho
from morpho.life.storage import load_agent, load_game

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    "folder", sorted(path.parent for path in STORED.glob("*/*/run.sqlite")), ids=lambda path: path.name
)
def test_a_stored_run_opens_whole(folder, tmp_path):
    run = morpho.Run(shutil.copytree(folder, tmp_path / "run"))
    champion = morpho.load(run.champion)
    assert run.is_finished
    assert len(run.history()) == run.totals.children == 12
    assert run.revive(run.store.child(champion.serial)).genome == champion.genome
    assert [run.revive(child).fitness for child in run.store.kept()] == [
        child.fitness for child in run.store.kept()
    ]
    assert run.summary()["retest"] == pytest.approx(sum(champion.retest.fitnesses) / 2)


def test_stored_life_files_open():
    game = load_game(STORED / "format-1/life-game.json")
    assert (game.last_generation, game.flips_at(1), game.board.sum()) == (2, [(0, 3)], 5)
    assert load_agent(STORED / "format-1/life-agent.json").settings.size == 4
