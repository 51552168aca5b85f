"""Writing pictures as a GIF or an MP4."""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import imageio_ffmpeg
from PIL import Image

from morpho.support.errors import MorphoError
from morpho.support.files import partial_path

FRAMES_PER_SECOND = 25  # a GIF's frame time is a whole number of centiseconds
_GIF_PALETTE = "split[a][b];[a]palettegen=max_colors=128[palette];[b][palette]paletteuse=dither=none"
_ENCODINGS = {
    ".gif": ["-vf", _GIF_PALETTE, "-f", "gif"],
    ".mp4": ["-vcodec", "libx264", "-crf", "18", "-pix_fmt", "yuv420p", "-f", "mp4"],
}


def write_video(pictures: Iterator[Image.Image], path: Path) -> None:
    """Write RGB pictures, resized to match the first, as a GIF or an MP4 by the path's suffix."""
    encoding = _ENCODINGS.get(path.suffix.lower())
    if encoding is None or path.is_dir():
        raise MorphoError(f"cannot write a video to {path}; give a file's name that ends in .gif or .mp4")
    first = next(pictures)
    width, height = (side + side % 2 for side in first.size)  # H.264 takes only even sides
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_path(path.resolve())
    partial.touch()  # fail now, and in plain words, if the folder is not writable
    # imageio-ffmpeg's own writer ignores ffmpeg's exit status, and would pass off a cut file as whole.
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {FRAMES_PER_SECOND} -i -".split()
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "quiet", *source, *encoding, str(partial)]
    try:
        with suppress(BrokenPipeError), subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
            assert encoder.stdin
            encoder.stdin.writelines(
                each.resize((width, height)).tobytes() for each in chain([first], pictures)
            )
        if encoder.wait():
            raise MorphoError(f"ffmpeg could not write {path}; check that the disk has room")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
