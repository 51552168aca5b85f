"""Painting faces that each have a colour of their own onto a picture that PyBullet took.

Without a display, PyBullet gives a whole mesh one colour, and cannot change a texture.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from morpho.views.camera import Camera
from morpho.views.stage import Array
from morpho.views.surface import face_normals
from morpho.views.voxel_colours import edge_brightness, sunlit

_EDGE_WIDTH = 1 / 400  # of the picture's height
_SINKING = 0.25  # the share of its side by which a face may be inside something, and still show


def paint_faces(
    pixels: NDArray[np.uint8],
    camera: Camera,
    quads: Array,
    colours: Array,
    scenery: NDArray[np.float32] | None = None,
) -> NDArray[np.bool_]:
    """Paint lit faces with faint edges onto a camera's picture, and return which pixels they cover.

    Args:
        pixels: The (height, width, 3) picture, which is changed.
        camera: The camera that took it.
        quads: The (faces, 4, 3) corners of closed surfaces, anticlockwise from outside.
        colours: The (faces, 3) colours, with levels from 0 to 1.
        scenery: The (3, height, width) point that each pixel shows, which hides any face behind it.
    """
    centres, normals = quads.mean(axis=1), face_normals(quads)
    to_eye = camera.eye - centres
    distances = np.linalg.norm(to_eye, axis=1)
    is_facing = (normals * to_eye).sum(axis=1) > 0
    outlines = camera.pixels_of(quads)
    seen = np.flatnonzero(is_facing & np.isfinite(outlines).all(axis=(1, 2)))
    faces = _face_at_each_pixel(camera.size, outlines, seen[np.argsort(-distances[seen])])

    if scenery is not None:
        rows, columns = np.nonzero(faces >= 0)
        face = faces[rows, columns]
        in_front = ((scenery[:, rows, columns].T - centres[face]) * normals[face]).sum(axis=1)
        is_hidden = in_front > _SINKING * _side(quads)[face]
        faces[rows[is_hidden], columns[is_hidden]] = -1

    is_covered = faces >= 0
    width = max(round(len(pixels) * _EDGE_WIDTH), 1)
    is_edge = (faces != np.roll(faces, width, axis=0)) | (faces != np.roll(faces, width, axis=1))
    face = faces[is_covered]
    light = np.where(is_edge[is_covered], edge_brightness(_side(outlines) / width)[face], 1)
    pixels[is_covered] = 255 * sunlit(colours, normals)[face] * light[:, None]
    return np.asarray(is_covered)


def _face_at_each_pixel(size: tuple[int, int], outlines: Array, order: NDArray[np.intp]) -> NDArray[np.int32]:
    """Return the (height, width) index of the last face in `order` to cover each pixel, or -1."""
    picture = Image.new("I", size, -1)
    draw = ImageDraw.Draw(picture)
    # The limit keeps a body that is flying apart within the integers that Pillow can take.
    polygons = outlines[order].clip(-10 * max(size), 10 * max(size)).reshape(-1, 8)
    for face, polygon in zip(order.tolist(), polygons.tolist(), strict=True):
        draw.polygon(polygon, fill=face)
    return np.array(picture)


def _side(quads: Array) -> Array:
    """Return the side of a square that has the same diagonals as each quad, on average."""
    return np.asarray(np.linalg.norm(quads[:, :2] - quads[:, 2:], axis=2).mean(axis=1) / np.sqrt(2))
