"""Placing the parts of an imported body or its scenery where their files put them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.chassis import Chassis, Collider, Frame, Part, Prop
from morpho.anatomy.geometry import ORIGIN, Vector
from morpho.anatomy.imported import Imported
from morpho.anatomy.robot import UPRIGHT, Joint, Piece, Quaternion, Robot, Solid

Transform = NDArray[np.floating[Any]]  # (4, 4)


def assemble(imported: Imported, goal: tuple[float, float] = (0.0, 0.0)) -> Robot:
    """Return an imported robot with its links and joints placed in the pose that its file gives."""
    body, frames = imported.body, _link_frames(imported.body)
    sensors = {neuron.part for neuron in imported.neurons if neuron.kind == "sensor"}
    links = tuple(_solid(part, frames[index], index in sensors) for index, part in enumerate(body))
    joints = []
    for index, (part, frame) in enumerate(zip(body, frames, strict=True)):
        if mount := part.mount:
            anchor, axis = _vector(frame[:3, 3]), _vector(frame[:3, :3] @ mount.axis)
            joints.append(Joint(mount.name, mount.parent, index, anchor, axis, mount.kind, mount.limits))
    return Robot(links, tuple(joints), imported.neurons, imported.clock_hz, goal, body, imported.scenery)


def placed_props(props: Sequence[Prop]) -> list[Solid]:
    """Return the objects of a world.sdf as they stand at the start."""
    return [_solid(prop.part, _transform(prop.pose), sensor=False) for prop in props]


@lru_cache(maxsize=8)  # every episode of a search asks for the same one, which may have thousands of shapes
def placed_ground(ground: Chassis) -> tuple[Piece, ...]:
    """Return every shape of a ground.urdf, in the world's frame."""
    frames = zip(ground, _link_frames(ground), strict=True)
    return tuple(_piece(collider, frame) for part, frame in frames for collider in part.colliders)


def pieces_in_inertial_frame(part: Part) -> list[Piece]:
    """Return a part's shapes, posed in the frame in which a URDF states its inertia."""
    to_inertial = np.linalg.inv(_transform(part.inertial))
    return [_piece(collider, to_inertial) for collider in part.colliders]


def _link_frames(chassis: Chassis) -> list[Transform]:
    """Return the transform from each link's frame to the world's."""
    frames: list[Transform] = []
    for part in chassis:
        frames.append(frames[part.mount.parent] @ _transform(part.mount.frame) if part.mount else np.eye(4))
    return frames


def _solid(part: Part, frame: Transform, sensor: bool) -> Solid:
    """Place a link. It takes the pose of its shape if it has just one, or else of the box that holds all."""
    pieces = tuple(_piece(collider, frame) for collider in part.colliders)
    inertial = frame @ _transform(part.inertial)
    mass_centre = _vector(inertial[:3, 3])
    if len(pieces) == 1:
        [piece], [collider] = pieces, part.colliders
        centre, size, orientation = piece.centre, piece.size, piece.orientation
        # Not `piece.bounds`, whose last digits differ and would change every stored robot's nudged starts.
        bounds = _vector(np.abs((frame @ _transform(collider.frame))[:3, :3]) @ piece.extent)
        from_mass_centre = ORIGIN, UPRIGHT
        if collider.frame != part.inertial:
            from_mass_centre = _pose(np.linalg.inv(_transform(part.inertial)) @ _transform(collider.frame))
    else:
        centre, size = _bounding_box(pieces) if pieces else (mass_centre, ORIGIN)
        orientation, bounds = UPRIGHT, size
        from_mass_centre = _pose(np.linalg.inv(inertial) @ _transform(Frame(centre)))
    return Solid(
        name=part.name,
        size=size,
        centre=centre,
        mass=part.mass,
        sensor=sensor,
        orientation=orientation,
        turned_size=bounds,
        own_pieces=pieces,
        own_mass_centre=mass_centre,
        from_mass_centre=from_mass_centre,
    )


def _piece(collider: Collider, frame: Transform) -> Piece:
    return Piece(collider.shape, collider.size, *_pose(frame @ _transform(collider.frame)))


def _bounding_box(pieces: Sequence[Piece]) -> tuple[Vector, Vector]:
    """Return the centre and size of the upright box that holds them."""
    centres = np.array([piece.centre for piece in pieces])
    halves = np.array([piece.bounds for piece in pieces]) / 2
    low, high = (centres - halves).min(axis=0), (centres + halves).max(axis=0)
    return _vector((low + high) / 2), _vector(high - low)


def _transform(frame: Frame) -> Transform:
    matrix = np.eye(4)
    matrix[:3, 3] = frame.xyz
    if any(frame.rpy):
        from scipy.spatial.transform import Rotation  # slow to load, and most bodies do without

        matrix[:3, :3] = Rotation.from_euler("xyz", frame.rpy).as_matrix()
    return matrix


def _pose(matrix: Any) -> tuple[Vector, Quaternion]:
    if (matrix[:3, :3] == np.eye(3)).all():
        return _vector(matrix[:3, 3]), UPRIGHT
    from scipy.spatial.transform import Rotation

    x, y, z, w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
    return _vector(matrix[:3, 3]), (x, y, z, w)


def _vector(values: Any) -> Vector:
    x, y, z = values.tolist()
    return x, y, z
