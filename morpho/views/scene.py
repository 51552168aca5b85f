"""Drawing a stage's robots, ground and targets as PyBullet visual shapes. Nothing here is simulated."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from morpho.anatomy.robot import UPRIGHT, Colour, Piece
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.ground import as_mesh, ground_faces, ground_middle, ground_reach
from morpho.views.soft_skin import SoftSkin, redraw_skins
from morpho.views.stage import Array, Lane, Stage
from morpho.views.surface import face_normals

SKY_COLOUR: Colour = (0.80, 0.88, 0.97)
TARGET_COLOUR: Colour = (1.0, 0.85, 0.0)
_ROUND_SHAPES = {"sphere": pb.GEOM_SPHERE, "capsule": pb.GEOM_CAPSULE, "cylinder": pb.GEOM_CYLINDER}
_SMALLEST_SIDE = 1e-6  # PyBullet makes no shape of size 0
_MOST_FACES_IN_A_MESH = 4000  # the window's connection takes only so much at once


def target_size(lane: Lane, target: Array) -> tuple[float, float]:
    """Return the radius and the height of the pillar that marks a target, on the stage.

    A distant pillar must be large to be seen, and a near one small enough to hide nothing.
    """
    height = max(math.hypot(target[0], target[1] - lane.offset) / 12, lane.radius)
    return height / 8, height


class Scene:
    """The visual shapes of one stage in a PyBullet client. Making a scene clears the client.

    Voxel robots are left out, since a window and a video must colour their faces in different ways.
    """

    def __init__(self, client: int, stage: Stage) -> None:
        self._client = client
        self._stage = stage
        pb.resetSimulation(pb.RESET_USE_DEFORMABLE_WORLD, client)
        pb.setPhysicsEngineParameter(fixedTimeStep=1e-6, enableFileCaching=0, physicsClientId=client)
        self.ground: list[int] = []
        self._lay_ground(self._ground_middles(0))
        for lane in stage.lanes:
            if (target := lane.target) is not None:
                radius, height = target_size(lane, target)
                pillar = add_visual(client, pb.GEOM_CYLINDER, TARGET_COLOUR, radius=radius, length=height)
                place(client, pillar, (target + np.array([0, 0, height / 2])).tolist())
        self._bodies = [self._add_robot(lane) for lane in stage.lanes]

    def show(self, seconds: float) -> None:
        """Pose everything as it was at this time, and move the ground along if the robots near its edge."""
        for lane, parts in zip(self._stage.lanes, self._bodies, strict=True):
            playback = lane.playback
            if playback.voxels:
                continue
            if playback.trajectory.is_soft:
                for skin, vertices in zip(parts, lane.vertices(seconds), strict=True):
                    skin.reshape(vertices)
                redraw_skins(self._client)
                continue
            frame = (0, lane.offset, 0), lane.turn.quaternion()
            poses = playback.poses(playback.frame_at(seconds))
            for body, (piece, _, owner) in zip(parts, playback.drawn, strict=True):
                on_stage = pb.multiplyTransforms(*frame, poses[owner, :3], poses[owner, 3:])
                place(self._client, body, *pb.multiplyTransforms(*on_stage, piece.centre, piece.orientation))
        middles = self._ground_middles(seconds)
        moves = np.linalg.norm(middles - self._middles, axis=1)
        if (moves > [ground_reach(lane) / 3 for lane in self._stage.lanes]).any():
            self._lay_ground(middles)

    def _add_robot(self, lane: Lane) -> list[Any]:
        playback, client = lane.playback, self._client
        if playback.voxels:
            return []
        if not playback.trajectory.is_soft:
            return [add_piece(client, each.piece, each.colour) for each in playback.drawn]
        skins = zip(lane.vertices(0), playback.robot.links, strict=True)
        return [
            SoftSkin(client, vertices, playback.surface.triangles, link.colour) for vertices, link in skins
        ]

    def _ground_middles(self, seconds: float) -> Array:
        focus = self._stage.focus(seconds)
        return np.array([ground_middle(lane, focus, seconds) for lane in self._stage.lanes])

    def _lay_ground(self, middles: Array) -> None:
        old, self.ground, self._middles = self.ground, [], middles
        for colour, faces in ground_faces(self._stage, middles).items():
            for quads in np.array_split(faces, -(-len(faces) // _MOST_FACES_IN_A_MESH)):
                vertices, triangles = as_mesh(quads)
                normals = np.repeat(face_normals(quads), 4, axis=0)
                mesh = {"vertices": vertices, "indices": triangles.ravel(), "normals": normals}
                lists = {name: values.tolist() for name, values in mesh.items()}
                self.ground.append(add_visual(self._client, pb.GEOM_MESH, colour, **lists))
        for body in old:
            pb.removeBody(body, self._client)


def add_piece(client: int, piece: Piece, colour: Colour) -> int:
    """Add a visual shape for one piece at the origin, and return its body's id."""
    size = [max(side, _SMALLEST_SIDE) for side in piece.size]
    if piece.shape in _ROUND_SHAPES:
        return add_visual(client, _ROUND_SHAPES[piece.shape], colour, radius=size[0] / 2, length=size[2])
    return add_visual(client, pb.GEOM_BOX, colour, halfExtents=[side / 2 for side in size])


def add_visual(client: int, kind: int, colour: Colour, **geometry: Any) -> int:
    """Add a body that is drawn but never collides, and return its id. `kind` is a `pb.GEOM_` constant."""
    shape = pb.createVisualShape(
        kind, rgbaColor=(*colour, 1), specularColor=(0, 0, 0), physicsClientId=client, **geometry
    )
    return int(pb.createMultiBody(baseVisualShapeIndex=shape, physicsClientId=client))


def place(client: int, body: int, position: Sequence[float], orientation: Sequence[float] = UPRIGHT) -> None:
    """Move a body to a position and an (x, y, z, w) orientation."""
    pb.resetBasePositionAndOrientation(body, position, orientation, client)
