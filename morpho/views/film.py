"""Drawing a stage as video frames, with the shadows and labels that PyBullet's own drawing lacks."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from morpho.analysis.charts import INK
from morpho.parallel.job import Job
from morpho.parallel.pool import Pool, worker_count
from morpho.views.camera import Camera, studio
from morpho.views.painting import paint_faces
from morpho.views.scene import SKY_COLOUR, Scene
from morpho.views.stage import Array, Stage
from morpho.views.surface import TOWARD_LIGHT
from morpho.views.video import FRAMES_PER_SECOND

SIZE = (640, 368)
_FRAMES_IN_A_CHUNK, _FEWEST_CHUNKS_FOR_WORKERS, _SECONDS_FOR_A_CHUNK = 22, 4, 60
_FIELD_OF_VIEW = 50
_SHADOW_BRIGHTNESS = 0.72
_SHADOW_MAP_SIDE = 1024
_SKY = np.multiply(SKY_COLOUR, 255).astype(np.uint8)


def film(stages: Iterable[Stage]) -> Iterator[Image.Image]:
    """Yield the video frames of each stage in turn. A long stage is drawn in parallel, on every core."""
    for stage in stages:
        frames = range(int(stage.seconds * stage.slowdown * FRAMES_PER_SECOND) + 1)
        chunks = [frames[first : first + _FRAMES_IN_A_CHUNK] for first in frames[::_FRAMES_IN_A_CHUNK]]
        if len(chunks) < _FEWEST_CHUNKS_FOR_WORKERS:
            yield from _draw_chunk(stage, frames)
            continue
        with (
            Pool(min(worker_count(None), len(chunks)), _SECONDS_FOR_A_CHUNK) as pool,
            pool.share(stage) as workers,
        ):
            drawing = deque[Job[list[Image.Image]]]()
            for chunk in chunks:
                drawing.append(workers.submit(_draw_chunk, chunk))
                if len(drawing) > 2 * pool.size:  # drawing further ahead would only use memory
                    yield from drawing.popleft().result()
            while drawing:
                yield from drawing.popleft().result()


def _draw_chunk(stage: Stage, frames: range) -> list[Image.Image]:
    with studio() as client:
        return list(_shoot(client, stage, frames))


def _shoot(client: int, stage: Stage, frames: range) -> Iterator[Image.Image]:
    scene = Scene(client, stage)
    for count in frames:
        seconds = count / FRAMES_PER_SECOND / stage.slowdown
        scene.show(seconds)
        distance = (1.7 if len(stage.lanes) > 1 else 2.6) * stage.radius(seconds)
        camera = Camera(SIZE, stage.focus(seconds), distance, stage.yaw, stage.pitch, _FIELD_OF_VIEW)
        pixels, depths, bodies = camera.shoot(client)
        pixels[bodies < 0] = _SKY
        points = camera.points_at(depths)
        is_shaded = _shadows(stage, seconds, points)
        is_shaded[is_shaded] = np.isin(bodies[is_shaded], scene.ground)
        pixels[is_shaded] = pixels[is_shaded] * _SHADOW_BRIGHTNESS
        if faces := stage.voxel_faces(seconds):
            paint_faces(pixels, camera, *faces, points)
        picture = Image.fromarray(pixels)
        _add_labels(picture, camera, stage, seconds)
        yield picture


def _add_labels(picture: Image.Image, camera: Camera, stage: Stage, seconds: float) -> None:
    write = partial(
        ImageDraw.Draw(picture).text,
        fill=INK,
        font=ImageFont.load_default(13),
        align="center",
        stroke_width=2,
        stroke_fill="white",
    )
    for lane in stage.lanes:
        playback = lane.playback
        top = lane.vertices(seconds)[playback.robot_pieces, :, 2].max()
        x, y = camera.pixels_of(np.append(lane.focus(seconds)[:2], top))
        distance = f"\n{playback.unit.text(playback.metres(seconds))}" * (len(stage.lanes) > 1)
        write((x, y - 12), playback.label + distance, anchor="md")
    write((8, 8), stage.speed_note)


def _shadows(stage: Stage, seconds: float, points: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Tell which of the (3, height, width) points lie in the shadow of anything that moves."""
    robots, objects = list[Array](), list[Array]()
    for lane in stage.lanes:
        quads, own = lane.quads(seconds), lane.playback.robot_pieces
        robots.extend(quads[own])
        objects.extend(quads[own.stop :])
    # Each kind has a shadow map of its own, so that a distant object does not blur the robots' shadows.
    return np.asarray(
        np.any([_in_shadow(points, np.concatenate(each)) for each in (robots, objects) if each], axis=0)
    )


def _in_shadow(points: NDArray[np.float32], faces: Array) -> NDArray[np.bool_]:
    """Tell which of the (3, height, width) points lie in the shadow of these (faces, 4, 3) faces.

    PyBullet's own shadows work only near the origin.
    """
    outlines = faces[..., :2] - faces[..., 2:] * TOWARD_LIGHT[:2]  # as the sun sees them
    low, high = outlines.min(axis=(0, 1)), outlines.max(axis=(0, 1))
    scale = (_SHADOW_MAP_SIDE - 1) / np.maximum(high - low, 1e-9)
    shadows = Image.new("1", (_SHADOW_MAP_SIDE, _SHADOW_MAP_SIDE))
    draw = ImageDraw.Draw(shadows)
    for polygon in ((outlines - low) * scale).reshape(len(faces), -1).tolist():
        draw.polygon(polygon, fill=1)
    x, y = (
        (points[k] - points[2] * float(TOWARD_LIGHT[k]) - float(low[k])) * float(scale[k]) for k in (0, 1)
    )
    is_shaded = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < _SHADOW_MAP_SIDE)
    is_shaded[is_shaded] = np.asarray(shadows)[y[is_shaded].astype(int), x[is_shaded].astype(int)]
    return np.asarray(is_shaded)
