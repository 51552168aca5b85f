"""Drawing boards as pictures, for the window, for GIFs and for Gymnasium."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from morpho.life.game import Board, Cell, Game
from morpho.support.files import write_whole

SIDE = 560
_DEAD, _ALIVE, _GRID, _MARK = range(4)
_PALETTE = [22, 33, 58, 110, 220, 160, 38, 52, 84, 255, 150, 60]
_MOST_FRAMES = 2000


def picture_of(board: Board, flips: Sequence[Cell] = ()) -> Image.Image:
    """Draw a board, with an orange ring round each cell in `flips`."""
    scale = max(SIDE // max(board.shape), 1)
    pixels = board.repeat(scale, axis=0).repeat(scale, axis=1)
    if scale > 4:
        pixels[::scale] = pixels[:, ::scale] = np.uint8(_GRID)
    picture = Image.fromarray(pixels)
    picture.putpalette(_PALETTE)
    for row, column in flips:
        box = (column * scale, row * scale, (column + 1) * scale, (row + 1) * scale)
        ImageDraw.Draw(picture).rectangle(box, outline=_MARK, width=max(scale // 8, 1))
    return picture


def write_gif(game: Game, path: Path) -> None:
    """Write the first 2000 recorded generations of a game as an animated GIF."""
    generations = range(min(game.last_generation + 1, _MOST_FRAMES))
    frames = (picture_of(game.board_at(each), game.flips_at(each)) for each in generations)
    content = io.BytesIO()
    next(frames).save(content, "gif", save_all=True, append_images=frames, duration=120, loop=0)
    write_whole(Path(path), content.getvalue())
