"""Reaching each of several targets, which takes a brain that reads where the target is."""

from collections.abc import Iterable, Sequence
from types import MappingProxyType
from typing import Any

from pydantic import Field

from morpho.physics.world import Point
from morpho.robots.tasks.reach import Reach
from morpho.settings.plugin import Unread
from morpho.settings.section import Section


class Steer(Reach):
    """The mean distance left to each of the `targets`, with a leg from the start for each."""

    class Settings(Section):
        """The task `steer`"""

        targets: tuple[Point, ...] = Field(
            ((30.0, 0.0), (-15.0, 26.0), (-15.0, -26.0)),
            min_length=2,
            max_length=100,
            description="The points to `steer` to, each from the start, in m.",
        )

    preset = MappingProxyType({"bearing_input": True})
    measure, unit = "Mean distance to the targets (m)", "m from the targets"

    @property
    def goals(self) -> Sequence[tuple[float, float]]:
        return tuple(self.settings.targets)

    def terms(self) -> list[str]:
        return ["targets at " + " ".join(f"({x:g}, {y:g})" for x, y in sorted(self.goals))]

    def unread(self, genome: Any) -> Iterable[Unread]:
        return [Unread(self.settings.terrain == "flat", ["target"], "steer goes to its `targets`")]
