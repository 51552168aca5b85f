"""Playbacks in the PyBullet window, in real time."""

import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from morpho.errors import MorphoError
from morpho.physics.quiet import pybullet as pb
from morpho.physics.quiet import silenced
from morpho.views.playback import Playback
from morpho.views.scene import SKY_COLOUR, Scene

_FRAME_SECONDS = 1 / 60
_SECONDS_ON_LAST_FRAME = 1.0
_PITCH = -18
_OPTIONS = " ".join(
    f"--background_color_{name}={level}"
    for name, level in zip(("red", "green", "blue"), SKY_COLOUR, strict=True)
)


def show_in_window(playbacks: Iterable[Playback]) -> None:
    """Play each in turn. Closing the window ends the show."""
    _require_display()
    with silenced():
        client = pb.connect(pb.GUI, options=_OPTIONS)
        pb.configureDebugVisualizer(pb.COV_ENABLE_GUI, 0, physicsClientId=client)
    try:
        for playback in playbacks:
            with silenced():
                _play(client, playback)
    except pb.error:
        if pb.isConnected(client):
            raise
    finally:
        with silenced(), suppress(pb.error):
            pb.disconnect(client)


def _require_display() -> None:
    # PyBullet ends the whole process when it cannot open a window, so another process finds out.
    trial = "import os, pybullet; pybullet.connect(pybullet.GUI, options='--width=8 --height=8'); os._exit(7)"
    if subprocess.run([sys.executable, "-c", trial], capture_output=True, check=False).returncode != 7:
        raise MorphoError(
            "there is no display that can open a window; add `--video walk.gif` to write a video"
        )


def _play(client: int, playback: Playback) -> None:
    # With drawing on, each new shape would wait for a frame.
    pb.configureDebugVisualizer(pb.COV_ENABLE_RENDERING, 0, physicsClientId=client)
    scene = Scene(client, playback)
    scene.show(0)
    pb.resetDebugVisualizerCamera(2.0 * playback.radius, playback.yaw, _PITCH, playback.focus(0), client)
    pb.configureDebugVisualizer(shadowMapWorldSize=round(2 * playback.radius) + 1, physicsClientId=client)
    pb.configureDebugVisualizer(pb.COV_ENABLE_RENDERING, 1, physicsClientId=client)
    began = time.monotonic()
    while (elapsed := time.monotonic() - began) < playback.seconds + _SECONDS_ON_LAST_FRAME:
        frame = playback.frame_at(elapsed)
        scene.show(frame)
        # Only the focus follows the robot; the user may orbit and zoom meanwhile.
        yaw, pitch, distance = pb.getDebugVisualizerCamera(client)[8:11]
        pb.resetDebugVisualizerCamera(distance, yaw, pitch, playback.focus(frame), client)
        time.sleep(_FRAME_SECONDS - (time.monotonic() - began) % _FRAME_SECONDS)
