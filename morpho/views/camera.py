"""Taking pictures of a PyBullet client's visual shapes, without a display."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.stage import Array
from morpho.views.surface import TOWARD_LIGHT


@contextmanager
def studio() -> Iterator[int]:
    """Yield the id of an empty PyBullet client that has no window, and disconnect it afterwards."""
    client = pb.connect(pb.DIRECT)
    try:
        yield client
    finally:
        pb.disconnect(client)


@dataclass(frozen=True)
class Camera:
    """A camera that looks at `focus` from `distance` metres away.

    `size` is the picture's width and height in pixels. Angles are in degrees.
    """

    size: tuple[int, int]
    focus: Array
    distance: float
    yaw: float
    pitch: float
    field_of_view: float

    def shoot(self, client: int) -> tuple[NDArray[np.uint8], NDArray[Any], NDArray[Any]]:
        """Take a picture, and return each pixel's RGB colour, its depth from 0 to 1, and its body's id.

        The arrays are (height, width, 3), (height, width) and (height, width). The background's id is -1.
        """
        width, height, colours, depths, bodies = pb.getCameraImage(
            *self.size, *self._matrices, lightDirection=TOWARD_LIGHT.tolist(), physicsClientId=client
        )
        picture = np.asarray(colours, np.uint8).reshape(height, width, 4)[..., :3].copy()
        return picture, np.reshape(depths, (height, width)), np.reshape(bodies, (height, width))

    @property
    def eye(self) -> Array:
        """The camera's own position."""
        return np.asarray(np.linalg.inv(np.reshape(self._matrices[0], (4, 4)))[3, :3])

    def pixels_of(self, points: Array) -> Array:
        """Return the (..., 2) pixels, as x and y, at which (..., 3) points in the world appear."""
        seen = points @ self._transform[:3] + self._transform[3]
        return np.asarray((1 + seen[..., :2] / seen[..., 3:] * (1, -1)) * self.size / 2)

    def points_at(self, depths: NDArray[Any]) -> NDArray[np.float32]:
        """Return the (3, height, width) world position that each pixel shows, given its depth."""
        width, height = self.size
        x = np.linspace(-1, 1, width, endpoint=False, dtype=np.float32)
        y = np.linspace(-1, 1, height, endpoint=False, dtype=np.float32)[::-1, None]
        inverse = np.linalg.inv(self._transform).astype(np.float32)[..., None, None]
        points = (
            inverse[0] * x + inverse[3] + inverse[1] * y + inverse[2] * (2 * depths - 1).astype(np.float32)
        )
        return np.asarray(points[:3] / points[3])

    @cached_property
    def _matrices(self) -> tuple[Any, Any]:
        view = pb.computeViewMatrixFromYawPitchRoll(self.focus, self.distance, self.yaw, self.pitch, 0, 2)
        aspect = self.size[0] / self.size[1]
        return view, pb.computeProjectionMatrixFOV(
            self.field_of_view, aspect, self.distance / 20, self.distance + 500
        )

    @property
    def _transform(self) -> Array:
        view, lens = (np.reshape(matrix, (4, 4)) for matrix in self._matrices)
        return np.asarray(view @ lens)
