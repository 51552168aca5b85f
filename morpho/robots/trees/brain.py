"""A brain is two layers of weights: inputs to hidden neurons, and hidden neurons to motors."""

from dataclasses import dataclass

from numpy.random import Generator

from morpho.robots.trees.brain_settings import BrainSettings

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

    name: str  # a `SignalName`, or the name of an input of the user's
    weights: Weights


Brain = tuple[Wiring, ...]


def hidden_count(brain: Brain) -> int:
    """Return the number of a brain's hidden neurons."""
    return len(brain[-1].to_motor)


def random_weights(count: int, settings: BrainSettings, rng: Generator, scale: float = 1.0) -> Weights:
    """Return weights drawn uniformly within ± `scale` times `max_weight`."""
    return tuple((scale * rng.uniform(-settings.max_weight, settings.max_weight, count)).tolist())


def random_wiring(
    senses: bool, moves: bool, hidden: int, settings: BrainSettings, rng: Generator, scale: float = 1.0
) -> Wiring:
    """Return one link's random weights."""
    feedback = scale * settings.feedback_scale
    return Wiring(
        from_sensor=random_weights(hidden * senses, settings, rng, feedback),
        to_motor=random_weights(hidden * moves, settings, rng, scale),
        from_angle=random_weights(hidden * moves * settings.angle_inputs, settings, rng, feedback),
    )


def wanted_signals(settings: BrainSettings) -> list[str]:
    """Return the names of the inputs that the settings ask for, other than touch and angles."""
    wanted = {
        "clock-sine": settings.clock_input,
        "clock-cosine": settings.clock_input,
        "bias": settings.bias_input,
        "bearing-x": settings.bearing_input,
        "bearing-y": settings.bearing_input,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted] + list(getattr(settings, "inputs", ()))


def first_weight_scale(source: str, settings: BrainSettings) -> float:
    """Return the scale of the random weights that leave a neuron of this kind."""
    return 1 if source in ("clock-sine", "clock-cosine", "hidden", "motor") else settings.feedback_scale


def random_signals(
    hidden: int, settings: BrainSettings, rng: Generator, scale: float = 1.0
) -> tuple[Signal, ...]:
    """Return the inputs that the settings ask for, with random weights."""
    return tuple(
        Signal(name, random_weights(hidden, settings, rng, scale * first_weight_scale(name, settings)))
        for name in wanted_signals(settings)
    )


def random_frequency(settings: BrainSettings, rng: Generator) -> float:
    """Return a clock frequency that is log-uniform over the allowed range."""
    return float(settings.min_clock_hz * (settings.max_clock_hz / settings.min_clock_hz) ** rng.random())
