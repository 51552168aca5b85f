"""A brain is two layers of weights: inputs to hidden neurons, and hidden neurons to motors."""

from dataclasses import dataclass

from numpy.random import Generator

from morpho.anatomy.robot import SignalName
from morpho.robots.encodings.tree.settings import BrainSettings

Weights = tuple[float, ...]


@dataclass(frozen=True)
class Wiring:
    """One link's part of the brain, with a weight for each hidden neuron.

    Keeping weights by link lets links come and go without disturbing the rest.
    """

    from_sensor: Weights  # empty if the link does not sense
    to_motor: Weights  # empty for the root, which has no motor
    from_angle: Weights = ()  # empty unless the brain reads joint angles


@dataclass(frozen=True)
class Signal:
    """An input that belongs to no link."""

    name: SignalName
    weights: Weights


Brain = tuple[Wiring, ...]


def hidden_count(brain: Brain) -> int:
    return len(brain[-1].to_motor)


def random_weights(count: int, settings: BrainSettings, rng: Generator, scale: float = 1.0) -> Weights:
    return tuple((scale * rng.uniform(-settings.max_weight, settings.max_weight, count)).tolist())


def random_wiring(
    senses: bool, moves: bool, hidden: int, settings: BrainSettings, rng: Generator, scale: float = 1.0
) -> Wiring:
    feedback = scale * settings.feedback_scale
    return Wiring(
        from_sensor=random_weights(hidden * senses, settings, rng, feedback),
        to_motor=random_weights(hidden * moves, settings, rng, scale),
        from_angle=random_weights(hidden * moves * settings.angle_inputs, settings, rng, feedback),
    )


def wanted_signals(settings: BrainSettings) -> list[SignalName]:
    wanted: dict[SignalName, bool] = {
        "clock-sine": settings.clock_input,
        "clock-cosine": settings.clock_input,
        "bias": settings.bias_input,
        "bearing-x": settings.bearing_input,
        "bearing-y": settings.bearing_input,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


def first_scale(source: str, settings: BrainSettings) -> float:
    """Of the random weights that leave a kind of neuron."""
    return 1 if source in ("clock-sine", "clock-cosine", "hidden", "motor") else settings.feedback_scale


def random_signals(
    hidden: int, settings: BrainSettings, rng: Generator, scale: float = 1.0
) -> tuple[Signal, ...]:
    return tuple(
        Signal(name, random_weights(hidden, settings, rng, scale * first_scale(name, settings)))
        for name in wanted_signals(settings)
    )


def random_frequency(settings: BrainSettings, rng: Generator) -> float:
    """Log-uniform."""
    return float(settings.min_clock_hz * (settings.max_clock_hz / settings.min_clock_hz) ** rng.random())
