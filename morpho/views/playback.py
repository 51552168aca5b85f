"""Playing back one robot's recorded movement toward one target, frame by frame."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.assembly import placed_props
from morpho.anatomy.robot import Colour, Piece, Robot
from morpho.physics.trajectory import Trajectory
from morpho.robots.champion import Champion
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.recording import recording_of
from morpho.views.surface import Surface, lattice_surface, nodes_across, piece_vertices

PROP_COLOUR: Colour = (0.85, 0.68, 0.45)


class Drawn(NamedTuple):
    """One shape to draw, which belongs to a link or to an object in the robot's world."""

    piece: Piece  # posed in its owner's frame
    colour: Colour
    owner: int  # its row in `Playback.poses`


@dataclass(frozen=True)
class Playback:
    """One leg of a recorded episode, which is the part in which the robot heads for one target.

    `goal` is that target, or None if the task has none. `label` is shown above the robot.
    """

    champion: Champion
    trajectory: Trajectory
    goal: tuple[float, float] | None
    label: str = ""

    @classmethod
    def legs_of(cls, champion: Champion, label: str = "") -> list["Playback"]:
        """Return a playback for each leg of a champion's episode."""
        task = champion.problem.task
        legs = zip(recording_of(champion).legs, task.goals, strict=False)  # one may have diverged
        return [cls(champion, leg, (x, y) if task.has_target else None, label) for leg, (x, y) in legs]

    @cached_property
    def robot(self) -> Robot:
        """The robot that is played back."""
        return self.champion.robot

    @cached_property
    def times(self) -> NDArray[np.float64]:
        """The time of each frame in seconds, without the unusable end of an episode that diverged."""
        shapes = self.trajectory["shape"]
        is_sane = (np.abs(shapes.reshape(len(shapes), -1)) < 1e6).all(axis=1)
        return self.trajectory.seconds[np.logical_and.accumulate(is_sane)]

    def frame_at(self, seconds: float) -> int:
        """Return the index of the last frame at or before this time."""
        return int(np.searchsorted(self.times, seconds + 1e-9, side="right")) - 1

    def focus(self, frame: int) -> NDArray[np.float64]:
        """Return the point to look at: the centre of mass, averaged over a second to steady the view."""
        first, last = np.searchsorted(self.times, self.times[frame] + np.array([-0.5, 0.5]))
        return np.asarray(np.nan_to_num(self.trajectory["centre"][first:last].mean(axis=0)))

    def metres(self, seconds: float) -> float:
        """Return the distance gained toward the target by this time, or from the start if there is none."""
        start, now = self.trajectory["centre"][[0, self.frame_at(seconds)], :2]
        return math.dist(start, self.goal) - math.dist(now, self.goal) if self.goal else math.dist(start, now)

    @cached_property
    def drawn(self) -> list[Drawn]:
        """The shapes that move. The robot's come first, and then those of any objects."""
        solids = [(link, link.colour) for link in self.robot.links]
        solids += [(prop, PROP_COLOUR) for prop in placed_props(self.robot.scenery.props)]
        drawn = []
        for owner, (solid, colour) in enumerate(solids):
            to_owner = pb.invertTransform(solid.centre, solid.orientation)
            for piece in solid.pieces:
                centre, orientation = pb.multiplyTransforms(*to_owner, piece.centre, piece.orientation)
                drawn.append(Drawn(replace(piece, centre=centre, orientation=orientation), colour, owner))
        return drawn

    @cached_property
    def robot_pieces(self) -> slice:
        """The slice of `drawn` that belongs to the robot."""
        return slice(sum(len(link.pieces) for link in self.robot.links))

    def poses(self, frame: int) -> NDArray[np.float64]:
        """Return the (solids, 7) poses of a rigid robot's links, and then of any objects."""
        links: NDArray[np.float64] = self.trajectory["shape"][frame]
        return np.vstack([links, self.trajectory["objects"][frame]]) if self.robot.scenery.props else links

    @cached_property
    def surface(self) -> Surface:
        """The mesh layout that all the drawn shapes share."""
        return lattice_surface(self._nodes_across)

    @property
    def _nodes_across(self) -> int:
        if self.trajectory.is_soft:
            return int(self.trajectory["shape"].shape[2])
        return nodes_across(each.piece for each in self.drawn)

    @cached_property
    def rest_vertices(self) -> NDArray[np.float64]:
        """The (pieces, vertices, 3) surface of each rigid shape in `drawn`, in its owner's frame."""
        return np.array([piece_vertices(each.piece, self._nodes_across, self.surface) for each in self.drawn])

    def vertices(self, frame: int) -> NDArray[np.float64]:
        """Return the (pieces, vertices, 3) world positions of each drawn shape's surface in a frame."""
        if self.trajectory.is_soft:
            shape = self.trajectory["shape"][frame]
            return np.asarray(shape.reshape(len(shape), -1, 3)[:, self.surface.nodes], np.float64)
        poses = self.poses(frame)[[each.owner for each in self.drawn]]
        rotations = np.reshape([pb.getMatrixFromQuaternion(pose[3:]) for pose in poses], (-1, 3, 3))
        return np.asarray(self.rest_vertices @ rotations.mT + poses[:, None, :3])

    @cached_property
    def radius(self) -> float:
        """The radius, in metres, of a sphere about the centre of mass that holds the robot at rest."""
        centre = np.average(
            [link.centre for link in self.robot.links], 0, [link.mass for link in self.robot.links]
        )
        return max(math.dist(link.centre, centre) + math.hypot(*link.bounds) / 2 for link in self.robot.links)
