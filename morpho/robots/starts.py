"""Nudged starts, for selection and for retests. Gaits are chaotic, so a small nudge is a new draw."""

import math

import numpy as np

from morpho.physics.world import NO_NUDGE, Nudge
from morpho.robots.settings import RetestSettings

# The same for every run, so that retests can be compared. Selection never uses these starts.
_RETEST_SEED = 0x7E57
_SELECTION_SEED = 0x5E1EC7


def retest_nudges(settings: RetestSettings) -> list[Nudge]:
    """Return the starts of a retest."""
    rng = np.random.default_rng(_RETEST_SEED)
    return [random_nudge(settings, rng) for _ in range(settings.retests)]


def selection_nudge(start: int, settings: RetestSettings) -> Nudge:
    """Return the start with this number. Start 0 is the plain one."""
    return random_nudge(settings, np.random.default_rng((_SELECTION_SEED, start))) if start else NO_NUDGE


def random_nudge(settings: RetestSettings, rng: np.random.Generator) -> Nudge:
    """Return a random lift and tilt."""
    highest = (settings.max_lift, math.radians(settings.max_tilt), 2 * math.pi)
    return Nudge(*rng.uniform((settings.min_lift, 0, 0), highest).tolist())
