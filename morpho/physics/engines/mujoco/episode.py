"""This module runs one rigid robot in MuJoCo."""

from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.formats.mjcf import body_names, robot_mjcf
from morpho.anatomy.geometry import Vector
from morpho.anatomy.robot import Piece, Robot
from morpho.physics.blocks import blocks_for
from morpho.physics.engines.mujoco.kernel import Parts, Simulation, advance, applied_torque, drive, read_pose
from morpho.physics.engines.mujoco.native import MJ_STEP
from morpho.physics.episode import Episode
from morpho.physics.neurons import Pose
from morpho.physics.world import Nudge, World
from morpho.support.errors import MorphoError

_FULL_ARENA = [int(mujoco.mjtWarning.mjWARN_CONTACTFULL), int(mujoco.mjtWarning.mjWARN_CNSTRFULL)]

# An episode that draws any other warning has diverged. MuJoCo would also print it, and write a log file.
mujoco.set_mju_user_warning(lambda message: None)


class MujocoEpisode(Episode):
    """Simulates one robot in a MuJoCo model of its own."""

    def __init__(self, robot: Robot, world: World, nudge: Nudge) -> None:
        super().__init__(robot, world)
        self.blocks = blocks = blocks_for(robot, world, self._move_block)
        # MuJoCo assumes that a box which starts at the origin stays there, so these start below it.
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
            angle_places=dofs[[joint.child for joint in robot.joints]] + 1,  # the root has a quaternion
            drag=world.air_drag,
            motor_range=world.motor_range,
            motor_damping=float(-model.actuator_biasprm[:, 2].min(initial=0)),
            motor_torque=world.motor_torque,
            step_seconds=model.opt.timestep,
            wrenches=np.zeros((len(bodies), 6)),
            work=np.full(1, np.nan),
        )
        self._warnings = data.warning.number
        self._step = 0

    def advance(self, steps: int) -> None:
        advance(self._simulation, self._parts, self._controller, self._step, steps)
        self._step += steps

    def pose(self) -> Pose:
        if self._step == 0:  # after that, `advance` leaves the pose filled in
            mujoco.mj_kinematics(self.model, self.data)
            read_pose((self._simulation, self._parts), self.network.pose)
        return self.network.pose

    def _drive(self, outputs: NDArray[np.float64]) -> None:
        drive((self._simulation, self._parts), outputs)

    def _move_block(self, slot: int, centre: Vector) -> None:
        self.model.geom_pos[slot] = centre

    def _read(self, channel: str) -> NDArray[Any]:
        if channel == "touch":
            return self._controller.touching.copy()
        if channel == "torques":
            joints = range(len(self._parts.angle_places))
            return np.array([applied_torque(joint, self._simulation, self._parts) for joint in joints])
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
        """Do nothing, since the model is freed with this object."""


start = MujocoEpisode
