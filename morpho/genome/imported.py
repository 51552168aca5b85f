"""A robot from URDF and NNDF files. Its body is fixed, and its brain is any graph of neurons."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from morpho.genome.body import ORIGIN, Vector, check_name, check_size
from morpho.genome.brain import random_frequency, wanted_signals
from morpho.genome.chassis import Chassis, Frame, Part
from morpho.genome.robot import UPRIGHT, Joint, Neuron, Robot, Solid
from morpho.genome.settings import LINK_LIMIT, BrainSettings

AXIS_TOLERANCE = 1e-6
_FURTHEST = 1e4
_LIGHTEST, _HEAVIEST = 1e-6, 1e9


@dataclass(frozen=True)
class Imported:
    body: Chassis
    neurons: tuple[Neuron, ...] = ()
    clock_hz: float = 0.0


def check_imported(imported: Imported) -> Imported:
    """Raise ValueError unless it is a robot that can be built."""
    body, neurons = imported.body, imported.neurons
    if not 1 <= len(body) <= LINK_LIMIT:
        raise ValueError(f"a body needs 1 to {LINK_LIMIT} links")
    for index, part in enumerate(body):
        if not (part.mount.parent in range(index) if part.mount else index == 0):
            raise ValueError(f"link {part.name!r} does not follow its parent")
        _check_part(part)
    if len({part.name for part in body}) < len(body) or imported.clock_hz < 0:
        raise ValueError("two links share a name, or the clock runs backward")
    for neuron in neurons:
        parts = {"sensor": len(body), "motor": len(body) - 1, "angle": len(body) - 1}.get(neuron.kind)
        is_wired = len(neuron.sources) == len(neuron.weights) and all(
            0 <= n < len(neurons) for n in neuron.sources
        )
        if not is_wired or (parts is not None and neuron.part not in range(parts)):
            raise ValueError("a neuron refers to something that the robot lacks")
    return imported


def _check_part(part: Part) -> None:
    check_name(part.name)
    check_size(part.name, _extent(part))
    if not _LIGHTEST <= part.mass <= _HEAVIEST:
        raise ValueError(
            f"link {part.name!r} has a mass of {part.mass:g}; give {_LIGHTEST:g} to {_HEAVIEST:g} kg"
        )
    frames = [part.inertial, part.collision, *([part.mount.frame] if part.mount else [])]
    if max(abs(along) for frame in frames for along in (*frame.xyz, *frame.rpy)) > _FURTHEST:
        raise ValueError(f"link {part.name!r} has an origin beyond {_FURTHEST:g}; move it nearer")
    if min(*part.size, part.friction or 0, part.mount.damping if part.mount else 0) < 0:
        raise ValueError(f"link {part.name!r} has a negative length, friction or damping; give 0 or more")
    if part.mount:
        check_name(part.mount.name)
        if abs(math.hypot(*part.mount.axis) - 1) > AXIS_TOLERANCE:
            raise ValueError(f"the axis of joint {part.mount.name!r} is not of unit length")


def assemble(imported: Imported, goal: tuple[float, float] = (0.0, 0.0)) -> Robot:
    """The robot in the pose that its file gives."""
    frames: list[Any] = []
    links, joints = [], []
    sensors = {neuron.part for neuron in imported.neurons if neuron.kind == "sensor"}
    for index, part in enumerate(imported.body):
        frames.append(frames[part.mount.parent] @ _matrix(part.mount.frame) if part.mount else np.eye(4))
        pose = frames[index] @ _matrix(part.collision)
        centre, orientation = _pose(pose)
        own = (ORIGIN, UPRIGHT)
        if part.inertial != part.collision:
            own = _pose(np.linalg.inv(_matrix(part.inertial)) @ _matrix(part.collision))
        bounds = _vector(np.abs(pose[:3, :3]) @ _extent(part))
        links.append(
            Solid(
                part.name,
                part.size,
                centre,
                part.mass,
                index in sensors,
                1.0,
                part.shape,
                orientation,
                bounds,
                own,
            )
        )
        if mount := part.mount:
            anchor, axis = _vector(frames[index][:3, 3]), _vector(frames[index][:3, :3] @ mount.axis)
            joints.append(Joint(mount.name, mount.parent, index, anchor, axis, mount.kind, mount.limits))
    return Robot(tuple(links), tuple(joints), imported.neurons, imported.clock_hz, goal, imported.body)


def with_a_brain(imported: Imported, settings: BrainSettings, rng: Generator) -> Imported:
    """Add, with weights of 0, the inputs that the settings ask for, and layers if it has no synapses."""
    neurons = imported.neurons
    movable = [
        joint for joint, part in enumerate(imported.body[1:]) if part.mount and part.mount.kind != "fixed"
    ]
    if not any(neuron.sources for neuron in neurons):
        links = tuple(range(len(imported.body)))
        hidden = tuple(range(len(links), len(links) + settings.hidden_neurons))
        neurons = (
            *(Neuron("sensor", link) for link in links),
            *(Neuron("hidden", -1, links, (0.0,) * len(links)) for _ in hidden),
            *(Neuron("motor", joint, hidden, (0.0,) * len(hidden)) for joint in movable),
        )
    wanted = [Neuron(name) for name in wanted_signals(settings)]
    wanted += [Neuron("angle", joint) for joint in movable if settings.angle_inputs]
    added = [new for new in wanted if new not in neurons]
    fed = "hidden" if any(neuron.kind == "hidden" for neuron in neurons) else "motor"

    def rewired(neuron: Neuron) -> Neuron:
        new = tuple(range(len(added) * (neuron.kind == fed)))
        sources = (*new, *(source + len(added) for source in neuron.sources))
        return replace(neuron, sources=sources, weights=(0.0,) * len(new) + neuron.weights)

    hertz = imported.clock_hz or (random_frequency(settings, rng) if settings.clock_input else 0.0)
    return Imported(imported.body, (*added, *map(rewired, neurons)), hertz)


def _extent(part: Part) -> Vector:
    width, depth, length = part.size
    return width, depth, length + width * (part.shape == "capsule")


def _matrix(frame: Frame) -> Any:
    matrix = np.eye(4)
    matrix[:3, 3] = frame.xyz
    if any(frame.rpy):
        from scipy.spatial.transform import Rotation  # slow to load, and most bodies do without

        matrix[:3, :3] = Rotation.from_euler("xyz", frame.rpy).as_matrix()
    return matrix


def _pose(matrix: Any) -> tuple[Vector, Any]:
    if (matrix[:3, :3] == np.eye(3)).all():
        return _vector(matrix[:3, 3]), UPRIGHT
    from scipy.spatial.transform import Rotation

    return _vector(matrix[:3, 3]), tuple(Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist())


def _vector(values: Any) -> Vector:
    x, y, z = values.tolist()
    return x, y, z
