"""The MuJoCo engine's side of the engine interface."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.formats.mjcf import body_names, robot_mjcf
from morpho.anatomy.geometry import Vector
from morpho.anatomy.robot import Piece, Robot
from morpho.physics.blocks import blocks_for
from morpho.physics.engine import Channel
from morpho.physics.engines.mujoco.kernel import Parts, Simulation, advance
from morpho.physics.engines.mujoco.native import MJ_STEP
from morpho.physics.neurons import build_network
from morpho.physics.world import Nudge, World
from morpho.support.errors import MorphoError

_FULL_ARENA = [int(mujoco.mjtWarning.mjWARN_CONTACTFULL), int(mujoco.mjtWarning.mjWARN_CNSTRFULL)]

# An episode that draws any other warning has diverged. MuJoCo would also print it, and write a log file.
mujoco.set_mju_user_warning(lambda message: None)


class MujocoEpisode:
    def __init__(self, robot: Robot, world: World, nudge: Nudge) -> None:
        self.blocks = blocks = blocks_for(robot, world, self._move_block)
        # Not at the origin, where MuJoCo would take it that they never leave the world's own frame.
        boxes = [Piece("box", blocks.size, (0, 0, -1))] * blocks.count if blocks else []
        self.model = model = mujoco.MjModel.from_xml_string(robot_mjcf(robot, world.conditions, boxes))
        self.data = data = mujoco.MjData(model)
        mujoco.set_mjcb_time(None)  # each MjData turns on the profiler's clock, at a tenth of a step's cost
        data.qpos[:3] = nudge.rotation() @ robot.links[0].centre + nudge.shift(robot)
        data.qpos[3:7] = np.roll(nudge.quaternion(), 1)

        arrays = (getattr(data, name) for name in Simulation._fields[3:])
        self._simulation = Simulation(MJ_STEP, model._address, data._address, *arrays)
        bodies = np.array([model.body(name).id for name in body_names(robot)], np.int64)
        parents = {joint.child: joint.parent for joint in robot.joints}
        dofs = model.body_dofadr[bodies].astype(np.int64)
        self._parts = Parts(
            bodies=bodies,
            parents=np.array([parents.get(link, -1) for link in range(len(bodies))], np.int64),
            dofs=dofs,
            half_sizes=np.array([link.size for link in robot.links]) / 2,
            masses=model.body_mass[bodies],
            is_sensor=np.array([link.sensor for link in robot.links]),
            angle_places=dofs[[joint.child for joint in robot.joints]] + 1,  # the root has a quaternion
            drag=world.air_drag,
            reach=world.motor_range,
            motor_damping=float(-model.actuator_biasprm[:, 2].min(initial=0)),
            motor_torque=world.motor_torque,
            step_seconds=model.opt.timestep,
            touching=np.zeros(len(bodies), bool),
            outputs=np.zeros(len(robot.joints)),
            wrenches=np.zeros((len(bodies), 6)),
            restless=np.ones(1, bool),
            work=np.full(1, np.nan),
        )
        self.network = build_network(robot, world)
        self._warnings = data.warning.number
        self._step = 0

    def advance(self, steps: int) -> None:
        advance(self._simulation, self._parts, self.network, self._step, steps)
        self._step += steps

    def _move_block(self, slot: int, centre: Vector) -> None:
        self.model.geom_pos[slot] = centre

    def read(self, channel: Channel) -> NDArray[Any]:
        if channel == "touch":
            return self._parts.touching.copy()
        if channel == "work":
            return np.array(np.nan_to_num(self._parts.work, copy=False)[0])
        mujoco.mj_kinematics(self.model, self.data)  # a step leaves the poses that it began with
        bodies, masses = self._parts.bodies, self._parts.masses
        places = self._simulation.xpos[bodies]
        if channel == "shape":
            return np.hstack([places, np.roll(self.data.xquat[bodies], -1, axis=1)])
        if self._warnings.any():
            if self._warnings[_FULL_ARENA].any():
                raise MorphoError(
                    "MuJoCo ran out of room for this robot's contacts; raise block_side, turn off "
                    "self_collision, or use pybullet"
                )
            return np.full(3, np.nan)
        return np.asarray(np.einsum("n,nk->k", masses, places) / masses.sum())

    def close(self) -> None:
        """The model is freed with this object."""


start = MujocoEpisode
