"""The check that an imported robot is nothing more than boxes and hinges, which some engines need."""

from morpho.anatomy.assembly import placed_ground
from morpho.anatomy.chassis import Part
from morpho.anatomy.robot import Robot
from morpho.physics.world import World
from morpho.support.errors import MorphoError


def require_plain_boxes(robot: Robot, world: World, engine: str) -> None:
    """Raise MorphoError, naming the link or joint, if a robot has any other feature of a URDF."""
    if not robot.chassis:
        return

    def refusal(takes: str) -> MorphoError:
        return MorphoError(f"the {engine} engine takes {takes}; use pybullet")

    for link, part in zip(robot.links, robot.chassis, strict=True):
        if not link.is_plain_box:
            raise refusal(f"only plain upright boxes that have a size and a mass, unlike link {link.name!r}")
        if part.friction not in (None, world.link_friction) or (part.mount and part.mount.damping):
            raise refusal(f"no friction or damping from link {link.name!r}")
        if not _is_plain_surface(part):
            raise refusal(f"no <contact> tags or collision filter from link {link.name!r}")
    for joint in robot.joints:
        if not joint.is_hinge:
            raise refusal(f"only hinges, unlike joint {joint.name!r}")
    ground = robot.scenery.ground
    is_plain_ground = all(part.friction is None and _is_plain_surface(part) for part in ground)
    if not (is_plain_ground and all(piece.is_floor for piece in placed_ground(ground))):
        raise refusal("only a ground.urdf that is one plain, level slab")


def _is_plain_surface(part: Part) -> bool:
    return not part.contact and all((each.group, each.mask) == (None, None) for each in part.colliders)
