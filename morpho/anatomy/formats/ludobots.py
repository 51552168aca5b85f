"""Finding and reading a ludobots pair: a URDF body, usually an NNDF brain, and the scenery beside them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from morpho.anatomy.chassis import MOST_FRICTION, Chassis, Prop, Scenery
from morpho.anatomy.formats.nndf import read_nndf
from morpho.anatomy.formats.sdf import read_props
from morpho.anatomy.formats.urdf_reader import read_body, read_ground
from morpho.anatomy.imported import Imported
from morpho.support.errors import MorphoError, note
from morpho.support.files import find_in_any_case

SUFFIXES = (".urdf", ".nndf")
GROUND_NAME, WORLD_NAME = "ground.urdf", "world.sdf"
_SCENERY = ("ground", "plane", "world")
_PYBULLET_FRICTION = 0.5  # PyBullet's default, for a link that states no friction


def files_in(folder: Path) -> list[Path]:
    """Return a folder's URDF and NNDF files, apart from scenery and hidden files.

    macOS adds a hidden copy of each file to the archives that it makes.
    """
    paths = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES)
    return [path for path in paths if path.stem.lower() not in _SCENERY and not path.name.startswith(".")]


def read_pair(paths: Sequence[Path]) -> tuple[Imported, dict[str, Any]]:
    """Return the robot with its scenery, and the settings that put it on the ground that it ran on."""
    bodies, brains = ([path for path in paths if path.suffix.lower() == suffix] for suffix in SUFFIXES)
    if len(bodies) != 1 or len(brains) > 1 or len(bodies + brains) < len(paths):
        given = ", ".join(map(str, paths[:4])) + ", ..." * (len(paths) > 4)
        raise MorphoError(f"{given} is not one robot; give one .urdf and one .nndf path")
    body = read_body(bodies[0])
    imported = read_nndf(brains[0], body) if brains else Imported(body)
    driven = [body[neuron.part + 1].mount for neuron in imported.neurons if neuron.kind == "motor"]
    if balls := [mount.name for mount in driven if mount and mount.kind == "spherical"]:
        note(
            f"{bodies[0]}: the motor of the spherical joint {balls[0]!r} turns it about its axis, so the "
            "robot will move differently than in pyrosim, whose motor call is only meant for hinges"
        )
    ground, settings = _ground_in(bodies[0].parent)
    return replace(imported, scenery=Scenery(ground, _props_in(bodies[0].parent))), settings


def _ground_in(folder: Path) -> tuple[Chassis, dict[str, Any]]:
    """Read a folder's ground. Its root's friction becomes the setting, so that an option can change it."""
    if not (path := find_in_any_case(folder, GROUND_NAME)):
        if plane := find_in_any_case(folder, "plane.urdf"):
            note(f"{plane} is left out; if it is not a copy of PyBullet's own, rename it {GROUND_NAME}")
        return (), {"stock_ground": True}
    with _suggesting_removal():
        parts = read_ground(path)
    root, *others = (
        replace(part, friction=_PYBULLET_FRICTION) if part.friction is None else part for part in parts
    )
    if (root.friction or 0) > MOST_FRICTION:
        return (root, *others), {}
    return (replace(root, friction=None), *others), {"ground_friction": root.friction}


def _props_in(folder: Path) -> tuple[Prop, ...]:
    if not (path := find_in_any_case(folder, WORLD_NAME)):
        if others := sorted(each.name for each in folder.iterdir() if each.suffix.lower() == ".sdf"):
            note(f"{folder / others[0]} is left out; if the robot ran with it, rename it {WORLD_NAME}")
        return ()
    with _suggesting_removal():
        props = read_props(path)
    if props:
        note(
            f"{path} is loaded too. As in the course's code, the root link's sensor reads a touch whenever "
            "one of its objects rests on something; world_objects=false leaves them out"
        )
    return props


@contextmanager
def _suggesting_removal() -> Iterator[None]:
    """Add to an error in an optional scenery file that the robot can run without that file."""
    try:
        yield
    except MorphoError as error:
        raise MorphoError(f"{error}; or move that file away, to run without it") from error
