"""Senses that users add to a brain."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.robot import NEURON_KINDS, Robot
from morpho.physics.channels import Channel, channels_of, checked_channel
from morpho.settings.plugin import Plugin
from morpho.support.errors import MorphoError


@dataclass(frozen=True)
class Moment:
    """The present state of an episode. `moment["centre"]` is one sample of that channel of a `Trajectory`."""

    robot: Robot
    seconds: float
    _read: Callable[[Channel], NDArray[Any]]

    def __getitem__(self, channel: Channel) -> NDArray[Any]:
        return self._read(checked_channel(channel, (*channels_of(self.robot), "root")))


class BrainInput(Plugin):
    """An input neuron of your own. Every brain of a run with `inputs=[...]` gets one, with evolving weights.

    Attributes:
        interval: The steps between readings. Each is a call to Python, so frequent ones slow a search.

    Example:
        class Height(morpho.BrainInput):
            def read(self, moment):
                return moment["centre"][2] / 5

        run = morpho.evolve(inputs=[Height()])
    """

    role = "input"
    scope = "episode"
    interval = 8

    @abstractmethod
    def read(self, moment: Moment) -> float:
        """Return the neuron's value, best kept within about ±1. It must depend only on the moment."""

    def check(self) -> None:
        if self.name in NEURON_KINDS:
            raise MorphoError(f"an input cannot be named {self.name}, which is a built-in neuron; rename it")
        if not isinstance(self.interval, int) or self.interval < 1:
            raise MorphoError(
                f"the input {self.name} has an interval of {self.interval!r}; give 1 or more steps"
            )

    def checked_reading(self, moment: Moment) -> float:
        """Return the result of `read`, having checked that it is one number."""
        if not isinstance(value := self.read(moment), Real | np.bool_):
            raise MorphoError(f"the input {self.name} returned a {type(value).__name__}; return one number")
        return float(value)
