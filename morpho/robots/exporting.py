"""Writing a robot in the formats that other programs read."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from morpho.anatomy.chassis import NO_SCENERY
from morpho.anatomy.formats.ludobots import GROUND_NAME, WORLD_NAME
from morpho.anatomy.formats.mjcf import robot_mjcf
from morpho.anatomy.formats.nndf import brain_nndf, kinds_unknown_to_pyrosim
from morpho.anatomy.formats.sdf import world_sdf
from morpho.anatomy.formats.stl import body_stl
from morpho.anatomy.formats.urdf import body_urdf, ground_of_blocks, ground_under, ground_urdf
from morpho.anatomy.geometry import Vector
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.evolution.settings import make_settings
from morpho.physics.blocks import EXPORTED_BLOCKS_AHEAD, ground_round
from morpho.physics.world import Nudge, World
from morpho.robots.champion import Champion, load_robot
from morpho.robots.design import build
from morpho.robots.formats.robot_toml import robot_toml
from morpho.robots.formats.voxel_toml import voxel_toml
from morpho.robots.formats.vxa import robot_vxa, vxa_caveats
from morpho.robots.settings import RobotSettings
from morpho.robots.sources import settings_for
from morpho.robots.trees.genome import Genome
from morpho.runs.loading import RobotSource
from morpho.settings.catalogue import names_in_scope
from morpho.settings.own_plugins import is_own, record_of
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
_RIGID_ENGINE = RobotSettings.model_fields["engine"].default
_NOT_IN_MJCF = "<contact> tags, damping, friction, effort, velocity, mimic and spherical joints' limits"


def export(robot: RobotSource, folder: PathLike, **settings: Any) -> list[Path]:
    """Write a robot into a folder as URDF and NNDF with its ground, as MJCF, and as TOML.

    Only TOML holds a soft robot; the others have the same body with rigid links. A robot that came with a
    `world.sdf` gets that too. A voxel robot is written as VXA, TOML and STL instead. No other robot's files
    are overwritten.

    Args:
        robot: Any that `load` takes.
        folder: Where to write the files.
        **settings: Any that replace the robot's own.

    Returns:
        The paths of the files.
    """
    champion = robot_to_export(robot, **settings)
    files = _voxel_files if isinstance(champion.design, VoxelRobot) else _link_files
    contents = {as_path(folder) / name: content for name, content in files(champion).items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise MorphoError(f"{path} exists and is another robot's; remove it, or choose another folder")
    for path, content in contents.items():
        write_whole(path, content)
    return list(contents)


def _voxel_files(champion: Champion) -> dict[str, bytes]:
    robot = cast(VoxelRobot, champion.robot)
    return {
        "robot.vxa": robot_vxa(robot, champion.settings).encode(),
        "robot.toml": voxel_toml(robot, _voxel_settings(champion)).encode(),
        "body.stl": body_stl(robot.voxels),
    }


def _link_files(champion: Champion) -> dict[str, bytes]:
    world = champion.settings
    rigid = build(champion.design, make_settings(world.as_layer(), {"engine": _RIGID_ENGINE}))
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
    if isinstance(champion.design, Genome):
        settings = _portable_settings(champion, champion.inherited_settings())
        texts["robot.toml"] = robot_toml(champion.design, settings)
    return {name: text.encode() for name, text in texts.items()}


def robot_to_export(robot: RobotSource, **settings: Any) -> Champion:
    """Load a robot with these settings. A tree's TOML keeps them all, for whichever engine runs it next."""
    champion = load_robot(robot)
    if isinstance(champion.design, Genome):
        return champion.with_settings(settings)
    return load_robot(champion, **settings)


def make_env(robot: RobotSource, **options: Any) -> Any:
    """Return a Gymnasium environment in which an agent drives a robot's motors.

    Args:
        robot: Any that `load` takes. Its brain is not used.
        **options: `steps_per_action`, `render_mode`, and any settings that replace the robot's own.
    """
    require_extra("gymnasium", "control")
    import gymnasium

    from morpho.support.gym_ids import ROBOT_ID

    return gymnasium.make(ROBOT_ID, robot=robot, **options)


def caveats(champion: Champion) -> list[str]:
    """Return a sentence for each thing that an export's files cannot say."""
    world, robot = champion.settings, champion.robot
    lines = vxa_caveats(robot, world) if isinstance(robot, VoxelRobot) else _link_caveats(champion)
    own = [
        f"{each.role} {each.name}"
        for role in ("task", "engine", "inputs")
        for each in world.parts[role]
        if is_own(each)
    ]
    return lines + [f"The files hold no code, so they lack your own {' and '.join(own)}."] * bool(own)


def _link_caveats(champion: Champion) -> list[str]:
    world, unknown = champion.settings, kinds_unknown_to_pyrosim(champion.robot)
    unwritten = ", ".join(f"{name}={value}" for name, value in world.plain(*_NOT_IN_URDF).items())
    slanted = ", ".join(f"{part:.6g}" for part in _gravity(world))
    is_soft = champion.scorer.engine.is_soft
    has_scenery = champion.robot.scenery != NO_SCENERY
    lines = {
        f"Run the URDF with: {unwritten}": True,
        f"The ground is level, so make the slope by slanting gravity to ({slanted}).": world.incline,
        f"The ground ends {EXPORTED_BLOCKS_AHEAD} blocks from the start.": world.has_blocks,
        "URDF and MJCF have no flesh, so their links are rigid, and it moves differently.": is_soft,
        f"pyrosim cannot run this brain: it has no neurons of the types {', '.join(unknown)}.": unknown,
        f"A URDF body has no robot.toml, and robot.xml lacks its {_NOT_IN_MJCF}.": champion.robot.chassis,
        "robot.xml has neither the robot's own ground.urdf nor the objects of its world.sdf.": has_scenery,
    }
    return [line for line, applies in lines.items() if applies]


def _voxel_settings(champion: Champion) -> dict[str, Any]:
    """Return the settings of a voxel robot's episode.

    Its file is read with the defaults of another encoding, so those that it does not share are written too.
    """
    ours, theirs = champion.settings, settings_for(champion.design, {}).plain()
    names = set(names_in_scope(ours, "episode"))
    unlike = {name: value for name, value in ours.plain(*names).items() if value != theirs.get(name, value)}
    values = _portable_settings(champion, champion.inherited_settings() | unlike)
    return {name: value for name, value in sorted(values.items()) if name in names}


def _portable_settings(champion: Champion, values: dict[str, Any]) -> dict[str, Any]:
    """Return these settings for a TOML robot, without the user's plug-ins that it can run without."""
    settings = champion.settings
    if roles := values.keys() & settings.parts.keys():
        values |= settings.plain(*roles)  # a file holds a plug-in's name, and not the plug-in
    for role in ("encoding", "task", "engine"):
        if is_own(plugin := settings.part(role)):
            for name in (role, *record_of(plugin).settings):
                values.pop(name, None)
    return {name: value for name, value in values.items() if name != "encoding"}


def _gravity(world: World) -> Vector:
    x, y, z = (Nudge(turn=world.uphill).rotation() @ world.gravity_vector + 0.0).tolist()
    return x, y, z
