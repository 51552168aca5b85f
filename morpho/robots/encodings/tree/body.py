"""A body is a tree of boxes, listed with every parent before its children."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

from morpho.anatomy.geometry import ORIGIN, Axis, Vector, made_unique

Face = Literal["+x", "-x", "+y", "-y", "+z", "-z"]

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
    offset: Vector = ORIGIN  # of the joint from the middle of the face


@dataclass(frozen=True)
class Link:
    size: Vector
    sensor: bool
    attachment: Attachment | None = None  # None for the root
    stiffness: float = 1.0  # a multiple of the material's; only soft bodies have any other
    name: str = ""  # `link_names` numbers those that have none


Body = tuple[Link, ...]


def as_tree(body: Body) -> Any:
    """Link indices as nodes, with an edge from parent to child that carries the parent's `face`."""
    import networkx as nx  # slow to load, so everything here loads it only when a body grows

    tree = nx.DiGraph()
    tree.add_nodes_from(range(len(body)))
    for index, link in enumerate(body):
        if link.attachment:
            tree.add_edge(link.attachment.parent, index, face=link.attachment.face)
    return tree


def sensing_links(body: Body) -> list[int]:
    return [index for index, link in enumerate(body) if link.sensor]


def link_names(body: Body) -> list[str]:
    return made_unique(link.name or f"link{index}" for index, link in enumerate(body))


def joint_place(centre: Vector, size: Vector, place: Attachment) -> Vector:
    """On the parent of that centre and size."""
    (x, y, z), (along_x, along_y, along_z) = face_centre(centre, size, place.face), place.offset
    return x + along_x, y + along_y, z + along_z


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
        joint = joint_place(centres[parent], body[parent].size, link.attachment)
        centres.append(face_centre(joint, link.size, face))
    return centres


def intersects_itself(body: Body) -> bool:
    return first_intersection(body) is not None


def first_intersection(body: Body) -> tuple[int, int] | None:
    boxes = [(centre, link.size) for centre, link in zip(link_centres(body), body, strict=True)]
    return next(
        ((a, b) for a, b in combinations(range(len(body)), 2) if _overlap(*boxes[a], *boxes[b])), None
    )


def _overlap(centre: Vector, size: Vector, other_centre: Vector, other_size: Vector) -> bool:
    for axis in range(3):
        if abs(centre[axis] - other_centre[axis]) > (size[axis] + other_size[axis]) / 2 - _OVERLAP_TOLERANCE:
            return False
    return True
