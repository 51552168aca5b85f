"""The interface of every physics engine, and the running of episodes that they share."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import closing
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.chassis import NO_SCENERY
from morpho.anatomy.geometry import Vector
from morpho.anatomy.imported import check_coordinates
from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.physics.blocks import blocks_for, needs_too_many_blocks
from morpho.physics.channels import Channel
from morpho.physics.inputs import Moment
from morpho.physics.referee import (
    CHECK_CUTOFF,
    CHECK_DIVERGENCE,
    FEED,
    SAMPLE,
    is_out_of_reach,
    is_too_far,
    timetable_of,
)
from morpho.physics.request import Request
from morpho.physics.terrain import has_sunk
from morpho.physics.trajectory import Trajectory
from morpho.physics.world import NO_NUDGE, Nudge, World
from morpho.settings.plugin import Plugin, Unread
from morpho.support.errors import MorphoError

if TYPE_CHECKING:
    from morpho.physics.episode import Episode
    from morpho.physics.on_terrain import OnTerrain


class Extremes(NamedTuple):
    """The furthest that a search's mutations can take a body. The defaults say that nothing is known."""

    least_side: float = math.inf
    most_stiffness: float = 0.0
    most_links: int = 0

    def including(self, robot: Robot) -> "Extremes":
        """Return extremes that this robot is within as well."""
        return Extremes(
            min(self.least_side, *(min(link.size) for link in robot.links)),
            max(self.most_stiffness, *(link.stiffness for link in robot.links)),
            max(self.most_links, len(robot.links)),
        )


class Engine(Plugin):
    """Simulates robots. Define `build`; an engine that steps many robots at once defines `run` as well.

    Attributes:
        batch_size: How many episodes it likes to be given at once.
        is_soft: Whether links deform, so that they have a stiffness and are recorded as lattices of nodes.
        has_stock_ground: Whether it can use PyBullet's plane.urdf, which has edges.
        takes_objects: Whether it simulates the loose objects of a world.sdf.
        takes_voxels: Whether it simulates voxel robots.
    """

    role = "engine"
    home = "physics/engines/*/engine.py"
    scope = "episode"
    recorded = MappingProxyType({"is_soft": bool, "link_shape": tuple[int, ...]})

    settings: World
    batch_size = 1
    is_soft = False
    has_stock_ground = False
    takes_objects = False
    takes_voxels = False

    @abstractmethod
    def build(self, robot: Robot, world: Any, nudge: Nudge) -> "Episode":
        """Return a new episode in the ground's frame, where x runs uphill and a slope is slanting gravity."""

    def check_robot(self, robot: Robot) -> None:
        """Raise MorphoError, naming the cause, if it cannot simulate a robot."""
        if isinstance(robot, VoxelRobot) and not self.takes_voxels:
            raise MorphoError(
                f"the engine {self.name} cannot run a voxel robot; use the engine soft, or --preset voxels"
            )
        if robot.scenery.props and not (self.takes_objects and self.settings.terrain == "flat"):
            raise MorphoError(
                "the objects of a world.sdf need pybullet and flat terrain; "
                "set world_objects=false to run without them"
            )
        try:
            check_coordinates(robot.chassis)
        except ValueError as error:  # a stored robot, since a file like this is refused as it is read
            raise MorphoError(str(error)) from error

    def check_search(self, largest: Robot, extremes: Extremes) -> None:
        """Raise MorphoError if a search could not simulate its bodies, given the extremes that it allows."""
        self.check_robot(largest)
        if not self.fits_terrain(largest):
            blocks_for(largest, self.settings, lambda slot, centre: None)  # which says what would fit

    def fits_terrain(self, robot: Robot) -> bool:
        """Return whether it can hold enough blocks of ground round a robot."""
        return not (self.settings.has_blocks and needs_too_many_blocks(robot, self.settings))

    def link_mass(self, size: Vector) -> float:
        """Return the mass of a link of this size that has no mass of its own."""
        return self.settings.link_mass

    @property
    def link_shape(self) -> Sequence[int]:
        """The shape of one link's part of the "shape" channel."""
        return (7,)

    def unread(self, genome: Any) -> Iterable[Unread]:
        # On any engine, the stock ground takes the place of a robot's own.
        has_one_ground = not self.has_stock_ground and not getattr(genome, "scenery", NO_SCENERY).ground
        return [Unread(has_one_ground, ["stock_ground"], f"the engine is {self.name}")]

    def start(self, robot: Robot, nudge: Nudge = NO_NUDGE) -> "Episode | OnTerrain":
        """Return a new episode on the run's terrain, to be stepped and read in the world's frame."""
        self.check_robot(robot)
        if robot.is_fixed:
            nudge = NO_NUDGE
        if self.settings.terrain == "flat":
            return self.build(robot, self.settings, nudge)
        from morpho.physics.on_terrain import OnTerrain  # loads Numba

        return OnTerrain(self.build, robot, self.settings, nudge)

    def run(self, requests: Sequence[Request]) -> list[Trajectory]:
        """Return the trajectory of each request. None may depend on what else is in the batch."""
        return [self._run_one(request) for request in requests]

    def has_diverged(self, robot: Robot, before: Vector, after: Vector, steps: int) -> bool:
        """Return whether the centre of mass has moved too fast over some steps, sunk, or become NaN."""
        world = self.settings
        reach = world.max_speed / world.steps_per_second * steps
        return is_too_far(before, after, reach) or has_sunk(robot, world, after, self.has_stock_ground)

    def _run_one(self, request: Request) -> Trajectory:
        robot, cutoff, world = request.scene.holding(request.robot), request.cutoff, self.settings
        steps: list[int] = []
        samples: dict[Channel, list[NDArray[Any]]] = {channel: [] for channel in request.channels}
        diverged = stopped = False

        with closing(self.start(robot, request.nudge)) as episode:
            now, last_check, last_centre = 0, 0, episode.read("centre").tolist()
            for step, duties in timetable_of(request, world.steps).tolist():
                episode.advance(step - now)
                now = step
                if duties & (CHECK_DIVERGENCE | CHECK_CUTOFF):
                    centre = episode.read("centre").tolist()
                if duties & CHECK_DIVERGENCE:
                    diverged = self.has_diverged(robot, last_centre, centre, step - last_check)
                    last_check, last_centre = step, centre
                if cutoff and duties & CHECK_CUTOFF and not diverged:
                    stopped = is_out_of_reach(cutoff, centre, world.steps - step)
                if duties & FEED and not diverged:
                    moment = Moment(robot, step / world.steps_per_second, episode.read)
                    due = (each for each in request.inputs if step % each.interval == 0)
                    values = {each.name: each.checked_reading(moment) for each in due}
                    diverged = not all(map(math.isfinite, values.values()))
                    episode.feed({} if diverged else values)
                if duties & SAMPLE or diverged or stopped:
                    steps.append(step)
                    for channel, recorded in samples.items():
                        recorded.append(episode.read(channel))
                if diverged or stopped:
                    break
        channels = {name: np.array(recorded) for name, recorded in samples.items()}
        return Trajectory(np.array(steps), channels, diverged, stopped, world.steps_per_second, robot)
