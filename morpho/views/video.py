"""Stages as a GIF or MP4, drawn without a display."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import imageio_ffmpeg

from morpho.errors import MorphoError
from morpho.files import partial_path
from morpho.views.camera import studio
from morpho.views.film import FRAMES_PER_SECOND, SIZE, film
from morpho.views.stage import Stage

_GIF_PALETTE = "split[a][b];[a]palettegen=max_colors=128[palette];[b][palette]paletteuse=dither=none"
_ENCODINGS = {
    ".gif": ["-vf", _GIF_PALETTE, "-f", "gif"],
    ".mp4": ["-vcodec", "libx264", "-crf", "18", "-pix_fmt", "yuv420p", "-f", "mp4"],
}
_INPUT = f"-f rawvideo -pix_fmt rgb24 -s {SIZE[0]}x{SIZE[1]} -r {FRAMES_PER_SECOND} -i -".split()


def write_video(stages: Iterable[Stage], path: Path) -> None:
    encoding = _ENCODINGS.get(path.suffix.lower())
    if encoding is None or path.is_dir():
        raise MorphoError(f"cannot write a video to {path}; give a file's name that ends in .gif or .mp4")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(path.resolve())
    partial.touch()  # fail now, and in plain words, if the folder is not writable
    # imageio-ffmpeg's own writer ignores ffmpeg's exit status, and would pass off a cut file as whole.
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "quiet", *_INPUT, *encoding, str(partial)]
    try:
        with (
            studio() as client,
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE) as encoder,
        ):
            assert encoder.stdin
            for stage in stages:
                encoder.stdin.writelines(picture.tobytes() for picture in film(client, stage))
        if encoder.wait():
            raise MorphoError(f"ffmpeg could not write {path}; check that the disk has room")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
