"""Drawing a soft link in PyBullet."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Colour
from morpho.support.quiet_pybullet import pybullet as pb


class SoftSkin:
    """The deforming surface of one soft link.

    In PyBullet only a soft body's mesh can change shape, so this is a soft body with its physics turned off.
    """

    def __init__(
        self, client: int, vertices: NDArray[np.float64], triangles: NDArray[np.int64], colour: Colour
    ) -> None:
        self._client = client
        lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in triangles + 1]
        with tempfile.TemporaryDirectory(prefix="morpho-") as folder:
            path = Path(folder, "skin.obj")
            path.write_text("\n".join(lines), encoding="ascii")
            self._body = pb.loadSoftBody(
                str(path),
                useMassSpring=0,
                useBendingSprings=0,
                useNeoHookean=0,
                useSelfCollision=0,
                useFaceContact=0,
                physicsClientId=client,
            )
        pb.setCollisionFilterGroupMask(self._body, -1, 0, 0, client)
        pb.changeVisualShape(
            self._body, -1, rgbaColor=(*colour, 1), specularColor=(0, 0, 0), physicsClientId=client
        )
        self._vertices: list[list[float]] = vertices.tolist()

    def reshape(self, vertices: NDArray[np.float64]) -> None:
        """Move the mesh to these (vertices, 3) positions."""
        # In place, because PyBullet never frees the lists that it is given.
        for kept, vertex in zip(self._vertices, vertices.tolist(), strict=True):
            kept[:] = vertex
        pb.resetMeshData(self._body, self._vertices, self._client)
