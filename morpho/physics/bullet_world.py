"""Building a world in PyBullet."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from morpho.formats.urdf import body_urdf
from morpho.genome.robot import UPRIGHT, Robot
from morpho.physics.blocks import Blocks
from morpho.physics.quiet import pybullet as pb
from morpho.physics.world import Nudge, World

BASE = -1


def empty_world(client: int, world: World) -> None:
    # Only a full reset is repeatable: `restoreState` and `removeBody` both leave traces.
    pb.resetSimulation(pb.RESET_USE_DISCRETE_DYNAMICS_WORLD, client)
    # With caching on, a second robot loaded from the same path would be the first again.
    pb.setPhysicsEngineParameter(
        fixedTimeStep=1 / world.steps_per_second, enableFileCaching=0, physicsClientId=client
    )
    pb.setGravity(*world.gravity_vector, client)


def add_blocks(client: int, blocks: Blocks, world: World) -> list[int]:
    halves = [side / 2 for side in blocks.size]
    shape = pb.createCollisionShape(pb.GEOM_BOX, halfExtents=halves, physicsClientId=client)
    bodies = [
        pb.createMultiBody(0, shape, useMaximalCoordinates=True, physicsClientId=client)
        for _ in range(blocks.count)
    ]
    for body in bodies:
        pb.changeDynamics(body, BASE, lateralFriction=world.ground_friction, physicsClientId=client)
    return bodies


def add_robot(client: int, robot: Robot, world: World, nudge: Nudge) -> int:
    body = load_urdf(
        client,
        body_urdf(robot, world.link_friction),
        position=nudge.shift(robot).tolist(),
        orientation=nudge.quaternion(),
        flags=pb.URDF_USE_SELF_COLLISION if world.self_collision else 0,
    )

    # PyBullet's own default is 0.04 in single precision; the last digits matter to a gait.
    drag = float(np.float32(world.air_drag))
    pb.changeDynamics(body, BASE, linearDamping=drag, angularDamping=drag, physicsClientId=client)
    return body


def load_urdf(
    client: int,
    urdf: str,
    position: Sequence[float] = (0, 0, 0),
    orientation: Sequence[float] = UPRIGHT,
    flags: int = 0,
) -> int:
    """Through URDF, as an export would be: on shapes from `createMultiBody`, robots walk differently."""
    descriptor, path = tempfile.mkstemp(prefix="morpho-", suffix=".urdf")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(urdf.encode())
        flags |= pb.URDF_IGNORE_VISUAL_SHAPES
        return int(pb.loadURDF(path, position, orientation, flags=flags, physicsClientId=client))
    finally:
        Path(path).unlink()
