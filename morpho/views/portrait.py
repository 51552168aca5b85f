"""Drawing still pictures of robots at rest."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from morpho.anatomy.robot import Colour, Robot
from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.camera import Camera, studio
from morpho.views.painting import paint_faces
from morpho.views.scene import add_piece, place
from morpho.views.voxel_colours import voxel_colours

_MARKED: Colour = (1.0, 0.55, 0.2)
_PALING = 0.7
_FIELD_OF_VIEW = 20
_OVERSAMPLING = 2

_Cutout = tuple[NDArray[np.uint8], NDArray[np.bool_]]  # a picture, and which of its pixels show the robot


def portraits(robots: Sequence[tuple[Robot, Collection[int]]], side: int) -> list[Image.Image]:
    """Draw a picture of each robot, `side` pixels square, at one scale and on a transparent background.

    Each robot is paired with the indices of the parts to highlight. Such links are orange, and such voxels
    keep their colours while the rest turn pale.
    """
    spheres = [_bounding_sphere(robot) for robot, _ in robots]
    distance = max(radius for _, radius in spheres) / math.sin(math.radians(_FIELD_OF_VIEW / 2))
    pictures = []
    with studio() as client:
        for (robot, marked), (middle, _) in zip(robots, spheres, strict=True):
            camera = Camera(
                (side * _OVERSAMPLING,) * 2, np.array(middle), distance, -125, -25, _FIELD_OF_VIEW
            )
            if isinstance(robot, VoxelRobot):
                colours, is_robot = _paint_voxels(camera, robot.voxels, marked)
            else:
                colours, is_robot = _shoot_links(client, camera, robot, marked)
            picture = Image.fromarray(np.dstack([colours, np.uint8(255) * is_robot]))
            pictures.append(picture.reduce(_OVERSAMPLING))
    return pictures


def _shoot_links(client: int, camera: Camera, robot: Robot, marked: Collection[int]) -> _Cutout:
    pb.resetSimulation(physicsClientId=client)
    for index, link in enumerate(robot.links):
        colour = _MARKED if index in marked else link.colour
        for piece in link.pieces:
            place(client, add_piece(client, piece, colour), piece.centre, piece.orientation)
    pixels, _, bodies = camera.shoot(client)
    return pixels, bodies >= 0


def _paint_voxels(camera: Camera, voxels: Voxels, marked: Collection[int]) -> _Cutout:
    colours, mesh = voxel_colours(voxels), voxels.mesh
    if marked:
        is_pale = ~np.isin(np.arange(voxels.count), list(marked))
        colours[is_pale] += _PALING * (1 - colours[is_pale])
    pixels = np.zeros((*camera.size, 3), np.uint8)
    return pixels, paint_faces(pixels, camera, voxels.rest_nodes[mesh.faces], colours[mesh.face_voxels])


def _bounding_sphere(robot: Robot) -> tuple[list[float], float]:
    """Return the centre and the radius of a sphere that holds the robot."""
    centres, halves = np.array([(link.centre, np.divide(link.bounds, 2)) for link in robot.links]).swapaxes(
        0, 1
    )
    middle = ((centres - halves).min(axis=0) + (centres + halves).max(axis=0)) / 2
    return middle.tolist(), float(np.linalg.norm(np.abs(centres - middle) + halves, axis=1).max())
