"""Starting pygame without its greeting, and checking that it has a screen."""

import os
from contextlib import suppress
from typing import Any

from morpho.support.errors import MorphoError, require_extra
from morpho.support.silence import silenced

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")


def open_display(extra: str, alternative: str) -> Any:
    """Start pygame's display and return the pygame module, or raise MorphoError if there is no screen.

    Without this check, SDL would silently draw to nowhere. `extra` names the optional install that provides
    pygame, and `alternative` tells the user what to do instead.
    """
    require_extra("pygame", extra)
    import pygame

    with suppress(pygame.error), silenced():
        pygame.display.init()
        if os.environ.get("SDL_VIDEODRIVER") or pygame.display.get_driver() not in ("offscreen", "dummy"):
            return pygame
    raise MorphoError(f"there is no display that can open a window; {alternative}")
