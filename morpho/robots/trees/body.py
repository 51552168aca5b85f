"""The body of a tree genome: a tree of boxes, listed with every parent before its children."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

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


def attachments(body: Body) -> dict[int, Attachment]:
    """Return the attachment of every link but the root, by the link's index."""
    return {index: link.attachment for index, link in enumerate(body) if link.attachment}


def branches(body: Body) -> list[tuple[Face, ...]]:
    """Return, for each link, the faces that lead out to it from the root. Their number is its depth."""
    found: list[tuple[Face, ...]] = [()]
    for place in attachments(body).values():
        found.append((*found[place.parent], place.face))
    return found


def limb(body: Body, base: int) -> list[int]:
    """Return the indices of a link and of all that grow from it, in order."""
    found = [base]
    for index, place in attachments(body).items():
        if place.parent in found:
            found.append(index)
    return found


def sensing_links(body: Body) -> list[int]:
    """Return the indices of the links that have a touch sensor."""
    return [index for index, link in enumerate(body) if link.sensor]


def link_names(body: Body) -> list[str]:
    """Return a unique name for each link. An unnamed link is called by its index, such as `link3`."""
    return made_unique([link.name or f"link{index}" for index, link in enumerate(body)])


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
    centres = link_centres(body)
    for one, other in combinations(range(len(body)), 2):
        if _overlap(centres[one], body[one].size, centres[other], body[other].size):
            return one, other
    return None


def _overlap(centre: Vector, size: Vector, other_centre: Vector, other_size: Vector) -> bool:
    for axis in (0, 1, 2):
        if abs(centre[axis] - other_centre[axis]) > (size[axis] + other_size[axis]) / 2 - _OVERLAP_TOLERANCE:
            return False
    return True
