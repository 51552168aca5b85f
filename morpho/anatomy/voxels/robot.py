"""A voxel body with the clock, and any network, that works its muscles."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, get_args

from morpho.anatomy.robot import Joint, Neuron, Robot, SignalName, Solid
from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.mesh import SIDES

CLOCK_HZ = 4.0
_FASTEST_CLOCK, _LONGEST_DELAY = 1e4, 1e6
_NEURON_LIMIT = 2000

# The inputs that differ from voxel to voxel. A voxel reads the clock at its own phase, and the output of the
# voxel beyond each of its sides.
VOXEL_SENSES = (
    "voxel-touch",
    "voxel-strain",
    "clock-sine",
    "clock-cosine",
    *(f"neighbour{side}" for side in SIDES),
)


@dataclass(frozen=True, kw_only=True)
class VoxelRobot(Robot):
    """A robot of voxels. Its one link is the box that holds them all, and it has no joints.

    With no neurons, each muscle follows the clock. Otherwise every voxel runs its own copy of the neurons:
    the inputs, then one hidden layer, then one motor neuron, which works the voxel's muscle.
    """

    voxels: Voxels
    neurons: tuple[Neuron, ...] = ()
    clock_hz: float = CLOCK_HZ
    delay: float = 0.0  # the seconds for which its muscles rest at the start
    links: tuple[Solid, ...] = field(init=False, repr=False, compare=False)
    joints: tuple[Joint, ...] = field(default=(), init=False, repr=False)

    neuron_kinds: ClassVar[tuple[str, ...]] = ("hidden", "motor", *VOXEL_SENSES, *get_args(SignalName))
    part_name: ClassVar[str] = "voxel"

    def __post_init__(self) -> None:
        object.__setattr__(self, "links", (self.voxels.box,))

    @property
    def part_count(self) -> int:
        return self.voxels.count

    @property
    def input_weights(self) -> dict[str, tuple[float, ...]]:
        """The weights from each input of the network, with one for each hidden neuron."""
        hidden = [neuron.weights for neuron in self.neurons if neuron.kind == "hidden"]
        kinds = [neuron.kind for neuron in self.neurons if neuron.is_input]
        return dict(zip(kinds, zip(*hidden, strict=True), strict=True))

    @property
    def motor_weights(self) -> tuple[float, ...]:
        """The weight from each hidden neuron to the motor neuron."""
        return self.neurons[-1].weights if self.neurons else ()


def shared_network(
    input_weights: Mapping[str, Sequence[float]], motor_weights: Sequence[float]
) -> tuple[Neuron, ...]:
    """Return the neurons of a voxel robot's network, or none if there are no weights at all.

    Each input, and the motor neuron, has a weight for each hidden neuron. Raise ValueError if not.
    """
    if not input_weights and not motor_weights:
        return ()
    inputs, hidden = len(input_weights), len(motor_weights)
    if not inputs or not hidden or any(len(row) != hidden for row in input_weights.values()):
        raise ValueError("give the motor, and each of one or more inputs, one weight for each hidden neuron")
    columns = zip(*input_weights.values(), strict=True)
    return (
        *map(Neuron, input_weights),
        *(Neuron("hidden", -1, tuple(range(inputs)), tuple(map(float, column))) for column in columns),
        Neuron("motor", -1, tuple(range(inputs, inputs + hidden)), tuple(map(float, motor_weights))),
    )


def check_voxel_robot(robot: VoxelRobot) -> VoxelRobot:
    """Raise ValueError unless a voxel robot's clock and network are sound."""
    if not 0 <= robot.clock_hz <= _FASTEST_CLOCK:
        raise ValueError(f"its clock_hz is {robot.clock_hz:g}; give 0 to {_FASTEST_CLOCK:g}")
    if not 0 <= robot.delay <= _LONGEST_DELAY:
        raise ValueError(f"its delay is {robot.delay:g}; give 0 to {_LONGEST_DELAY:g} seconds")
    if len(robot.neurons) > _NEURON_LIMIT:
        raise ValueError(f"its network has {len(robot.neurons)} neurons; give at most {_NEURON_LIMIT}")
    if not all(math.isfinite(weight) for neuron in robot.neurons for weight in neuron.weights):
        raise ValueError("a weight of its network is not a finite number; correct it")
    if robot.neurons != shared_network(robot.input_weights, robot.motor_weights):
        raise ValueError("its neurons must be inputs, one hidden layer and one motor, fully connected")
    return robot
