"""Playing back one robot's recorded movement toward one target, frame by frame."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.assembly import placed_props
from morpho.anatomy.robot import Colour, Piece, Robot
from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.physics.trajectory import Trajectory
from morpho.robots.champion import Champion
from morpho.support.quiet_pybullet import pybullet as pb
from morpho.views.recording import recording_of
from morpho.views.scale import Unit, radius_of, round_down, unit_for
from morpho.views.surface import Surface, lattice_surface, nodes_across, piece_vertices, voxel_surface
from morpho.views.voxel_colours import voxel_colours

PROP_COLOUR: Colour = (0.85, 0.68, 0.45)
_FASTEST_SEEN_HZ = 5.0  # which leaves a video five frames for each cycle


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

    @property
    def voxels(self) -> Voxels | None:
        """A voxel robot's body, whose surface is drawn in `face_colours`, or None for any other robot."""
        return self.robot.voxels if isinstance(self.robot, VoxelRobot) else None

    @cached_property
    def slowdown(self) -> float:
        """How many times slower than life it must play for the eye to follow a voxel robot's muscles."""
        is_too_fast = self.voxels and self.robot.clock_hz > _FASTEST_SEEN_HZ
        return 1 / round_down(_FASTEST_SEEN_HZ / self.robot.clock_hz) if is_too_fast else 1.0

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
        span = np.array([-0.5, 0.5]) / self.slowdown
        first, last = np.searchsorted(self.times, self.times[frame] + span)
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
        return voxel_surface(self.voxels.mesh) if self.voxels else lattice_surface(self._nodes_across)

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
            nodes = self.trajectory["shape"][frame].reshape(len(self.robot.links), -1, 3)
            return np.asarray(nodes[:, self.surface.nodes], np.float64)
        poses = self.poses(frame)[[each.owner for each in self.drawn]]
        rotations = np.reshape([pb.getMatrixFromQuaternion(pose[3:]) for pose in poses], (-1, 3, 3))
        return np.asarray(self.rest_vertices @ rotations.mT + poses[:, None, :3])

    def face_colours(self, frame: int, steps: int = 64) -> NDArray[np.float64]:
        """Return the (faces, 3) colours of a voxel robot's surface in a frame.

        A muscle's colour changes in this many `steps` each way from its colour at rest.
        """
        assert self.voxels
        is_recorded = "activation" in self.trajectory.channels
        activation = np.rint(self.trajectory["activation"][frame] * steps) / steps if is_recorded else 0.0
        return voxel_colours(self.voxels, activation)[self.voxels.mesh.face_voxels]

    @property
    def unit(self) -> Unit:
        """The unit of length that suits the robot."""
        return unit_for(self.radius)

    @cached_property
    def radius(self) -> float:
        """The radius, in metres, of a sphere about the centre of mass that holds the robot at rest."""
        return radius_of(self.robot)
