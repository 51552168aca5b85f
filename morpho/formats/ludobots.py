"""Finding and reading a ludobots pair: a URDF body, and usually an NNDF brain."""

from collections.abc import Sequence
from pathlib import Path

from morpho.errors import MorphoError, note
from morpho.formats.nndf import read_nndf
from morpho.formats.urdf_reader import read_urdf
from morpho.genome.imported import Imported

SUFFIXES = (".urdf", ".nndf")
_SCENERY = ("ground", "plane", "world")


def files_in(folder: Path) -> list[Path]:
    """Hidden files are left out, such as the twins that macOS puts in archives."""
    paths = (path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES)
    return [path for path in paths if path.stem.lower() not in _SCENERY and not path.name.startswith(".")]


def read_pair(paths: Sequence[Path]) -> Imported:
    bodies, brains = ([path for path in paths if path.suffix.lower() == suffix] for suffix in SUFFIXES)
    if len(bodies) != 1 or len(brains) > 1 or len(bodies + brains) < len(paths):
        given = ", ".join(map(str, paths[:4])) + ", ..." * (len(paths) > 4)
        raise MorphoError(f"{given} is not one robot; give one .urdf and one .nndf path")
    body = read_urdf(bodies[0])
    imported = read_nndf(brains[0], body) if brains else Imported(body)
    driven = [body[neuron.part + 1].mount for neuron in imported.neurons if neuron.kind == "motor"]
    if balls := [mount.name for mount in driven if mount and mount.kind == "spherical"]:
        note(
            f"{bodies[0]}: the motor of the spherical joint {balls[0]!r} turns it about its axis, so the "
            "robot will move differently than in pyrosim, whose motor call is only meant for hinges"
        )
    return imported
