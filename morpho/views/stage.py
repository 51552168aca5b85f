"""Arranging playbacks side by side on a stage, each in a lane with its own ground.

The stage's x axis points toward the target. Its lengths are metres, unless it is magnified.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from morpho.physics.terrain import grid_of, ground_axes, height_at
from morpho.physics.world import Nudge
from morpho.views.playback import Playback
from morpho.views.scale import SMALL_RADIUS

Array = NDArray[np.float64]

# From behind and to one side: the gait shows, and the target is still in view.
_DEGREES_OFF_TARGET = 28
_PITCH, _RACE_PITCH = -17, -30
_LONGEST_SLOW_MOTION = 30.0  # s
_FURTHEST_MAGNIFIED_TARGET = 150.0


@dataclass(frozen=True)
class Lane:
    """One robot's strip of a stage. `edges` are its lowest and highest y."""

    playback: Playback
    zoom: float  # the stage's length for one metre
    largest_radius: float  # of the stage's robots, in m
    offset: float = 0.0  # along the stage's y
    edges: tuple[float, float] = (-math.inf, math.inf)

    @cached_property
    def turn(self) -> Nudge:
        """The rotation about z that takes the robot's world into the stage's frame."""
        return Nudge(turn=-self.playback.champion.settings.uphill)

    @cached_property
    def _rotation(self) -> Array:
        return self.turn.rotation()

    def on_stage(self, points: Array) -> Array:
        """Convert (..., 3) points from the robot's world to the stage's frame."""
        return np.asarray(self.zoom * points @ self._rotation.T + (0, self.offset, 0))

    def vertices(self, seconds: float) -> Array:
        """Return the (pieces, vertices, 3) surfaces of the moving shapes at this time, on the stage."""
        return self.on_stage(self.playback.vertices(self.playback.frame_at(seconds)))

    def focus(self, seconds: float) -> Array:
        """Return the robot's smoothed centre of mass at this time, on the stage."""
        return self.on_stage(self.playback.focus(self.playback.frame_at(seconds)))

    def quads(self, seconds: float) -> Array:
        """Return the (pieces, faces, 4, 3) corners of the moving shapes' faces at this time, on the stage."""
        return self.vertices(seconds)[:, self.playback.surface.faces]

    @property
    def radius(self) -> float:
        """The robot's radius on the stage."""
        return self.zoom * self.playback.radius

    @property
    def target(self) -> Array | None:
        """The point on the stage's ground where the target stands, or None if there is no target."""
        if self.playback.goal is None:
            return None
        settings, flat = self.playback.champion.settings, np.array([*self.playback.goal, 0])
        x, y, _ = self._rotation @ flat
        height = x * math.tan(settings.incline) + height_at(grid_of(settings), (x, y))
        zoom = self.zoom
        if zoom > 1:  # which could take it past where cameras clip; a nearer pillar looks the same
            zoom = min(zoom, _FURTHEST_MAGNIFIED_TARGET / max(math.hypot(x, y), 1e-9))
        return np.asarray(zoom * np.array([x, y, height]) + (0, self.offset, 0))

    @property
    def ground_to_stage(self) -> Array:
        """The (3, 3) rotation from the ground's frame to the stage's, without the zoom or the offset."""
        settings = self.playback.champion.settings
        return np.eye(3) if settings.terrain == "flat" else self._rotation @ ground_axes(settings)


class Stage:
    """Playbacks that are shown together, with their duration in `seconds` and the camera's angles.

    Its times are simulated ones. A view plays them `slowdown` times slower than life.
    """

    def __init__(self, playbacks: Sequence[Playback]) -> None:
        self.lanes = _side_by_side(playbacks)
        self.seconds = max(float(playback.times[-1]) for playback in playbacks)
        needed = max(playback.slowdown for playback in playbacks)
        self.slowdown = max(min(needed, _LONGEST_SLOW_MOTION // max(self.seconds, 1e-9)), 1.0)
        self.pitch = _PITCH if len(playbacks) == 1 else _RACE_PITCH
        # In PyBullet's degrees, where 0 looks along +y.
        x, y, _ = (1, 0, 0) if (target := self.lanes[0].target) is None else target
        self.yaw = math.degrees(math.atan2(-x, y)) + _DEGREES_OFF_TARGET

    @property
    def speed_note(self) -> str:
        """The words that tell of slow motion, or none if it plays in real time."""
        return f"{self.slowdown:g} times slower than life" if self.slowdown > 1 else ""

    def focus(self, seconds: float) -> Array:
        """Return the point for the camera to look at, which is midway between the robots at this time."""
        places = np.array([lane.focus(seconds) for lane in self.lanes])
        return np.asarray((places.min(axis=0) + places.max(axis=0)) / 2)

    def voxel_faces(self, seconds: float) -> tuple[Array, Array] | None:
        """Return the (faces, 4, 3) corners and (faces, 3) colours of its voxel robots, if it has any."""
        if not (lanes := [lane for lane in self.lanes if lane.playback.voxels]):
            return None
        colours = [lane.playback.face_colours(lane.playback.frame_at(seconds)) for lane in lanes]
        return np.concatenate([lane.quads(seconds)[0] for lane in lanes]), np.concatenate(colours)

    def radius(self, seconds: float) -> float:
        """Return the radius of a sphere about the focus that holds every robot at this time."""
        focus = self.focus(seconds)
        return max(math.dist(lane.focus(seconds), focus) + lane.radius for lane in self.lanes)


def _side_by_side(playbacks: Sequence[Playback]) -> list[Lane]:
    """Lay out lanes from left to right, each wide enough for its robot's sideways movement."""
    largest = max(playback.radius for playback in playbacks)
    # The window's clipping and zoom, and the viewer's shadows, are made for things of about a metre.
    is_magnified = largest < SMALL_RADIUS and all(playback.trajectory.is_soft for playback in playbacks)
    zoom = 1 / largest if is_magnified else 1.0
    if len(playbacks) == 1:
        return [Lane(playbacks[0], zoom, largest)]
    lanes, edge = [], 0.0
    for place, playback in enumerate(playbacks):
        lane = Lane(playback, zoom, largest)
        sideways = lane.on_stage(playback.trajectory.link_centres[: len(playback.times)])[..., 1]
        margin = zoom * max(math.hypot(*link.bounds) for link in playback.robot.links) / 2
        offset = edge - sideways.max() - margin if place else 0.0
        left, edge = edge if place else math.inf, offset + sideways.min() - margin
        lanes.append(
            replace(lane, offset=offset, edges=(edge if place < len(playbacks) - 1 else -math.inf, left))
        )
    return lanes
