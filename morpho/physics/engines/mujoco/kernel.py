"""This module steps MuJoCo in a compiled loop, and adds the drag and sense of touch that PyBullet has."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.pybullet_constants import RELEASE_SHARE
from morpho.physics.engines.mujoco.native import call
from morpho.physics.neurons import ControllerState, Pose, make_control_step, note_touch
from morpho.physics.vectors import Triple, add, add_scaled, cross, dot, scale, subtract
from morpho.support.compiling import compiled, inlined

Array = NDArray[np.float64]


class Simulation(NamedTuple):
    """Holds the addresses that a step needs, and views of MuJoCo's arrays under their own names."""

    mj_step: int
    model: int
    data: int
    qpos: Array
    ctrl: Array
    xpos: Array
    xmat: Array
    cvel: Array
    cdof: Array
    subtree_com: Array
    qfrc_applied: Array
    qvel: Array
    actuator_force: Array
    actuator_velocity: Array
    sensordata: Array  # on blocks, how many contacts each link has and its least gap


class Parts(NamedTuple):
    """Describes the robot's links and joints in its own order, which need not be MuJoCo's."""

    bodies: NDArray[np.int64]  # (links,)
    parents: NDArray[np.int64]  # (links,) -1 for the root
    dofs: NDArray[np.int64]  # (links,) of each link's hinge
    half_sizes: Array  # (links, 3)
    masses: Array  # (links,)
    angle_places: NDArray[np.int64]  # (joints,) in `qpos`
    drag: float
    motor_range: float
    motor_damping: float
    motor_torque: float
    step_seconds: float
    # What the loop writes:
    wrenches: Array  # (links, 6) torque and force
    work: Array  # (1,) in J, or NaN until it is first read


@inlined
def _triple(rows: Array, row: int, first: int = 0) -> Triple:
    return rows[row, first], rows[row, first + 1], rows[row, first + 2]


@inlined
def _gap_under(link: int, simulation: Simulation, parts: Parts) -> float:
    """Return the distance from a link down to the ground, or infinity if no block is near it."""
    if len(simulation.sensordata):
        return float(simulation.sensordata[2 * link + 1]) if simulation.sensordata[2 * link] else math.inf
    x, y, z = _triple(simulation.xmat, parts.bodies[link], 6)
    return float(
        simulation.xpos[parts.bodies[link], 2]
        - dot(_triple(parts.half_sizes, link), (abs(x), abs(y), abs(z)))
    )


@inlined
def applied_torque(joint: int, simulation: Simulation, parts: Parts) -> float:
    """Return the torque that a joint's motor applied in the last step.

    MuJoCo limits the torque only as a step begins, so in a step with an impact this can pass the limit.
    """
    torque = simulation.actuator_force[joint]
    if abs(torque) < parts.motor_torque:  # then the integrator damps it by the speed that it ends with
        speed = simulation.qvel[parts.angle_places[joint] - 1]
        torque -= parts.motor_damping * (speed - simulation.actuator_velocity[joint])
    return float(torque)


@inlined
def _add_work(simulation: Simulation, parts: Parts) -> None:
    for joint in range(len(parts.angle_places)):
        speed = simulation.qvel[parts.angle_places[joint] - 1]
        parts.work[0] += max(speed * applied_torque(joint, simulation, parts), 0) * parts.step_seconds


@inlined
def _sense_touch(simulation: Simulation, parts: Parts, controller: ControllerState) -> None:
    for link in range(len(parts.bodies)):
        half = _triple(parts.half_sizes, link)
        widest_gap = RELEASE_SHARE * math.sqrt(dot(half, half)) if controller.touching[link] else 1e-9
        note_touch(controller, link, _gap_under(link, simulation, parts) <= widest_gap)


@inlined
def _drag_on(link: int, simulation: Simulation, parts: Parts) -> tuple[Triple, Triple]:
    """Return the drag on a link, as a torque about the robot's centre of mass and a force."""
    body, strength = parts.bodies[link], -parts.drag * parts.masses[link]
    arm = subtract(_triple(simulation.xpos, body), _triple(simulation.subtree_com, parts.bodies[0]))
    spin = _triple(simulation.cvel, body)
    velocity = add(_triple(simulation.cvel, body, 3), cross(spin, arm))
    force = scale(velocity, strength * (1 + math.sqrt(dot(velocity, velocity))))
    torque, half = cross(arm, force), _triple(parts.half_sizes, link)
    braking = strength * (1 + math.sqrt(dot(spin, spin))) / 3
    for k in range(3):
        axis = simulation.xmat[body, k], simulation.xmat[body, 3 + k], simulation.xmat[body, 6 + k]
        torque = add_scaled(torque, axis, braking * (dot(half, half) - half[k] ** 2) * dot(axis, spin))
    return torque, force


@inlined
def _apply_drag(simulation: Simulation, parts: Parts) -> None:
    """Sum the drag down the tree into joint forces. `xfrc_applied` would build a Jacobian for each link."""
    wrenches = parts.wrenches
    for link in range(len(parts.bodies)):
        torque, force = _drag_on(link, simulation, parts)
        for k in range(3):
            wrenches[link, k], wrenches[link, 3 + k] = torque[k], force[k]
    for link in range(len(parts.bodies) - 1, -1, -1):
        for dof in range(parts.dofs[link], parts.dofs[link] + (1 if link else 6)):
            simulation.qfrc_applied[dof] = dot(_triple(simulation.cdof, dof), _triple(wrenches, link)) + dot(
                _triple(simulation.cdof, dof, 3), _triple(wrenches, link, 3)
            )
        for k in range(6 if link else 0):
            wrenches[parts.parents[link], k] += wrenches[link, k]


@inlined
def read_pose(body: tuple[Simulation, Parts], pose: Pose) -> None:
    """Fill in the joint angles and the root's pose."""
    simulation, parts = body
    root = parts.bodies[0]
    for joint in range(len(parts.angle_places)):
        pose.angles[joint] = simulation.qpos[parts.angle_places[joint]]
    for k in range(3):
        pose.root[0, k] = simulation.xpos[root, k]
        pose.root[1, k], pose.root[2, k] = _triple(simulation.xmat, root, 3 * k)[:2]


@inlined
def drive(body: tuple[Simulation, Parts], outputs: Array) -> None:
    """Give each motor the target angle for its output."""
    simulation, parts = body
    for joint in range(len(outputs)):
        simulation.ctrl[joint] = parts.motor_range * outputs[joint]


_control_step = inlined(make_control_step(read_pose, drive))


@compiled()
def advance(
    simulation: Simulation, parts: Parts, controller: ControllerState, first_step: int, steps: int
) -> None:
    """Step the physics, then sense, think and act, `steps` times.

    MuJoCo places the links as a step begins, so touch and the root's pose are those of that moment.
    Touch is so in PyBullet too.
    """
    body = simulation, parts
    for step in range(first_step + 1, first_step + steps + 1):
        call(simulation.mj_step, simulation.model, simulation.data)
        _sense_touch(simulation, parts, controller)
        _apply_drag(simulation, parts)
        if parts.work[0] >= 0:
            _add_work(simulation, parts)
        _control_step(controller, body, step)
    if steps:  # The pose is saved now, since reading another channel places the links afresh.
        read_pose(body, controller.network.pose)
