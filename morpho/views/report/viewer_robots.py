"""The meshes of a robot in the report's 3D viewer."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
import viser
from numpy.typing import ArrayLike, NDArray

from morpho.anatomy.voxels.body import Voxels
from morpho.views.stage import Lane
from morpho.views.surface import triangles_of
from morpho.views.voxel_colours import voxel_colours

Poser = Callable[[Lane, float], None]

_BRIGHTNESS_STEPS = 4  # each way from a muscle's colour at rest
_POSITIONS_IN_A_VOXEL = 32
_EDGE_OPACITY = 0.25
# Hiding a mesh takes effect a frame before new faces do, which would open holes in the body.
_NO_FACES = np.zeros((1, 3), np.uint32)


def add_robot(scene: viser.SceneApi, lane: Lane) -> Poser:
    """Add a robot's meshes under "/world", and return a function that poses them for a lane and a time."""
    if voxels := lane.playback.voxels:
        return _add_voxels(scene, lane, voxels)
    return _add_soft(scene, lane) if lane.playback.trajectory.is_soft else _add_rigid(scene, lane)


def as_bytes(colour: ArrayLike) -> tuple[int, int, int]:
    """Convert a colour's levels from 0 to 1 into whole numbers up to 255."""
    red, green, blue = _levels(colour).tolist()
    return red, green, blue


def _levels(colours: ArrayLike) -> NDArray[np.int64]:
    return np.asarray(np.rint(np.multiply(colours, 255)), np.int64)


def _add_pieces(scene: viser.SceneApi, lane: Lane, shapes: NDArray[np.float64]) -> list[viser.MeshHandle]:
    return [
        scene.add_mesh_simple(
            f"/world/robot/{number}",
            shape,
            lane.playback.surface.triangles,
            color=as_bytes(drawn.colour),
            flat_shading=True,
        )
        for number, (drawn, shape) in enumerate(zip(lane.playback.drawn, shapes, strict=True))
    ]


def _add_rigid(scene: viser.SceneApi, lane: Lane) -> Poser:
    scene.add_frame("/world/robot", show_axes=False, wxyz=np.roll(lane.turn.quaternion(), 1))
    meshes = _add_pieces(scene, lane, lane.playback.rest_vertices)

    def show(lane: Lane, seconds: float) -> None:
        playback = lane.playback
        poses = playback.poses(playback.frame_at(seconds))[[drawn.owner for drawn in playback.drawn]]
        for mesh, pose in zip(meshes, poses, strict=True):
            mesh.position, mesh.wxyz = pose[:3], pose[[6, 3, 4, 5]]

    return show


def _add_soft(scene: viser.SceneApi, lane: Lane) -> Poser:
    meshes = _add_pieces(scene, lane, lane.vertices(0))

    def show(lane: Lane, seconds: float) -> None:
        for mesh, vertices in zip(meshes, lane.vertices(seconds), strict=True):
            mesh.vertices = vertices.astype(np.float32)

    return show


def _add_voxels(scene: viser.SceneApi, lane: Lane, voxels: Voxels) -> Poser:
    """Add a mesh for each colour that a face can take, since a mesh has only one.

    Faces move from mesh to mesh as muscles work. All have the same vertices, which viser stores once.
    """
    quads, is_muscle = lane.playback.surface.quads, voxels.is_muscle
    add = partial(scene.add_mesh_simple, vertices=lane.vertices(0)[0])
    one_of_each = np.unique(voxels.materials[voxels.filled], return_index=True)[1]
    colours = {
        as_bytes(colour)
        for level in np.linspace(-1, 1, 2 * _BRIGHTNESS_STEPS + 1)
        for colour in voxel_colours(voxels, level * is_muscle)[one_of_each]
    }
    meshes = {
        colour: add(f"/world/robot/{number}", faces=_NO_FACES, color=colour, flat_shading=True)
        for number, colour in enumerate(sorted(colours))
    }
    # The wireframe of a triangle with two corners alike is one line, so the faces get no diagonals.
    ends = np.unique(np.sort(quads[:, [0, 1, 1, 2, 2, 3, 3, 0]].reshape(-1, 2)), axis=0)
    edges = add(
        "/world/robot/edges",
        faces=ends[:, [0, 1, 1]],
        color=(0, 0, 0),
        wireframe=True,
        opacity=_EDGE_OPACITY,
        cast_shadow=False,
    )
    # Positions on a grid of powers of two end in bytes of zero, which halves the page's share of them.
    grain = 2.0 ** math.floor(math.log2(lane.zoom * voxels.size / _POSITIONS_IN_A_VOXEL))

    def show(lane: Lane, seconds: float) -> None:
        edges.vertices = vertices = (np.rint(lane.vertices(seconds)[0] / grain) * grain).astype(np.float32)
        shown = _levels(lane.playback.face_colours(lane.playback.frame_at(seconds), _BRIGHTNESS_STEPS))
        for colour, mesh in meshes.items():
            own = quads[(shown == colour).all(axis=1)]
            if len(own):
                mesh.vertices = vertices
            mesh.faces = triangles_of(own).astype(np.uint32) if len(own) else _NO_FACES

    return show
