"""This module adds the ground, the objects and the robot to a PyBullet world."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from morpho.anatomy.formats.sdf import world_sdf
from morpho.anatomy.formats.urdf import body_urdf, ground_under, ground_urdf
from morpho.anatomy.robot import UPRIGHT, Robot
from morpho.physics.blocks import Blocks
from morpho.physics.world import Nudge, World
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.support.silence import silenced

BASE = -1


def empty_world(client: int, world: World) -> None:
    """Remove everything from a client's world, and set its time step and gravity."""
    # Only a full reset is repeatable: `restoreState` and `removeBody` both leave traces.
    pb.resetSimulation(pb.RESET_USE_DISCRETE_DYNAMICS_WORLD, client)
    # With caching on, a second robot loaded from the same path would be the first again.
    pb.setPhysicsEngineParameter(
        fixedTimeStep=1 / world.steps_per_second, enableFileCaching=0, physicsClientId=client
    )
    pb.setGravity(*world.gravity_vector, client)


def add_blocks(client: int, blocks: Blocks, world: World) -> list[int]:
    """Add the terrain's blocks, and return their body numbers in the order of their slots."""
    halves = [side / 2 for side in blocks.size]
    shape = pb.createCollisionShape(pb.GEOM_BOX, halfExtents=halves, physicsClientId=client)
    bodies = [
        pb.createMultiBody(0, shape, useMaximalCoordinates=True, physicsClientId=client)
        for _ in range(blocks.count)
    ]
    for body in bodies:
        pb.changeDynamics(body, BASE, lateralFriction=world.ground_friction, physicsClientId=client)
    return bodies


def add_ground(client: int, robot: Robot, world: World) -> int:
    """Add the ground that came with the robot, or else a level slab."""
    ground = ground_under(robot, world.stock_ground)
    return load_urdf(client, ground_urdf(ground, world.ground_friction))


def add_props(client: int, robot: Robot, world: World) -> tuple[int, ...]:
    """Add the objects of the world.sdf that came with the robot."""
    if not robot.scenery.props:
        return ()
    # PyBullet prints a needless warning for each cylinder and capsule in an SDF.
    with _temporary_file(world_sdf(robot.scenery.props), ".sdf") as path, silenced():
        bodies = tuple(pb.loadSDF(path, physicsClientId=client))
    for body in bodies:
        _set_drag(client, body, world)
    return bodies


def add_robot(client: int, robot: Robot, world: World, nudge: Nudge) -> int:
    """Add the robot in its start pose, and return its body number."""
    body = load_urdf(
        client,
        body_urdf(robot, world.link_friction),
        position=nudge.shift(robot).tolist(),
        orientation=nudge.quaternion(),
        flags=pb.URDF_USE_SELF_COLLISION if world.self_collision else 0,
    )
    _set_drag(client, body, world)
    return body


def _set_drag(client: int, body: int, world: World) -> None:
    # PyBullet's own default is 0.04 in single precision; the last digits matter to a gait.
    drag = float(np.float32(world.air_drag))
    pb.changeDynamics(body, BASE, linearDamping=drag, angularDamping=drag, physicsClientId=client)


def load_urdf(
    client: int,
    urdf: str,
    position: Sequence[float] = (0, 0, 0),
    orientation: Sequence[float] = UPRIGHT,
    flags: int = 0,
) -> int:
    """Load a body from URDF text, and return its body number.

    A robot loaded this way moves as its export does. One built by `createMultiBody` walks differently.
    """
    with _temporary_file(urdf, ".urdf") as path:
        flags |= pb.URDF_IGNORE_VISUAL_SHAPES
        return int(pb.loadURDF(path, position, orientation, flags=flags, physicsClientId=client))


@contextmanager
def _temporary_file(text: str, suffix: str) -> Iterator[str]:
    descriptor, path = tempfile.mkstemp(prefix="morpho-", suffix=suffix)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(text.encode())
        yield path
    finally:
        Path(path).unlink()
