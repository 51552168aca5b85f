import pytest
from PIL import Image

from morpho.life.session import open_session
from morpho.life.storage import load_game
from morpho.life.window import Window
from tests.helpers import cli


def test_a_user_draws_steps_saves_rewinds_and_loads(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    session = open_session(None, None, 0, tmp_path / "game.json", {"size": 10})
    window = Window(session)
    import pygame

    def key(name):
        return pygame.Event(pygame.KEYDOWN, key=pygame.key.key_code(name))

    def click(x, y):
        return pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(x, y), button=1)

    def user():
        yield from [key("c"), click(140, 250)]
        yield from (
            pygame.Event(pygame.MOUSEMOTION, pos=(x, 250), buttons=(1, 0, 0)) for x in (150, 200, 250)
        )
        assert session.game.board[4].tolist() == [0, 0, 1, 1, 1, 0, 0, 0, 0, 0]
        yield click(175, 620)  # the Step button
        assert pygame.display.get_surface().get_at((196, 196)).g > 200  # the blinker now stands upright
        yield from [key("s"), key("left"), click(10, 10), key("s"), key("space")]
        while session.game.generation < 3:
            yield wait()
        yield from [key("l")]
        assert (session.game.board[0, 0], session.is_playing) == (1, False)
        pygame.event.clear()
        assert wait(400).type == pygame.NOEVENT  # nothing wakes a paused window
        yield pygame.Event(pygame.QUIT)

    wait = pygame.event.wait
    monkeypatch.setattr(window, "_next_event", user().__next__)
    window.run()
    assert [load_game(tmp_path / name).last_generation for name in ("game.json", "game-2.json")] == [1, 0]


def test_an_agent_s_game_is_written_as_a_gif_with_its_flips_marked(tmp_path):
    cli(
        "life",
        "play",
        "--agent",
        "lookahead",
        "--seed",
        1,
        "--set",
        "steps=12",
        "--out",
        tmp_path / "game.gif",
    )
    with Image.open(tmp_path / "game.gif") as gif:
        assert gif.n_frames == 13
        assert (255, 150, 60) in [colour for _, colour in gif.convert("RGB").getcolors()]


@pytest.mark.parametrize(
    ("arguments", "message"), [("play --set sise=4", "did you mean size"), ("compare x", "no file")]
)
def test_bad_input_gets_one_line(arguments, message):
    [line] = cli("life", *arguments.split()).stderr.splitlines()
    assert message in line
