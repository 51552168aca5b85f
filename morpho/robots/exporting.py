"""Writing a robot in the formats that other programs read."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from morpho.anatomy.chassis import NO_SCENERY
from morpho.anatomy.formats.ludobots import GROUND_NAME, WORLD_NAME
from morpho.anatomy.formats.mjcf import robot_mjcf
from morpho.anatomy.formats.nndf import brain_nndf, kinds_unknown_to_pyrosim
from morpho.anatomy.formats.sdf import world_sdf
from morpho.anatomy.formats.urdf import body_urdf, ground_of_blocks, ground_under, ground_urdf
from morpho.anatomy.geometry import Vector
from morpho.physics.blocks import EXPORTED_BLOCKS_AHEAD, ground_round
from morpho.physics.world import Nudge
from morpho.robots.champion import Champion
from morpho.robots.encodings.tree.genome import Genome
from morpho.robots.formats.robot_toml import robot_toml
from morpho.robots.problem import Locomotion
from morpho.runs.loading import RobotSource, load_robot, with_settings
from morpho.settings.layering import Settings
from morpho.support.arguments import PathLike, as_path
from morpho.support.errors import MorphoError, require_extra
from morpho.support.files import write_whole

_NOT_IN_URDF = (
    "steps",
    "steps_per_second",
    "gravity",
    "air_drag",
    "self_collision",
    "motor_range",
    "motor_torque",
)
_NOT_IN_MJCF = "<contact> tags, damping, friction, effort, velocity, mimic and spherical joints' limits"


def export(robot: RobotSource, folder: PathLike, **settings: Any) -> list[Path]:
    """Write `body.urdf`, `brain.nndf`, `ground.urdf`, `robot.xml` and `robot.toml`, but over no other files.

    Only TOML holds a soft robot. The others have the same genome with rigid links. A robot that came with
    a `world.sdf` gets that too.
    """
    champion = robot_to_export(robot, **settings)
    world = champion.settings
    rigid = Locomotion(world.model_copy(update={"engine": "pybullet"})).robot(champion.genome)
    blocks = ground_round(rigid, world)
    ground = ground_of_blocks(blocks) if blocks else ground_under(rigid, world.stock_ground)
    texts = {
        "body.urdf": body_urdf(rigid, world.link_friction),
        "brain.nndf": brain_nndf(rigid),
        GROUND_NAME: ground_urdf(ground, world.ground_friction),
        "robot.xml": robot_mjcf(rigid, replace(world.conditions, gravity=_gravity(world)), blocks),
    }
    if rigid.scenery.props:
        texts[WORLD_NAME] = world_sdf(rigid.scenery.props)
    if isinstance(champion.genome, Genome):
        texts["robot.toml"] = robot_toml(champion.genome, world.heritage())
    contents = {as_path(folder) / name: text.encode() for name, text in texts.items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise MorphoError(f"{path} exists and is another robot's; remove it, or choose another folder")
    for path, content in contents.items():
        write_whole(path, content)
    return list(contents)


def robot_to_export(robot: RobotSource, **settings: Any) -> Champion:
    """Load a robot with these settings. A `robot.toml` keeps them all, for whichever engine runs it next."""
    champion = load_robot(robot)
    if isinstance(champion.genome, Genome):
        return load_robot(with_settings(champion, settings))
    return load_robot(champion, **settings)


def make_env(robot: RobotSource, **options: Any) -> Any:
    """A Gymnasium environment. `options` are `steps_per_action`, `render_mode`, and any settings."""
    require_extra("gymnasium", "control")
    import gymnasium

    from morpho.support.gym_ids import ROBOT_ID

    return gymnasium.make(ROBOT_ID, robot=robot, **options)


def caveats(champion: Champion) -> list[str]:
    """What an export's files cannot say."""
    world, unknown = champion.settings, kinds_unknown_to_pyrosim(champion.robot)
    unwritten = ", ".join(f"{name}={value}" for name, value in world.plain(*_NOT_IN_URDF).items())
    slanted = ", ".join(f"{part:.6g}" for part in _gravity(world))
    has_scenery = champion.robot.scenery != NO_SCENERY
    lines = {
        f"Run the URDF with: {unwritten}": True,
        f"The ground is level, so make the slope by slanting gravity to ({slanted}).": world.incline,
        f"The ground ends {EXPORTED_BLOCKS_AHEAD} blocks from the start.": world.has_blocks,
        "URDF and MJCF have no flesh, so their links are rigid, and it moves differently.": world.is_soft,
        f"pyrosim cannot run this brain: it has no neurons of the types {', '.join(unknown)}.": unknown,
        f"A URDF body has no robot.toml, and robot.xml lacks its {_NOT_IN_MJCF}.": champion.robot.chassis,
        "robot.xml has neither the robot's own ground.urdf nor the objects of its world.sdf.": has_scenery,
    }
    return [line for line, applies in lines.items() if applies]


def _gravity(world: Settings) -> Vector:
    x, y, z = (Nudge(turn=world.uphill).rotation() @ world.gravity_vector + 0.0).tolist()
    return x, y, z
