"""Drawing still pictures of robots at rest."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from PIL import Image

from morpho.anatomy.robot import Colour, Robot
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.camera import Camera, studio
from morpho.views.scene import add_piece, place

_MARKED: Colour = (1.0, 0.55, 0.2)
_FIELD_OF_VIEW = 20
_OVERSAMPLING = 2


def portraits(robots: Sequence[tuple[Robot, Collection[int]]], side: int) -> list[Image.Image]:
    """Draw a picture of each robot, `side` pixels square, at one scale and on a transparent background.

    Each robot is paired with the indices of the links to highlight in orange.
    """
    spheres = [_bounding_sphere(robot) for robot, _ in robots]
    distance = max(radius for _, radius in spheres) / math.sin(math.radians(_FIELD_OF_VIEW / 2))
    pictures = []
    with studio() as client:
        for (robot, marked), (middle, _) in zip(robots, spheres, strict=True):
            pb.resetSimulation(physicsClientId=client)
            for index, link in enumerate(robot.links):
                colour = _MARKED if index in marked else link.colour
                for piece in link.pieces:
                    place(client, add_piece(client, piece, colour), piece.centre, piece.orientation)
            camera = Camera(
                (side * _OVERSAMPLING,) * 2, np.array(middle), distance, -125, -25, _FIELD_OF_VIEW
            )
            colours, _, bodies = camera.shoot(client)
            picture = Image.fromarray(np.dstack([colours, np.uint8(255) * (bodies >= 0)]))
            pictures.append(picture.reduce(_OVERSAMPLING))
    return pictures


def _bounding_sphere(robot: Robot) -> tuple[list[float], float]:
    """Return the centre and the radius of a sphere that holds the robot."""
    centres, halves = np.array([(link.centre, np.divide(link.bounds, 2)) for link in robot.links]).swapaxes(
        0, 1
    )
    middle = ((centres - halves).min(axis=0) + (centres + halves).max(axis=0)) / 2
    return middle.tolist(), float(np.linalg.norm(np.abs(centres - middle) + halves, axis=1).max())
