"""Choosing lengths and units that suit a robot's size."""

import math
from typing import NamedTuple

from morpho.anatomy.robot import Robot

SMALL_RADIUS = 0.3  # m; the views of a smaller robot shrink with it


class Unit(NamedTuple):
    """A unit of length."""

    name: str
    metres: float

    def text(self, metres: float) -> str:
        """Return a length in this unit, such as "12.5 cm"."""
        return f"{metres / self.metres:.1f} {self.name}"


def radius_of(robot: Robot) -> float:
    """Return the radius, in metres, of a sphere about the centre of mass that holds a robot at rest."""
    links = robot.links
    mass = sum(link.mass for link in links)
    centre = [sum(link.mass * link.centre[axis] for link in links) / mass for axis in range(3)]
    return max(math.dist(link.centre, centre) + math.hypot(*link.bounds) / 2 for link in links)


def unit_for(radius: float) -> Unit:
    """Return the unit in which to give the sizes and the movements of a robot with this radius."""
    if radius >= SMALL_RADIUS:
        return Unit("m", 1.0)
    return Unit("cm", 1e-2) if radius >= 0.01 else Unit("mm", 1e-3) if radius >= 3e-4 else Unit("µm", 1e-6)


def size_text(robot: Robot) -> str:
    """Return the sides of a voxel robot's box in words, such as "10 × 8 × 5 cm"."""
    unit = unit_for(radius_of(robot))
    return f"{' × '.join(f'{side / unit.metres:.3g}' for side in robot.links[0].size)} {unit.name}"


def round_down(number: float) -> float:
    """Return the largest of 1, 2 or 5 times a power of ten that is no more than a positive number."""
    power = 10.0 ** math.floor(math.log10(number) + 1e-9)
    return power * max(digit for digit in (1, 2, 5) if digit * power <= number * (1 + 1e-8))
