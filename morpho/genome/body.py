"""A body is a tree of boxes, listed with every parent before its children."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import networkx as nx

Vector = tuple[float, float, float]
Axis = Literal["x", "y", "z"]
Face = Literal["+x", "-x", "+y", "-y", "+z", "-z"]

AXES: tuple[Axis, ...] = ("x", "y", "z")
NORMALS: dict[Face, Vector] = {
    "+x": (1.0, 0.0, 0.0),
    "-x": (-1.0, 0.0, 0.0),
    "+y": (0.0, 1.0, 0.0),
    "-y": (0.0, -1.0, 0.0),
    "+z": (0.0, 0.0, 1.0),
    "-z": (0.0, 0.0, -1.0),
}
OPPOSITE: dict[Face, Face] = {"+x": "-x", "-x": "+x", "+y": "-y", "-y": "+y", "+z": "-z", "-z": "+z"}

# Links that lie face to face overlap by rounding error, which is no intersection.
_OVERLAP_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Attachment:
    """Where a link sits on its parent, and the axis of the motor between them."""

    parent: int
    face: Face
    axis: Axis


@dataclass(frozen=True)
class Link:
    size: Vector
    sensor: bool
    attachment: Attachment | None = None  # None for the root
    stiffness: float = 1.0  # a multiple of the material's; only soft bodies have any other


Body = tuple[Link, ...]


def as_tree(body: Body) -> nx.DiGraph:
    """Link indices as nodes, with an edge from parent to child that carries the parent's `face`."""
    tree = nx.DiGraph()
    tree.add_nodes_from(range(len(body)))
    for index, link in enumerate(body):
        if link.attachment:
            tree.add_edge(link.attachment.parent, index, face=link.attachment.face)
    return tree


def sensing_links(body: Body) -> list[int]:
    return [index for index, link in enumerate(body) if link.sensor]


def face_centre(centre: Vector, size: Vector, face: Face) -> Vector:
    (x, y, z), (width, depth, height), (along_x, along_y, along_z) = centre, size, NORMALS[face]
    return x + along_x * width / 2, y + along_y * depth / 2, z + along_z * height / 2


def link_centres(body: Body) -> list[Vector]:
    """Where each link rests, with the root at the origin."""
    centres: list[Vector] = []
    for link in body:
        if link.attachment is None:
            centres.append((0.0, 0.0, 0.0))
            continue
        parent, face = link.attachment.parent, link.attachment.face
        joint = face_centre(centres[parent], body[parent].size, face)
        centres.append(face_centre(joint, link.size, face))
    return centres


def intersects_itself(body: Body) -> bool:
    boxes = [(centre, link.size) for centre, link in zip(link_centres(body), body, strict=True)]
    return any(_overlap(*first, *second) for first, second in combinations(boxes, 2))


def _overlap(centre: Vector, size: Vector, other_centre: Vector, other_size: Vector) -> bool:
    for axis in range(3):
        if abs(centre[axis] - other_centre[axis]) > (size[axis] + other_size[axis]) / 2 - _OVERLAP_TOLERANCE:
            return False
    return True
