"""Playing stages in the PyBullet window, in real time or in slow motion."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress

from morpho.parallel.worker import Worker, WorkerLost
from morpho.support.errors import MorphoError
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.support.silence import silenced
from morpho.views.scene import SKY_COLOUR, Scene, add_visual, place
from morpho.views.stage import Stage
from morpho.views.voxel_skin import VoxelSkin

_FRAME_SECONDS = 1 / 60
_SECONDS_ON_LAST_FRAME = 1.0
_CLIENT = 0  # the window's process has no other
_OPTIONS = " ".join(
    f"--background_color_{name}={level}"
    for name, level in zip(("red", "green", "blue"), SKY_COLOUR, strict=True)
)


def show_in_window(stages: Iterable[Stage]) -> None:
    """Play each stage in turn, until the last one ends or the user closes the window."""
    # PyBullet ends its process when the window closes or cannot open, so it gets a process of its own.
    with closing(Worker()) as window:
        if not _survives(window, _open):
            raise MorphoError(
                "there is no display that can open a window; add `--video walk.gif` to write a video"
            )
        for stage in stages:
            if not _survives(window, _play_until_closed, stage):
                break


def _survives(window: Worker, function: Callable[..., bool], *arguments: object) -> bool:
    """Call a function in the window's process, and return whether the window is still open afterwards."""
    with suppress(WorkerLost):
        return window.call(function, *arguments)
    return False


def _open(shared: None) -> bool:
    with silenced():
        return bool(pb.connect(pb.GUI, options=_OPTIONS) == _CLIENT)


def _play_until_closed(shared: None, stage: Stage) -> bool:
    try:
        with silenced():
            _play(_CLIENT, stage)
    except pb.error:
        if pb.isConnected(_CLIENT):
            raise
    return bool(pb.isConnected(_CLIENT))


def _play(client: int, stage: Stage) -> None:
    pb.configureDebugVisualizer(pb.COV_ENABLE_GUI, 0, physicsClientId=client)
    # With drawing on, each new shape would wait for a frame.
    pb.configureDebugVisualizer(pb.COV_ENABLE_RENDERING, 0, physicsClientId=client)
    show = _add_scene(client, stage)
    show(0)
    texts = [lane.playback.label for lane in stage.lanes]
    texts[0] = ", ".join(filter(None, [texts[0], stage.speed_note]))
    labels = {_add_label(client, text): lane for text, lane in zip(texts, stage.lanes, strict=True) if text}
    radius = max(stage.radius(0), stage.radius(stage.seconds))
    pb.resetDebugVisualizerCamera(2.0 * radius, stage.yaw, stage.pitch, stage.focus(0), client)
    pb.configureDebugVisualizer(shadowMapWorldSize=round(2 * radius) + 1, physicsClientId=client)
    pb.configureDebugVisualizer(pb.COV_ENABLE_RENDERING, 1, physicsClientId=client)
    _wait_for_first_frame(client)
    began = time.monotonic()
    while (elapsed := time.monotonic() - began) < stage.seconds * stage.slowdown + _SECONDS_ON_LAST_FRAME:
        show(now := elapsed / stage.slowdown)
        for label, lane in labels.items():
            x, y, z = lane.focus(now)
            place(client, label, (x, y, z + lane.radius))
        # Only the focus follows the robots; the user may orbit and zoom meanwhile.
        yaw, pitch, distance = pb.getDebugVisualizerCamera(client)[8:11]
        pb.resetDebugVisualizerCamera(distance, yaw, pitch, stage.focus(now), client)
        time.sleep(_FRAME_SECONDS - (time.monotonic() - began) % _FRAME_SECONDS)


def _add_scene(client: int, stage: Stage) -> Callable[[float], None]:
    """Add everything on a stage to the window, and return a function that poses it for a given time."""
    scene = Scene(client, stage)
    skin = VoxelSkin(client, len(faces[0])) if (faces := stage.voxel_faces(0)) else None

    def show(seconds: float) -> None:
        scene.show(seconds)
        if skin and (faces := stage.voxel_faces(seconds)):
            skin.show(*faces)

    return show


def _wait_for_first_frame(client: int) -> None:
    """Wait until the scene is on the screen, which on a slow display can take longer than a short episode.

    PyBullet draws in another thread, and has no call that waits for a frame. But that thread must answer
    each request to configure it, and it answers at most two before it draws.
    """
    for _ in range(3):
        time.sleep(_FRAME_SECONDS)  # it skips drawing unless some milliseconds have passed
        pb.configureDebugVisualizer(pb.COV_ENABLE_RENDERING, 1, physicsClientId=client)


def _add_label(client: int, text: str) -> int:
    """Add a text label, and return the id of the tiny body that carries it.

    Moving the text by itself would wait for a frame, and moving a body does not.
    """
    body = add_visual(client, pb.GEOM_BOX, SKY_COLOUR, halfExtents=[1e-3] * 3)
    pb.addUserDebugText(text, (0, 0, 0), (0.1, 0.1, 0.2), parentObjectUniqueId=body, physicsClientId=client)
    return body
