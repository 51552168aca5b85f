"""Showing a controller's first retest episode, as its Gymnasium environment draws it."""

from collections.abc import Iterator

from PIL import Image

from morpho.control.champion import Controller
from morpho.support.display import open_display
from morpho.support.errors import MorphoError
from morpho.support.silence import silenced


def episode_pictures(controller: Controller, per_second: float) -> Iterator[Image.Image]:
    """Yield `per_second` pictures for each second of the episode, so that they play in real time."""
    _require_mode(controller, "rgb_array")
    shown = 0
    for count, env in enumerate(controller.problem.watch(controller.genome, 0, "rgb_array")):
        while shown <= count * per_second / env.metadata.get("render_fps", 30):
            shown += 1
            with silenced():  # SDL complains of each kind of screen that it does not find
                pixels = env.render()
            yield Image.fromarray(pixels).convert("RGB")


def show_episode(controller: Controller) -> None:
    """Play the episode in the environment's own window, until it ends or the window is closed."""
    _require_mode(controller, "human")
    pygame = open_display("control", "add `--video walk.gif` to write a video")
    for _ in controller.problem.watch(controller.genome, 0, "human"):
        if pygame.event.get(pygame.QUIT):
            break


def _require_mode(controller: Controller, mode: str) -> None:
    with controller.problem.environment.make() as env:
        if mode not in env.metadata.get("render_modes", ()):
            raise MorphoError(
                f"{controller.settings.env} has no {mode} render mode; try --video, or `morpho report`"
            )
