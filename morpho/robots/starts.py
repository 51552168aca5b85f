"""Nudged starts, for selection and for retests. Gaits are chaotic, so a small nudge is a new draw."""

import math
from functools import lru_cache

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
    if not start:
        return NO_NUDGE
    return _numbered_nudge(start, settings.min_lift, settings.max_lift, settings.max_tilt)


def random_nudge(settings: RetestSettings, rng: np.random.Generator) -> Nudge:
    """Return a random lift and tilt."""
    return _drawn_nudge(rng, settings.min_lift, settings.max_lift, settings.max_tilt)


@lru_cache(maxsize=256)  # since children that are compared with each other are given the same starts
def _numbered_nudge(start: int, min_lift: float, max_lift: float, max_tilt: float) -> Nudge:
    return _drawn_nudge(np.random.default_rng((_SELECTION_SEED, start)), min_lift, max_lift, max_tilt)


def _drawn_nudge(rng: np.random.Generator, min_lift: float, max_lift: float, max_tilt: float) -> Nudge:
    lift, tilt = rng.uniform(min_lift, max_lift), rng.uniform(0, math.radians(max_tilt))
    return Nudge(lift, tilt, heading=rng.uniform(0, 2 * math.pi))
