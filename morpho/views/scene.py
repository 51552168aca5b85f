"""A playback's robot, ground and target as PyBullet visuals. Nothing here is simulated."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from morpho.genome.robot import Colour
from morpho.physics.quiet import pybullet as pb
from morpho.views.playback import Playback
from morpho.views.soft_skin import SoftSkin

SKY_COLOUR: Colour = (0.80, 0.88, 0.97)
_TARGET_COLOUR: Colour = (1.0, 0.85, 0.0)
_TARGET_HEIGHT = 12.0
_TILE_COLOURS: tuple[Colour, Colour] = ((0.96, 0.96, 0.94), (0.82, 0.83, 0.84))
_TILE_SIDE = 5.0
_TILES_ACROSS = 72
_UPRIGHT = (0, 0, 0, 1)


class Scene:
    def __init__(self, client: int, playback: Playback) -> None:
        self._client = client
        self._playback = playback
        pb.resetSimulation(pb.RESET_USE_DEFORMABLE_WORLD, client)
        pb.setPhysicsEngineParameter(fixedTimeStep=1e-6, enableFileCaching=0, physicsClientId=client)
        self.tiles = [self._add_tiles(parity, colour) for parity, colour in enumerate(_TILE_COLOURS)]
        target = self._add(pb.GEOM_CYLINDER, _TARGET_COLOUR, radius=1.5, length=_TARGET_HEIGHT)
        self._place(target, (*playback.champion.settings.target, _TARGET_HEIGHT / 2))
        self._boxes: list[int] = []
        self._skins: list[SoftSkin] = []
        for link, vertices in zip(playback.champion.robot.links, playback.vertices(0), strict=True):
            if playback.champion.settings.is_soft:
                self._skins.append(SoftSkin(client, vertices, playback.surface.triangles, link.colour))
            else:
                self._boxes.append(
                    self._add(pb.GEOM_BOX, link.colour, halfExtents=[side / 2 for side in link.size])
                )

    def show(self, frame: int) -> None:
        if self._skins:
            for skin, vertices in zip(self._skins, self._playback.vertices(frame), strict=True):
                skin.reshape(vertices)
            pb.stepSimulation(self._client)  # too brief to move anything, but it redraws the meshes
        else:
            for box, pose in zip(
                self._boxes, self._playback.trajectory["shape"][frame].tolist(), strict=True
            ):
                self._place(box, pose[:3], pose[3:])
        # The tiles jump after the robot by whole repeats of their pattern, so they never run out.
        period = 2 * _TILE_SIDE
        x, y, _ = (period * round(along / period) for along in self._playback.focus(frame))
        for tiles in self.tiles:
            self._place(tiles, (x, y, 0))

    def _add_tiles(self, parity: int, colour: Colour) -> int:
        cells = np.argwhere(np.indices((_TILES_ACROSS, _TILES_ACROSS)).sum(axis=0) % 2 == parity)
        corners = (cells[:, None] + [(0, 0), (1, 0), (1, 1), (0, 1)] - _TILES_ACROSS / 2) * _TILE_SIDE
        vertices = np.pad(corners.reshape(-1, 2), ((0, 0), (0, 1)))
        triangles = 4 * np.arange(len(cells))[:, None] + [0, 1, 2, 0, 2, 3]
        return self._add(
            pb.GEOM_MESH,
            colour,
            vertices=vertices.tolist(),
            indices=triangles.ravel().tolist(),
            normals=[(0, 0, 1)] * len(vertices),
        )

    def _add(self, kind: int, colour: Colour, **geometry: Any) -> int:
        shape = pb.createVisualShape(
            kind, rgbaColor=(*colour, 1), specularColor=(0, 0, 0), physicsClientId=self._client, **geometry
        )
        return int(pb.createMultiBody(baseVisualShapeIndex=shape, physicsClientId=self._client))

    def _place(self, body: int, position: Sequence[float], orientation: Sequence[float] = _UPRIGHT) -> None:
        pb.resetBasePositionAndOrientation(body, position, orientation, self._client)
