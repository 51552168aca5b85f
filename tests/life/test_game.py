import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.ndimage import convolve

from morpho import MorphoError
from morpho.life.game import Game, next_boards
from morpho.life.storage import load_game, save_game
from tests.helpers import SEEDS

GLIDER = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!\n"


def loaded(folder, text, size=8):
    (folder / "pattern").write_bytes(text.encode())
    return load_game(folder / "pattern", size)


@pytest.mark.parametrize(("text", "period"), [("OO\nOO", 1), ("!Name: Blinker\nOOO", 2), (GLIDER, 4 * 8)])
def test_known_patterns_come_home(text, period, tmp_path):
    game = loaded(tmp_path, text)
    game.advance(period)
    assert [(game.board_at(each) == game.board).all() for each in range(period)] == [True] + [False] * (
        period - 1
    )
    assert game.board.any()


@given(SEEDS, strategies.integers(1, 9), strategies.integers(1, 40))
def test_the_rule_holds_on_a_torus_of_any_size(seed, height, width):
    board = np.random.default_rng(seed).integers(0, 2, (height, width))
    neighbours = convolve(np.pad(board, 1, "wrap"), np.ones((3, 3)))[1:-1, 1:-1] - board
    assert (next_boards(board) == ((neighbours == 3) | (neighbours == 2) & (board == 1))).all()


def test_a_game_is_saved_loaded_rewound_and_branched(tmp_path):
    rng = np.random.default_rng(0)
    game = Game(rng.random((9, 14)) < 0.4)
    for _ in range(20):
        game.flip(*rng.integers(9, size=2))
        game.advance()
    save_game(game, tmp_path / "game.json")
    again = load_game(tmp_path / "game.json")
    again.advance(20)
    assert all(
        (again.board_at(n) == game.board_at(n)).all() and again.flips_at(n) == game.flips_at(n)
        for n in range(21)
    )
    again.rewind(15)
    assert (again.board == game.board_at(5)).all()
    again.flip(0, 0)
    assert (again.last_generation, (again.board != game.board_at(5)).sum()) == (5, 1)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + GLIDER.replace("\n", "\r\n"),
        GLIDER.upper(),
        "x=3,y=3\nbo$2b\no$ 3o\n!\nfound in 1969",
        "!c\n.O\n..O  \nOOO\n\n",
        ".*.\n..*\n***",
    ],
)
def test_a_pattern_reads_the_same_however_it_is_written(text, tmp_path):
    assert (loaded(tmp_path, text).board == loaded(tmp_path, GLIDER).board).all()


GAME = '{"format": "morpho-life-game", "version": 1, "start": ["..", ".O"], "flips": [[[0, 1]]]}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GLIDER.replace("!", ""), "cut short"),
        (GLIDER.replace("B3/", "B36/"), "rule is B36/S23"),
        (GLIDER.replace("3o", "4o"), "row 3 runs outside"),
        (GLIDER.replace("2bo", "2bq"), "row 2 has 'q'"),
        (GLIDER.replace("x = 3", "x = 999999"), "up to 4096"),
        ("bob$2bo$3o!", "start RLE with"),
        ("O" * 9, "a board of 9"),
        ("", "no cells"),
        ("#Life 1.05\n#P -9 0\n**\n#P 9 0\n**", "save it as RLE"),
        ("#r 23/36\nx = 1, y = 1\no!", "rule is 23/36"),
        ("!Name: x\nx = 3, y = 3\nbo$", "cut short"),
        (GAME[:-9], "damaged"),
        (GAME.replace("[0, 1]", "[0, 2]"), "off the board"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message, tmp_path):
    with pytest.raises(MorphoError, match=message):
        loaded(tmp_path, text)
