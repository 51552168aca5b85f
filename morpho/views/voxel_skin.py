"""Drawing voxel robots in the PyBullet window."""

import math
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.soft_skin import SoftSkin, redraw_skins
from morpho.views.stage import Array
from morpho.views.surface import face_normals
from morpho.views.voxel_colours import squares, sunlit

_FACES_IN_A_PATCH = 128  # a mesh takes the square of its size to load
_TEXTURE_SIDE, _FEWEST_TEXELS, _MOST_TEXELS = 384, 2, 16  # the last two are along a face
_UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
# Each face has vertices of its own, and PyBullet hangs on a mesh that is in pieces. So a face's first corner
# is doubled, and a ribbon of no width joins that pair to the next face's, which are vertices 5 and 9.
_CORNERS = [0, 1, 2, 3, 0]
_TRIANGLES = [(0, 1, 2), (0, 2, 3), (0, 4, 1), (0, 4, 5), (4, 5, 9)]


class VoxelSkin:
    """Faces that move and change colour. Each has a square of its own in one texture."""

    def __init__(self, client: int, faces: int) -> None:
        self._client = client
        self._across = math.isqrt(faces - 1) + 1
        self._texels_across = min(max(_TEXTURE_SIDE // self._across, _FEWEST_TEXELS), _MOST_TEXELS)
        self._side = self._across * self._texels_across
        self._texels: list[int] = []
        with tempfile.TemporaryDirectory(prefix="morpho-") as folder:
            Image.new("RGB", (self._side, self._side), "white").save(path := Path(folder, "skin.png"))
            self._texture = pb.loadTexture(str(path), client)
        self._patches = [
            self._add_patch(np.arange(first, min(first + _FACES_IN_A_PATCH, faces)))
            for first in range(0, faces, _FACES_IN_A_PATCH)
        ]

    def _add_patch(self, faces: NDArray[np.int64]) -> SoftSkin:
        # Half a texel is left round each square, so that its neighbours' colours do not bleed into it.
        inset = 0.5 / self._texels_across
        cells = np.column_stack([faces % self._across, faces // self._across])
        places = (cells[:, None] + inset + (1 - 2 * inset) * _UNIT_SQUARE[_CORNERS]).reshape(-1, 2)
        triangles = (len(_CORNERS) * np.arange(len(faces))[:, None, None] + _TRIANGLES).reshape(-1, 3)[:-2]
        # It is loaded flat, with its faces apart, or PyBullet would tie a corner to the face beside its own.
        flat = np.column_stack([places, np.zeros(len(places))])
        return SoftSkin(self._client, flat, triangles, (1, 1, 1), (self._texture, places / self._across))

    def show(self, quads: Array, colours: Array) -> None:
        """Give the faces these (faces, 4, 3) corners and (faces, 3) colours."""
        for patch, first in zip(self._patches, range(0, len(quads), _FACES_IN_A_PATCH), strict=True):
            patch.reshape(quads[first : first + _FACES_IN_A_PATCH, _CORNERS].reshape(-1, 3))
        redraw_skins(self._client)
        # PyBullet lights the faces as they were loaded, which is all alike.
        cells = np.resize(sunlit(colours, face_normals(quads)), (self._across, self._across, 3))
        # The top row goes first. The list is kept, because PyBullet never frees one that it is given.
        self._texels[:] = squares(cells, self._texels_across)[::-1].tobytes()
        pb.changeTexture(self._texture, self._texels, self._side, self._side, self._client)
