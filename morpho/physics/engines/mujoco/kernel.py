"""The compiled episode loop, which adds to MuJoCo the drag and the sense of touch that PyBullet has."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.formats.mjcf import RELEASE_SHARE
from morpho.physics.engines.mujoco.native import call
from morpho.physics.neurons import Network, think
from morpho.physics.vectors import Triple, add, add_scaled, cross, dot, scale, subtract
from morpho.support.compiling import compiled, inlined

Array = NDArray[np.float64]


class Simulation(NamedTuple):
    """Addresses, and views of MuJoCo's arrays under their own names."""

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
    """In the robot's order, which need not be MuJoCo's."""

    bodies: NDArray[np.int64]  # (links,)
    parents: NDArray[np.int64]  # (links,) -1 for the root
    dofs: NDArray[np.int64]  # (links,) of each link's hinge
    half_sizes: Array  # (links, 3)
    masses: Array  # (links,)
    is_sensor: NDArray[np.bool_]  # (links,)
    angle_places: NDArray[np.int64]  # (joints,) in `qpos`
    drag: float
    reach: float
    motor_damping: float
    motor_torque: float
    step_seconds: float
    # What the loop writes:
    touching: NDArray[np.bool_]  # (links,)
    outputs: Array  # (joints,)
    wrenches: Array  # (links, 6) torque and force
    restless: NDArray[np.bool_]  # (1,) whether the brain must think even if the touch pattern holds
    work: Array  # (1,) NaN until it is metered


@inlined
def _triple(rows: Array, row: int, first: int = 0) -> Triple:
    return rows[row, first], rows[row, first + 1], rows[row, first + 2]


@inlined
def _gap_under(link: int, simulation: Simulation, parts: Parts) -> float:
    if len(simulation.sensordata):
        return float(simulation.sensordata[2 * link + 1]) if simulation.sensordata[2 * link] else math.inf
    x, y, z = _triple(simulation.xmat, parts.bodies[link], 6)
    return float(
        simulation.xpos[parts.bodies[link], 2]
        - dot(_triple(parts.half_sizes, link), (abs(x), abs(y), abs(z)))
    )


@inlined
def _meter(simulation: Simulation, parts: Parts) -> None:
    for joint in range(len(parts.angle_places)):
        speed, torque = simulation.qvel[parts.angle_places[joint] - 1], simulation.actuator_force[joint]
        if abs(torque) < parts.motor_torque:  # then the integrator damps it by the speed that it ends with
            torque -= parts.motor_damping * (speed - simulation.actuator_velocity[joint])
        parts.work[0] += max(speed * torque, 0) * parts.step_seconds


@inlined
def _sense(simulation: Simulation, parts: Parts) -> None:
    for link in range(len(parts.bodies)):
        half = _triple(parts.half_sizes, link)
        release = RELEASE_SHARE * math.sqrt(dot(half, half))
        touches = _gap_under(link, simulation, parts) <= (release if parts.touching[link] else 1e-9)
        parts.restless[0] |= parts.is_sensor[link] & (touches != parts.touching[link])
        parts.touching[link] = touches


@inlined
def _drag_on(link: int, simulation: Simulation, parts: Parts) -> tuple[Triple, Triple]:
    """Torque about the robot's centre of mass, and force."""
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
    """Summed down the tree into joint forces. `xfrc_applied` would build a Jacobian for each link."""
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
def _feel_pose(simulation: Simulation, parts: Parts, network: Network) -> None:
    pose, root = network.pose, parts.bodies[0]
    for joint in range(len(parts.angle_places)):
        pose.angles[joint] = simulation.qpos[parts.angle_places[joint]]
    for level in range(2):
        pose.place[level] = simulation.xpos[root, level]
        pose.axes[0, level], pose.axes[1, level] = _triple(simulation.xmat, root, 3 * level)[:2]


@compiled()
def advance(simulation: Simulation, parts: Parts, network: Network, first_step: int, steps: int) -> None:
    """Step, sense, think and act. As in PyBullet, touch is that of the pose at which the step began."""
    for step in range(first_step + 1, first_step + steps + 1):
        call(simulation.mj_step, simulation.model, simulation.data)
        _sense(simulation, parts)
        _apply_drag(simulation, parts)
        if parts.work[0] >= 0:
            _meter(simulation, parts)
        if parts.restless[0]:
            if network.reads_pose:
                _feel_pose(simulation, parts, network)
            parts.restless[0] = think(network, parts.touching, step, parts.outputs)
            for joint in range(len(parts.outputs) if parts.restless[0] else 0):
                simulation.ctrl[joint] = parts.reach * parts.outputs[joint]
