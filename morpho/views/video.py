"""Playbacks as a GIF or MP4, drawn without a display."""

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from morpho.errors import MorphoError
from morpho.files import partial_path
from morpho.physics.quiet import pybullet as pb
from morpho.views.playback import Playback
from morpho.views.scene import SKY_COLOUR, Scene

_WIDTH, _HEIGHT = 640, 368
_FRAMES_PER_SECOND = 25  # a GIF's frame time is a whole number of centiseconds
_FIELD_OF_VIEW = 50
_PITCH = -17
_TOWARD_LIGHT = np.array([0.7, 0.25, 1.0])
_SHADOW_BRIGHTNESS = 0.72
_GIF_PALETTE = "split[a][b];[a]palettegen=max_colors=128[palette];[b][palette]paletteuse=dither=none"
_ENCODINGS = {
    ".gif": ["-vf", _GIF_PALETTE, "-f", "gif"],
    ".mp4": ["-vcodec", "libx264", "-crf", "18", "-pix_fmt", "yuv420p", "-f", "mp4"],
}
_INPUT = f"-f rawvideo -pix_fmt rgb24 -s {_WIDTH}x{_HEIGHT} -r {_FRAMES_PER_SECOND} -i -".split()


def write_video(playbacks: Iterable[Playback], path: Path) -> None:
    encoding = _ENCODINGS.get(path.suffix.lower())
    if encoding is None or path.is_dir():
        raise MorphoError(f"cannot write a video to {path}; give a file's name that ends in .gif or .mp4")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(path.resolve())
    partial.touch()  # fail now, and in plain words, if the folder is not writable
    # imageio-ffmpeg's own writer ignores ffmpeg's exit status, and would pass off a cut file as whole.
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "quiet", *_INPUT, *encoding, str(partial)]
    client = pb.connect(pb.DIRECT)
    try:
        with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
            assert encoder.stdin
            for playback in playbacks:
                encoder.stdin.writelines(picture.tobytes() for picture in _pictures(client, playback))
        if encoder.wait():
            raise MorphoError(f"ffmpeg could not write {path}; check that the disk has room")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        pb.disconnect(client)


def _pictures(client: int, playback: Playback) -> Iterator[NDArray[np.uint8]]:
    scene = Scene(client, playback)
    distance = 2.6 * playback.radius
    lens = pb.computeProjectionMatrixFOV(_FIELD_OF_VIEW, _WIDTH / _HEIGHT, distance / 20, distance + 500)
    for count in range(int(playback.seconds * _FRAMES_PER_SECOND) + 1):
        frame = playback.frame_at(count / _FRAMES_PER_SECOND)
        scene.show(frame)
        view = pb.computeViewMatrixFromYawPitchRoll(
            playback.focus(frame), distance, playback.yaw, _PITCH, 0, 2
        )
        _, _, colours, _, bodies = pb.getCameraImage(
            _WIDTH, _HEIGHT, view, lens, lightDirection=_TOWARD_LIGHT.tolist(), physicsClientId=client
        )
        picture = np.asarray(colours, np.uint8).reshape(_HEIGHT, _WIDTH, 4)[..., :3].copy()
        bodies = np.reshape(bodies, (_HEIGHT, _WIDTH))
        picture[bodies < 0] = np.multiply(SKY_COLOUR, 255)
        camera = np.reshape(view, (4, 4)) @ np.reshape(lens, (4, 4))
        faces = playback.vertices(frame)[:, playback.surface.quads].reshape(-1, 4, 3)
        shaded = _shadow(faces, camera) & np.isin(bodies, scene.tiles)
        picture[shaded] = picture[shaded] * _SHADOW_BRIGHTNESS
        yield picture


def _shadow(faces: NDArray[np.float64], camera: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The pixels where `faces` shade the ground. PyBullet's own shadows only work near the origin."""
    on_ground = faces - faces[..., 2:] * _TOWARD_LIGHT
    projected = on_ground @ camera[:3] + camera[3]
    projected = projected[(projected[..., 3] > 0).all(axis=1)]
    pixels = (projected[..., :2] / projected[..., 3:] * (1, -1) + 1) * (_WIDTH / 2, _HEIGHT / 2)
    mask = Image.new("1", (_WIDTH, _HEIGHT))
    draw = ImageDraw.Draw(mask)
    for polygon in pixels:
        draw.polygon(polygon.ravel().tolist(), fill=1)
    return np.asarray(mask)
