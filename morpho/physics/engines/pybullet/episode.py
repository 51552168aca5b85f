"""This module runs one rigid robot in PyBullet."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.assembly import placed_props
from morpho.anatomy.geometry import ORIGIN, Vector
from morpho.anatomy.robot import UPRIGHT, Robot, Solid
from morpho.physics.blocks import blocks_for
from morpho.physics.engines.pybullet.building import (
    BASE,
    add_blocks,
    add_ground,
    add_props,
    add_robot,
    empty_world,
)
from morpho.physics.episode import Episode
from morpho.physics.neurons import Pose, make_control_step, unchecked_think
from morpho.physics.world import Nudge, World
from morpho.support.quiet_pybullet import pybullet as pb

_ANY_BODY, _ANY_LINK = -1, -2
# Connecting takes a third as long as a small robot's episode, so finished episodes pass their client on.
_idle_clients: list[int] = []


class BulletEpisode(Episode):
    """Simulates one robot in a PyBullet client of its own."""

    def __init__(self, robot: Robot, world: World, nudge: Nudge) -> None:
        super().__init__(robot, world)
        self._robot = robot
        self.client = _idle_clients.pop() if _idle_clients else pb.connect(pb.DIRECT)
        self.blocks = blocks_for(robot, world, self._move_block)
        empty_world(self.client, world)
        if self.blocks:
            self.ground, self._block_bodies = _ANY_BODY, add_blocks(self.client, self.blocks, world)
        else:
            self.ground = add_ground(self.client, robot, world)
        self._prop_bodies = add_props(self.client, robot, world)
        self.body = add_robot(self.client, robot, world, nudge)
        self._contact_points = (
            _outer_contacts if self.blocks and world.self_collision else pb.getContactPoints
        )
        if self._prop_bodies:
            self._contact_points = self._contacts_as_pyrosim_reads_them
        self._step_physics = pb.stepSimulation
        self._work, self._step_seconds = 0.0, 1 / world.steps_per_second

        # PyBullet numbers links in an order of its own, and a joint by its child link.
        joints = range(len(robot.joints))
        numbers = {pb.getJointInfo(self.body, joint, self.client)[12].decode(): joint for joint in joints}
        self._link_numbers = [numbers.get(link.name, BASE) for link in robot.links]
        self._joint_numbers = [self._link_numbers[joint.child] for joint in robot.joints]
        # Sets of links are integers, with a bit for each link.
        self._bits = {number: 1 << index for index, number in enumerate(self._link_numbers)}
        self._sensors = sum(1 << link for link in np.flatnonzero(self._controller.is_sensor).tolist())
        masses = np.array([link.mass for link in robot.links])
        self._mass_shares = masses / masses.sum()

        self._motor_range, self._motor_torque = world.motor_range, world.motor_torque
        # A joint with no motor neuron keeps PyBullet's default motor.
        self._choose_driven_joints(
            sorted({neuron.part for neuron in robot.neurons if neuron.kind == "motor"})
        )
        self._control_step = make_control_step(
            BulletEpisode._read_pose, BulletEpisode._drive, unchecked_think(self.network)
        )
        self._touching = 0
        self._step = 0

    def _choose_driven_joints(self, joints: Sequence[int]) -> None:
        """Sort the joints that `_drive` will move into those with one axis and ball joints."""
        one_axis = [joint for joint in joints if self._robot.joints[joint].kind not in ("fixed", "spherical")]
        self._one_axis = one_axis
        self._one_axis_numbers = [self._joint_numbers[joint] for joint in one_axis]
        self._torque_limits = [self._motor_torque] * len(one_axis)
        self._ball_axes = self._axes_of_ball_joints(joints)

    def _axes_of_ball_joints(self, joints: Iterable[int]) -> dict[int, Vector]:
        robot = self._robot
        return {
            joint: mount.axis
            for joint in joints
            if robot.joints[joint].kind == "spherical" and (mount := robot.chassis[joint + 1].mount)
        }

    def advance(self, steps: int) -> None:
        # Everything else in this loop is overhead on `stepSimulation`, so it does as little as it can.
        client, body, ground = self.client, self.body, self.ground
        bits, sensors = self._bits, self._sensors
        step, contact_points = self._step_physics, self._contact_points
        controller, is_awake = self._controller, self._controller.is_awake
        first, self._step = self._step + 1, self._step + steps
        for now in range(first, first + steps):
            step(client)
            touching = 0
            for point in contact_points(body, ground, _ANY_LINK, _ANY_LINK, client):
                touching |= bits[point[3]]
            # This does for all links at once what `note_touch` does for one. The brain reads only sensors.
            if (touching ^ self._touching) & sensors:
                controller.touching[:], is_awake[0] = self._touch_flags(touching), True
            self._touching = touching
            if is_awake[0]:
                self._control_step(controller, self, now)

    def _release_motors(self) -> None:
        super()._release_motors()
        self._choose_driven_joints(range(len(self._robot.joints)))

    def pose(self) -> Pose:
        self._read_pose(self.network.pose)
        return self.network.pose

    @cached_property
    def _props(self) -> list[Solid]:
        return placed_props(self._robot.scenery.props)

    def _contacts_as_pyrosim_reads_them(self, *filters: int) -> list[Any]:
        """Return a contact for each of the robot's links whose number is second in any contact in the world.

        pyrosim does not ask whose link that is, and brains were evolved to suit. Each object is a link
        numbered as the robot's root is, so one that rests on the ground holds the root's sensor on.
        """
        points = pb.getContactPoints(physicsClientId=self.client)
        numbers = {point[4] for point in points if point[1] != point[2]}
        return [(None, None, None, number) for number in numbers & self._bits.keys()]

    def _step_and_add_work(self, client: int) -> None:
        pb.stepSimulation(client)
        for _, speed, _, torque in pb.getJointStates(self.body, self._one_axis_numbers, client) or ():
            self._work += max(speed * torque, 0) * self._step_seconds
        for joint in self._ball_axes:
            _, spin, _, torques = pb.getJointStateMultiDof(self.body, self._joint_numbers[joint], client)
            self._work += max(np.dot(spin, torques), 0) * self._step_seconds

    def _move_block(self, slot: int, centre: Vector) -> None:
        pb.resetBasePositionAndOrientation(self._block_bodies[slot], centre, UPRIGHT, self.client)

    def _read_pose(self, pose: Pose) -> None:
        pose.angles[:] = [state[0] for state in self._joint_states()]
        place, orientation = pb.getBasePositionAndOrientation(self.body, self.client)
        rotation = pb.getMatrixFromQuaternion(orientation)
        pose.root.ravel()[:] = place + rotation[0::3] + rotation[1::3]

    def _read_torques(self) -> NDArray[np.float64]:
        """Return each motor's torque. A ball joint's is the part about its axis, and a slider's is in N."""
        torques = np.array([state[3] for state in self._joint_states()], float)
        for joint, axis in self._axes_of_ball_joints(range(len(torques))).items():
            state = pb.getJointStateMultiDof(self.body, self._joint_numbers[joint], self.client)
            torques[joint] = np.dot(state[3], axis) / np.linalg.norm(axis)
        return torques

    def _joint_states(self) -> Sequence[Any]:
        return pb.getJointStates(self.body, self._joint_numbers, self.client) or ()

    def _drive(self, outputs: NDArray[np.float64]) -> None:
        values, motor_range = outputs.tolist(), self._motor_range  # for so few numbers, Python is faster
        pb.setJointMotorControlArray(
            self.body,
            self._one_axis_numbers,
            pb.POSITION_CONTROL,
            targetPositions=[values[joint] * motor_range for joint in self._one_axis],
            forces=self._torque_limits,
            physicsClientId=self.client,
        )
        for joint, axis in self._ball_axes.items():
            pb.setJointMotorControlMultiDof(
                self.body,
                self._joint_numbers[joint],
                pb.POSITION_CONTROL,
                pb.getQuaternionFromAxisAngle(axis, values[joint] * motor_range),
                force=[self._motor_torque] * 3,
                physicsClientId=self.client,
            )

    def _read(self, channel: str) -> NDArray[Any]:
        if channel == "torques":
            return self._read_torques()
        if channel == "touch" and self._prop_bodies:  # the sensors then read more than the links touch
            points = _outer_contacts(self.body, _ANY_BODY, _ANY_LINK, _ANY_LINK, self.client)
            return self._touch_flags(sum({self._bits[point[3]] for point in points}))
        if channel == "touch":
            return self._touch_flags(self._touching)
        if channel == "objects":
            poses = [pb.getBasePositionAndOrientation(body, self.client) for body in self._prop_bodies]
            return _shape_poses(self._props, poses)
        if channel == "work":  # adding it up slows each step, so that begins when it is first read
            self._step_physics = self._step_and_add_work
            return np.array(self._work)
        states = pb.getLinkStates(self.body, self._link_numbers[1:], 0, 1, self.client) or ()
        poses = [pb.getBasePositionAndOrientation(self.body, self.client), *states]
        if channel == "shape":
            return _shape_poses(self._robot.links, poses)
        return np.asarray((self._mass_shares[:, None] * [pose[0] for pose in poses]).sum(axis=0))

    def close(self) -> None:
        _idle_clients.append(self.client)

    def _touch_flags(self, links: int) -> NDArray[np.bool_]:
        """Return a set of links as a flag for each link."""
        return np.array([links & bit for bit in self._bits.values()], bool)


start = BulletEpisode


def _shape_poses(solids: Sequence[Solid], inertial_poses: Sequence[Any]) -> NDArray[np.float64]:
    """Return the (solids, 7) poses of their shapes, given those of their centres of mass."""
    poses = inertial_poses
    if any(solid.from_mass_centre != (ORIGIN, UPRIGHT) for solid in solids):
        pairs = zip(inertial_poses, solids, strict=True)
        poses = [pb.multiplyTransforms(*pose[:2], *solid.from_mass_centre) for pose, solid in pairs]
    return np.array([pose[0] + pose[1] for pose in poses])


def _outer_contacts(body: int, *filters: int) -> list[Any]:
    """Return a body's contacts with other bodies, leaving out those between its own links."""
    return [point for point in pb.getContactPoints(body, *filters) if point[2] != body]
