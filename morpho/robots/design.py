"""A design is a robot before any settings apply: what an encoding develops, and what a champion stores."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Discriminator, Tag, ValidationError

from morpho.anatomy.assembly import assemble
from morpho.anatomy.chassis import Scenery
from morpho.anatomy.checks import check_robot
from morpho.anatomy.geometry import UnviableBody
from morpho.anatomy.imported import Imported, check_imported
from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.body import checked_voxels
from morpho.anatomy.voxels.robot import VoxelRobot, check_voxel_robot
from morpho.anatomy.voxels.stored import plain_voxel_sizes, voxel_robot_from_plain, voxel_robot_to_plain
from morpho.robots.formats.robot_toml import robot_from_tables
from morpho.robots.trees.development import develop, develop_like
from morpho.robots.trees.genome import Genome, check_genome
from morpho.runs.migrations import upgraded_genome
from morpho.support.errors import MorphoError, first_fault

# A tree of boxes, a body from a URDF, or a robot that is already placed, as one of voxels is.
Design = Genome | Imported | Robot


def as_design(robot: object, inputs: Collection[str] = ()) -> Design:
    """Check a robot in memory, and return its design. `inputs` names those of the user's that it may read."""
    robot = getattr(robot, "design", robot)  # a champion has one
    try:
        if isinstance(robot, Mapping):
            genome, settings = robot_from_tables(robot, inputs)
            if settings:
                raise ValueError(
                    "it has settings, which belong to the run; put them in the encoding's `preset`"
                )
            return genome
        if isinstance(robot, VoxelRobot):
            body = robot.voxels
            voxels = checked_voxels(body.materials, body.phases, body.stiffness, body.palette, body.size)
            return check_voxel_robot(replace(robot, voxels=voxels))
        if isinstance(robot, Robot) and robot.chassis:
            return _as_imported(robot)
        if isinstance(robot, Design):
            return design_from_plain(design_to_plain(robot))
    except ValidationError as error:
        raise MorphoError(f"that robot cannot be built: {first_fault(error)}") from error
    except ValueError as error:
        raise MorphoError(f"that robot cannot be built: {error}") from error
    if isinstance(robot, np.ndarray):
        raise MorphoError("an array is not yet a robot; make it one with morpho.voxel_robot(array)")
    raise MorphoError(
        f"a {type(robot).__name__} is not a robot; give a dict shaped like a TOML robot, a champion, "
        "or its genome or robot"
    )


def in_one_piece(design: Design) -> Design:
    """Return a design without any loose voxels, since a robot is the largest connected piece of its grid."""
    if isinstance(design, VoxelRobot) and (piece := design.voxels.largest_piece) is not design.voxels:
        return replace(design, voxels=piece)
    return design


def is_unviable(error: MorphoError) -> bool:
    """Return whether a robot was refused only because two of its links overlap, or it has no voxels."""
    cause: object = error.__cause__
    if isinstance(cause, ValidationError):
        cause = cause.errors()[0].get("ctx", {}).get("error")
    return isinstance(cause, UnviableBody)


def build(design: Design, settings: Any) -> Robot:
    """Return the robot that a design gives under these settings, standing at the start."""
    return build_all([design], settings)[0]


def build_all(designs: Sequence[Design], settings: Any) -> list[Robot]:
    """Return each design's robot. Trees with the very same `body` get the very same `links` and `joints`."""
    # Bodies are known by identity, since hashing one is slow, and equal ones may differ in a zero's sign.
    by_body: dict[int, Robot] = {}
    robots = []
    for design in designs:
        if not isinstance(design, Genome):
            robot = _placed(design, settings)
        elif sibling := by_body.get(id(design.body)):
            robot = develop_like(sibling, design)
        else:
            robot = by_body[id(design.body)] = _placed(design, settings)
        _check_inputs(robot, settings)
        robots.append(robot)
    return robots


def _placed(design: Design, settings: Any) -> Robot:
    engine = settings.part("engine")
    if isinstance(design, Genome):
        return develop(design, [engine.link_mass(link.size) for link in design.body], settings.target)
    if isinstance(design, Imported):
        keeps_ground = settings.terrain == "flat" and not settings.stock_ground
        ground, props = design.scenery.ground, design.scenery.props
        scenery = Scenery(ground if keeps_ground else (), props if settings.world_objects else ())
        return assemble(replace(design, scenery=scenery), settings.target)
    if isinstance(design, VoxelRobot):
        return replace(design, goal=settings.target)
    # Flesh weighs what its density says, whatever mass a link was given.
    links = [
        replace(link, mass=engine.link_mass(link.size)) if engine.is_soft else link for link in design.links
    ]
    return replace(design, links=tuple(links), goal=settings.target)


def _check_inputs(robot: Robot, settings: Any) -> None:
    for kind in {neuron.kind for neuron in robot.neurons}.difference(robot.neuron_kinds, settings.inputs):
        raise MorphoError(f"this brain reads the input {kind[:60]!r}, which is missing; add it to `inputs`")


def _as_imported(robot: Robot) -> Imported:
    imported = check_imported(Imported(robot.chassis, robot.neurons, robot.clock_hz, robot.scenery))
    if (placed := assemble(imported)).joints != robot.joints or any(
        replace(link, sensor=own.sensor) != own for link, own in zip(placed.links, robot.links, strict=True)
    ):
        raise ValueError("its links or joints differ from its chassis, which is what runs; edit the URDF")
    return imported


def _kind(plain: Any) -> str:
    keys = plain if isinstance(plain, dict) else ()
    return "placed" if "links" in keys else "imported" if "neurons" in keys else "grown"


class _Holder(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", defer_build=True)

    genome: Annotated[
        Annotated[Genome, AfterValidator(check_genome), Tag("grown")]
        | Annotated[Imported, AfterValidator(check_imported), Tag("imported")]
        | Annotated[Robot, AfterValidator(check_robot), Tag("placed")],
        Discriminator(_kind),
    ]


def design_to_plain(design: Design) -> Any:
    """Return a design as data that JSON can hold."""
    return voxel_robot_to_plain(design) if isinstance(design, VoxelRobot) else _as_dicts(design)


def _as_dicts(value: Any) -> Any:
    """Return a value with a dict for each dataclass in it. `asdict` would spend its time copying numbers."""
    if isinstance(value, (tuple, list)):
        return tuple([item if type(item) is float else _as_dicts(item) for item in value])
    if names := _field_names(value.__class__):
        return {name: _as_dicts(getattr(value, name)) for name in names}
    return value


@lru_cache(maxsize=64)
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind)) if is_dataclass(kind) else ()


def design_from_plain(plain: Any) -> Design:
    """Return the design that `design_to_plain` stored, or raise ValueError if it cannot be built."""
    if isinstance(plain, dict) and "voxels" in plain:
        return voxel_robot_from_plain(plain)
    return _Holder(genome=upgraded_genome(plain)).genome


def plain_sizes(plain: Any) -> dict[str, int]:
    """Return the numbers of links or voxels, and of hidden neurons, in a stored design, unchecked."""
    if "voxels" in plain:
        return plain_voxel_sizes(plain)
    if "neurons" in plain:
        hidden = sum(neuron["kind"] == "hidden" for neuron in plain["neurons"])
        return {"links": len(plain.get("body") or plain["links"]), "hidden_neurons": hidden}
    return {"links": len(plain["body"]), "hidden_neurons": len(plain["brain"][-1]["to_motor"])}
