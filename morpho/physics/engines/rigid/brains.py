"""This module runs a different brain in each lane, with the `think` that every engine uses.

The brains of a batch are merged into one network, which holds each one's neurons and synapses in its own
order. A lane has a weight of 0 for each synapse that its robot lacks.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import morpho.physics.simd.functions  # noqa: F401 (it lets `think` run on lanes)
from morpho.anatomy.robot import Neuron, Robot
from morpho.physics.engines.rigid.state import Records
from morpho.physics.neurons import Network, Pose, build_network, think
from morpho.physics.simd.lanes import WIDTH, Rows, aligned_zeros
from morpho.physics.simd.records import Record, by_lanes, read
from morpho.physics.world import World
from morpho.support.compiling import inlined

# Most brains list their neurons in this order, so those merge into a network no larger than they need.
_USUAL_ORDER = (
    "sensor",
    "angle",
    "clock-sine",
    "clock-cosine",
    "bias",
    "bearing-x",
    "bearing-y",
    "",
    "hidden",
    "motor",
)

Wiring = tuple[tuple[str, int, tuple[int, ...]], ...]  # each neuron's kind, part and sources
Key = tuple[int, Any, int]  # names a neuron or a synapse in every brain that has it; see `_rising_keys`


class Brains(NamedTuple):
    """Holds the merged network's structure, and its numbers in each lane."""

    kinds: NDArray[np.int64]  # these four are as in `Network`, but a motor neuron's part is its own output
    parts: NDArray[np.int64]
    first_synapse: NDArray[np.int64]
    sources: NDArray[np.int64]
    motor_joints: NDArray[np.int64]  # (motor neurons,)
    weights: Rows
    values: Rows
    fed_values: Rows
    motor_values: Rows
    constants: Rows  # the clock's radians a step, and the goal's x and y
    touching: Rows  # (links,) 1 or 0
    angles: Rows  # (joints,)
    outputs: Rows  # (joints,)
    drives: NDArray[np.bool_]  # (1,) whether the outputs follow the motor neurons


def merged_brains(robots: Sequence[Robot], world: World) -> tuple[Brains, NDArray[np.float32]]:
    """Return the merged network of some robots, and the (robots, synapses) weights that each gives it."""
    wirings = [tuple([(each.kind, each.part, each.sources) for each in robot.neurons]) for robot in robots]
    keyed = {wiring: _keys(wiring) for wiring in wirings}
    neurons = sorted({key for own, _ in keyed.values() for key in own})
    synapses = sorted({key for _, own in keyed.values() for key in own})

    columns = {key: column for column, key in enumerate(synapses)}
    places = {wiring: np.array([columns[key] for key in own], int) for wiring, (_, own) in keyed.items()}
    weights = np.zeros((len(robots), len(synapses)), np.float32)
    for row, robot, wiring in zip(weights, robots, wirings, strict=True):
        row[places[wiring]] = [weight for neuron in robot.neurons for weight in neuron.weights]

    network = build_network(replace(robots[0], neurons=_as_neurons(neurons, synapses)), world)
    is_motor = np.array([kind == "motor" for _, (_, kind, _), _ in neurons], bool)
    motor_joints = network.parts[is_motor]
    network.parts[is_motor] = range(len(motor_joints))
    links = max(len(robot.links) for robot in robots)
    counts = len(synapses), len(neurons), len(neurons), len(motor_joints), 3, links, links, links
    rows = (aligned_zeros(count * WIDTH, np.dtype(np.float32)).reshape(count, WIDTH) for count in counts)
    structure = network.kinds, network.parts, network.first_synapse, network.sources, motor_joints
    return Brains(*structure, *rows, np.ones(1, bool)), weights  # type: ignore[call-arg]


@lru_cache(maxsize=256)
def _keys(wiring: Wiring) -> tuple[list[Key], list[tuple[Key, Key]]]:
    """Return the key of each neuron of a brain, and for each synapse its neuron's key and its own."""
    last_motors = {part: index for index, (kind, part, _) in enumerate(wiring) if kind == "motor"}
    labels = []
    for index, (kind, part, _) in enumerate(wiring):
        if kind == "motor" and last_motors[part] != index:  # a later neuron overrules it
            kind = "hidden"
        labels.append((_USUAL_ORDER.index(kind if kind in _USUAL_ORDER else ""), kind, part))
    neurons = _rising_keys(labels)
    return neurons, [
        (neuron, synapse)
        for neuron, (_, _, sources) in zip(neurons, wiring, strict=True)
        for synapse in _rising_keys(neurons[source] for source in sources)
    ]


def _rising_keys(labels: Iterable[Any]) -> list[Key]:
    """Return keys that sort in the order given. Each is the falls so far, the label, and its repeats."""
    keys: list[Key] = []
    for label in labels:
        falls, last, repeats = keys[-1] if keys else (0, label, -1)
        keys.append((falls + (label < last), label, repeats + 1 if label == last else 0))
    return keys


def _as_neurons(neurons: list[Key], synapses: list[tuple[Key, Key]]) -> tuple[Neuron, ...]:
    numbers, sources = {key: number for number, key in enumerate(neurons)}, defaultdict(list)
    for neuron, (_, source, _) in synapses:
        sources[neuron].append(numbers[source])
    return tuple(Neuron(*key[1][1:], tuple(sources[key])) for key in neurons)  # type: ignore[call-arg]


@inlined
def start_brain(brains: Brains, lane: int, weights: NDArray[np.float32], episode: Record) -> None:
    """Give a lane an episode's brain, with every neuron at 0."""
    for synapse in range(len(weights)):
        brains.weights[synapse, lane] = weights[synapse]
    for neuron in range(len(brains.values)):
        brains.values[neuron, lane] = 0
    for link in range(len(brains.angles)):
        brains.touching[link, lane] = brains.angles[link, lane] = brains.outputs[link, lane] = 0
    brains.constants[0, lane] = episode.radians_per_step
    brains.constants[1, lane], brains.constants[2, lane] = episode.goal[0], episode.goal[1]


@inlined
def think_in_lanes(brains: Brains, robots: Record, links: Records) -> None:
    """Update the neurons, and the outputs that the motors follow."""
    root, axes, constants = read(robots.root_place), read(links[0].axes), by_lanes(brains.constants)
    network = Network(
        by_lanes(brains.values),
        brains.kinds,
        brains.parts,
        brains.first_synapse,
        brains.sources,
        by_lanes(brains.weights),
        by_lanes(brains.fed_values),
        constants[0],
        constants[1],
        constants[2],
        True,
        Pose(by_lanes(brains.angles), (root, axes[0], axes[1])),  # type: ignore[arg-type]
    )
    motor_values, outputs = by_lanes(brains.motor_values), by_lanes(brains.outputs)
    think(network, by_lanes(brains.touching), read(robots.step), motor_values)
    if brains.drives[0]:
        # A joint may have several neurons here, of which all but a lane's own are 0.
        for joint in brains.motor_joints:
            outputs[joint] = 0
        for neuron, joint in enumerate(brains.motor_joints):
            outputs[joint] += motor_values[neuron]
