"""This module packs episodes into arrays for the kernel, and unpacks the samples that it takes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.geometry import Vector
from morpho.anatomy.robot import Robot
from morpho.physics.engines.rigid.brains import Brains, merged_brains
from morpho.physics.engines.rigid.settings import RigidWorld
from morpho.physics.engines.rigid.state import NO_LINK, Records, Simulation, empty_simulation
from morpho.physics.neurons import radians_per_step
from morpho.physics.referee import SAMPLE, Plane, Timetable
from morpho.physics.request import Cutoff, Progress, Request
from morpho.physics.terrain import ground_axes, plane_of_hollows

_VECTOR, _PAIR = (float, 3), (float, 2)
_UNLIMITED = (-math.inf, math.inf)
_WHOLE_BODY_CHANNELS = frozenset({"centre", "work"})
_NO_CUTOFF = Cutoff(Progress((0, 0), 0), 0, 0)

# A link at rest, with its joint.
PART = np.dtype(
    [
        ("parent", int),
        ("mass", float),
        ("size", _VECTOR),
        ("centre", _VECTOR),
        ("anchor", _VECTOR),
        ("axis", _VECTOR),
        ("target_range", _PAIR),
        ("stops", _PAIR),
    ]
)

EPISODE = np.dtype(
    [
        ("first_part", int),
        ("links", int),
        ("turn", (float, 4)),  # these two place the robot at its start
        ("shift", _VECTOR),
        ("radians_per_step", float),
        ("goal", _PAIR),
        ("point", _PAIR),  # these five are its `Cutoff`
        ("sign", int),
        ("offset", float),
        ("needed", float),
        ("pace", float),
        ("last_stop", int),  # a row of the timetables
        ("sampled_links", int),  # 0 if no channel needs them
        # What the kernel moves on:
        ("stop", int),
        ("sample", int),
        ("link_sample", int),
        ("checked_step", int),  # of the last check for divergence
        ("checked_centre", _VECTOR),
        ("diverged", bool),
        ("stopped", bool),
    ],
    align=True,
)

# The columns of each channel in a sample of a whole robot, or in one of a link.
STEP, CENTRE, WORK, SAMPLE_SIZE = 0, 1, 4, 5
PLACE, TURN, TOUCH, ANGLE, TORQUE, LINK_SAMPLE_SIZE = 0, 3, 7, 8, 9, 10


class Batch(NamedTuple):
    """Holds episodes, the lanes that run them, and room for their samples in the ground's frame."""

    episodes: Records
    parts: Records
    weights: NDArray[np.float32]  # (episodes, synapses)
    timetables: Timetable  # one after another
    samples: NDArray[np.float64]  # (samples, SAMPLE_SIZE)
    link_samples: NDArray[np.float64]  # (samples of a link, LINK_SAMPLE_SIZE)
    started: NDArray[np.int64]  # (1,) how many episodes have been given a lane
    simulation: Simulation
    brains: Brains
    # For the checks, which are in the world's frame:
    ground_axes: tuple[Vector, Vector, Vector]
    hollows: Plane
    longest_stride: float  # in m a step


def packed(requests: Sequence[Request], timetables: Sequence[Timetable], world: RigidWorld) -> Batch:
    """Return a batch of requests whose robots and nudges are in the ground's frame."""
    parts: list[tuple[Any, ...]] = []
    # Siblings often share a body, and nearly all share a timetable, so each is packed once.
    first_parts: dict[tuple[int, int], int] = {}
    distinct = {id(timetable): timetable for timetable in timetables}
    first_stops = dict(zip(distinct, np.cumsum([0, *map(len, distinct.values())]).tolist(), strict=False))
    sample_counts = {key: int(np.count_nonzero(each[:, 1] & SAMPLE)) for key, each in distinct.items()}
    episodes, samples, link_samples = [], 0, 0
    for request, timetable, shift in zip(requests, timetables, _shifts(requests), strict=True):
        robot, nudge, (progress, needed, pace) = request.robot, request.nudge, request.cutoff or _NO_CUTOFF
        stop, links = first_stops[id(timetable)], len(robot.links)
        if (body := (id(robot.links), id(robot.joints))) not in first_parts:
            first_parts[body] = len(parts)
            parts += _parts_of(robot)
        start = first_parts[body], links, nudge.quaternion(), shift
        brain = radians_per_step(robot, world), robot.goal
        sampled_links = 0 if _WHOLE_BODY_CHANNELS.issuperset(request.channels) else links
        plan = *progress, needed, pace, stop + len(timetable) - 1, sampled_links
        episodes.append((*start, *brain, *plan, stop, samples, link_samples, 0, 0, False, False))
        samples += sample_counts[id(timetable)]
        link_samples += sample_counts[id(timetable)] * sampled_links

    brains, weights = merged_brains([request.robot for request in requests], world)
    x, y, z = map(tuple, ground_axes(world).T.tolist())
    return Batch(
        np.array(episodes, EPISODE),
        np.array(parts, PART),
        weights,
        np.concatenate(list(distinct.values())),
        np.empty((samples, SAMPLE_SIZE)),
        np.empty((link_samples, LINK_SAMPLE_SIZE)),
        np.zeros(1, np.int64),
        empty_simulation(world, len(brains.touching)),
        brains,
        (x, y, z),
        plane_of_hollows(world),
        world.max_speed / world.steps_per_second,
    )


def _shifts(requests: Sequence[Request]) -> NDArray[np.float64]:
    """Return the shift of each request's start, worked out together for those that are alike."""
    alike, shifts = defaultdict(list), np.empty((len(requests), 3))
    for index, request in enumerate(requests):
        alike[id(request.nudge), len(request.robot.links)].append(index)
    for indices in alike.values():
        shifts[indices] = requests[indices[0]].nudge.shifts([requests[index].robot for index in indices])
    return shifts


def _parts_of(robot: Robot) -> list[tuple[Any, ...]]:
    root, *others = robot.links
    return [
        (NO_LINK, root.mass, root.size, root.centre, root.centre, 0, 0, 0),
        *(
            (
                joint.parent,
                link.mass,
                link.size,
                link.centre,
                joint.anchor,
                joint.axis,
                joint.target_range or _UNLIMITED,
                joint.stops or _UNLIMITED,
            )
            for link, joint in zip(others, robot.joints, strict=True)
        ),
    ]


def channel_of(samples: NDArray[np.float64], link_samples: NDArray[np.float64], name: str) -> NDArray[Any]:
    """Return a copy of one channel, given one episode's samples."""
    if name in _WHOLE_BODY_CHANNELS:
        return samples[:, CENTRE:WORK].copy() if name == "centre" else samples[:, WORK].copy()
    links = link_samples.reshape(len(samples), -1, LINK_SAMPLE_SIZE)
    if name in ("shape", "touch"):
        return links[..., :TOUCH].copy() if name == "shape" else links[..., TOUCH] > 0
    return links[:, 1:, ANGLE if name == "angles" else TORQUE].copy()
