"""The body of a tree genome: a tree of boxes, listed with every parent before its children."""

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
    offset: Vector = ORIGIN  # from the middle of the face to the joint, in m


@dataclass(frozen=True)
class Link:
    """One box of a body, with its size in metres and whether it has a touch sensor."""

    size: Vector
    sensor: bool
    attachment: Attachment | None = None  # None for the root
    stiffness: float = 1.0  # a multiple of the material's stiffness; always 1 in a rigid body
    name: str = ""  # if it is empty, `link_names` gives the link a numbered name


Body = tuple[Link, ...]


def as_tree(body: Body) -> Any:
    """Return the body as a networkx DiGraph whose nodes are link indices.

    Each edge runs from a parent to its child, and carries the `face` of the parent that the child sits on.
    """
    import networkx as nx  # it is slow to load, so it is imported only when needed

    tree = nx.DiGraph()
    tree.add_nodes_from(range(len(body)))
    for index, link in enumerate(body):
        if link.attachment:
            tree.add_edge(link.attachment.parent, index, face=link.attachment.face)
    return tree


def sensing_links(body: Body) -> list[int]:
    """Return the indices of the links that have a touch sensor."""
    return [index for index, link in enumerate(body) if link.sensor]


def link_names(body: Body) -> list[str]:
    """Return a unique name for each link. An unnamed link is called by its index, such as `link3`."""
    return made_unique(link.name or f"link{index}" for index, link in enumerate(body))


def joint_place(centre: Vector, size: Vector, place: Attachment) -> Vector:
    """Return the position of an attachment's joint, given the centre and the size of the parent link."""
    (x, y, z), (along_x, along_y, along_z) = face_centre(centre, size, place.face), place.offset
    return x + along_x, y + along_y, z + along_z


def face_centre(centre: Vector, size: Vector, face: Face) -> Vector:
    """Return the middle of one face of a box that has this centre and size."""
    (x, y, z), (width, depth, height), (along_x, along_y, along_z) = centre, size, NORMALS[face]
    return x + along_x * width / 2, y + along_y * depth / 2, z + along_z * height / 2


def link_centres(body: Body) -> list[Vector]:
    """Return the centre of each link at rest, with the root's centre at the origin."""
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
    """Tell whether any two links overlap at rest."""
    return first_intersection(body) is not None


def first_intersection(body: Body) -> tuple[int, int] | None:
    """Return the indices of the first two links that overlap at rest, or None if none do."""
    boxes = [(centre, link.size) for centre, link in zip(link_centres(body), body, strict=True)]
    return next(
        ((a, b) for a, b in combinations(range(len(body)), 2) if _overlap(*boxes[a], *boxes[b])), None
    )


def _overlap(centre: Vector, size: Vector, other_centre: Vector, other_size: Vector) -> bool:
    for axis in range(3):
        if abs(centre[axis] - other_centre[axis]) > (size[axis] + other_size[axis]) / 2 - _OVERLAP_TOLERANCE:
            return False
    return True
