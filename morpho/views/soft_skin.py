"""Drawing a deforming surface in PyBullet."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import Colour
from morpho.support.quiet_pybullet import pybullet as pb


class SoftSkin:
    """The deforming surface of a soft link, or a patch of a voxel robot's.

    In PyBullet only a soft body's mesh can change shape, so this is a soft body with its physics turned off.
    A `texture` is given as its id and the (vertices, 2) place of each vertex in it, from 0 to 1.
    """

    def __init__(
        self,
        client: int,
        vertices: NDArray[np.float64],
        triangles: NDArray[np.int64],
        colour: Colour,
        texture: tuple[int, NDArray[np.float64]] | None = None,
    ) -> None:
        self._client = client
        lines = [f"v {x} {y} {z}" for x, y, z in vertices.tolist()]
        lines += [f"vt {u} {v}" for u, v in texture[1].tolist()] if texture else []
        face = "f {0}/{0} {1}/{1} {2}/{2}" if texture else "f {} {} {}"
        lines += [face.format(*corners) for corners in (triangles + 1).tolist()]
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
        # Now and then the window's drawing thread loses this request, and leaves the mesh white.
        for texture_id in [texture[0]] * 4 if texture else []:
            pb.changeVisualShape(self._body, -1, textureUniqueId=texture_id, physicsClientId=client)
        self._vertices: list[list[float]] = vertices.tolist()

    def reshape(self, vertices: NDArray[np.float64]) -> None:
        """Move the mesh to these (vertices, 3) positions."""
        # In place, because PyBullet never frees the lists that it is given.
        for kept, vertex in zip(self._vertices, vertices.tolist(), strict=True):
            kept[:] = vertex
        pb.resetMeshData(self._body, self._vertices, self._client)


def redraw_skins(client: int) -> None:
    """Draw every skin in its new shape, by taking a step that a `Scene` makes too brief to move anything."""
    pb.stepSimulation(client)
