"""The pygame window of `morpho life play`. It redraws only when something has changed."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from morpho.life.pictures import SIDE, picture_of
from morpho.life.session import Session
from morpho.support.display import open_display
from morpho.support.errors import MorphoError

_MILLISECONDS_A_GENERATION, _MILLISECONDS_ASLEEP = 120, 25
_TOOLBAR_HEIGHT, _BUTTON_HEIGHT = 84, 46
_BACKGROUND_COLOUR, _BUTTON_COLOUR, _TEXT_COLOUR, _HINT_COLOUR = "#f5f6f9", "#dfe5f0", "#1c2433", "#667085"


class Window:
    """A window that shows a session's board, with a button and a key for each command."""

    def __init__(self, session: Session) -> None:
        self._pygame = pygame = open_display("life", "add `--out game.gif` to write a GIF instead")
        pygame.font.init()
        pygame.display.set_caption("morpho life")
        self._session, self._screen = session, pygame.display.set_mode((SIDE, SIDE + _TOOLBAR_HEIGHT))
        self._fonts = pygame.font.Font(None, 22), pygame.font.Font(None, 17)
        self._tick, self._is_ticking = pygame.event.custom_type(), False
        self._drag_state = 0  # dragging makes cells alive (1) or dead (0)
        self._commands: dict[str, tuple[str, Callable[[], object]]] = {
            "space": ("Play", session.toggle),
            "left": ("Back", session.rewind),
            "right": ("Step", session.step),
            "c": ("Clear", session.clear),
            "r": ("Random", session.scatter),
            "s": ("Save", session.save),
            "l": ("Load", session.load),
            "g": ("GIF", session.save_gif),
        }
        pygame.key.set_repeat(300, 60)

    def run(self) -> None:
        """Handle events until the user closes the window or presses Escape."""
        pygame = self._pygame
        try:
            self._draw()
            while (event := self._next_event()).type != pygame.QUIT and getattr(
                event, "key", 0
            ) != pygame.K_ESCAPE:
                try:
                    has_changed = self._handle(event)
                except (MorphoError, OSError) as error:
                    self._session.message, has_changed = str(error), True
                if self._is_ticking != self._session.is_playing:
                    self._is_ticking = self._session.is_playing
                    pygame.time.set_timer(self._tick, _MILLISECONDS_A_GENERATION * self._is_ticking)
                if has_changed:
                    self._draw()
        finally:
            pygame.quit()

    def _next_event(self) -> Any:
        # pygame's own wait wakes a thousand times a second, which costs 1% of a core.
        while not (self._is_ticking or self._pygame.event.peek()):
            self._pygame.time.wait(_MILLISECONDS_ASLEEP)
        return self._pygame.event.wait()

    def _handle(self, event: Any) -> bool:
        """Act on one event, and return whether the window must be redrawn."""
        pygame, session = self._pygame, self._session
        is_click = event.type == pygame.MOUSEBUTTONDOWN and event.button == 1
        if event.type == self._tick and session.is_playing:
            session.is_playing = session.step()
            pygame.event.clear(self._tick)  # or a slow board would fall ever further behind
        elif event.type == pygame.KEYDOWN and pygame.key.name(event.key) in self._commands:
            self._commands[pygame.key.name(event.key)][1]()
        elif is_click and event.pos[1] >= SIDE + _TOOLBAR_HEIGHT - _BUTTON_HEIGHT:
            list(self._commands.values())[event.pos[0] * len(self._commands) // SIDE][1]()
        elif is_click or (event.type == pygame.MOUSEMOTION and event.buttons[0]):
            self._edit_cell(event.pos[0], event.pos[1], is_click)
        elif event.type == pygame.DROPFILE:
            session.load(Path(event.file))
        else:
            return bool(event.type == pygame.WINDOWEXPOSED)
        return True

    def _edit_cell(self, x: int, y: int, is_first: bool) -> None:
        """Edit the cell under the mouse. A click flips it, and a drag gives other cells the same state."""
        game = self._session.game
        row, column = (place * max(game.shape) // SIDE for place in (y, x))
        if 0 <= row < game.shape[0] and 0 <= column < game.shape[1]:
            is_alive = int(game.board[row, column])
            self._drag_state = 1 - is_alive if is_first else self._drag_state
            if is_alive != self._drag_state:
                game.flip(row, column)

    def _draw(self) -> None:
        pygame, session, screen = self._pygame, self._session, self._screen
        game, (large, small) = session.game, self._fonts
        flips = game.flips_at(game.generation)
        if session.agent and game.generation and not flips:
            flips = game.flips_at(game.generation - 1)  # the move that led here
        picture = picture_of(game.board, flips).convert("RGB")
        size = [side * SIDE // max(picture.size) for side in picture.size]
        screen.fill(_BACKGROUND_COLOUR)
        screen.blit(
            pygame.transform.scale(pygame.image.frombytes(picture.tobytes(), picture.size, "RGB"), size),
            (0, 0),
        )
        status = f"Generation {game.generation} of {game.last_generation}    {game.board.sum()} alive"
        screen.blit(large.render(status, True, _TEXT_COLOUR), (8, SIDE + 5))
        screen.blit(small.render(session.message, True, _HINT_COLOUR), (8, SIDE + 23))
        width = SIDE // len(self._commands)
        for place, (key, (label, _)) in enumerate(self._commands.items()):
            box = pygame.Rect(
                place * width, SIDE + _TOOLBAR_HEIGHT - _BUTTON_HEIGHT, width, _BUTTON_HEIGHT
            ).inflate(-6, -6)
            pygame.draw.rect(screen, _BUTTON_COLOUR, box, border_radius=6)
            name = large.render(
                "Pause" if key == "space" and session.is_playing else label, True, _TEXT_COLOUR
            )
            hint = small.render(key, True, _HINT_COLOUR)
            screen.blit(name, name.get_rect(center=(box.centerx, box.top + 14)))
            screen.blit(hint, hint.get_rect(center=(box.centerx, box.top + 30)))
        pygame.display.flip()
