"""Naming the format of a file that morpho cannot use, so that the error can say what the file is."""

import re
from collections.abc import Mapping
from pathlib import Path

from morpho.support.errors import MorphoError

WHAT_IS_READ = (
    "morpho reads a champion's .pkl, a run's folder, a .toml robot, a .urdf body with its .nndf brain, "
    "and voxels in a .npy, .vxa or .vxd file"
)
_BYTES_LOOKED_AT = 4096
_PICKLE_START = b"\x80"

# Files that are given as robots are named by their content first, since .xml and .json say little.
_BY_CONTENT = {
    "a MuJoCo model (MJCF)": rb"(?i)<mujoco\b",
    "a Voxelyze robot, whose name must end in .vxa": rb"(?i)<vxa\b",
    "a voxcraft-sim robot, whose name must end in .vxd": rb"(?i)<vxd\b",
    "a VoxCad object (VXC), which VoxCad can export as a .vxa simulation": rb"(?i)<vxc\b",
    "a NumPy array, whose name must end in .npy": rb"\A\x93NUMPY",
    "an SDF world, which is read only as the world.sdf beside a .urdf": rb"(?i)<sdf\b",
    "a xacro template, which the xacro program turns into a .urdf": rb"(?i)<xacro:",
    "a URDF, whose name must end in .urdf": rb"(?i)<robot\b",
    "an NNDF brain, whose name must end in .nndf": rb"(?i)<neuralNetwork\b",
    "a web page": rb"(?i)<!doctype html",
    "an EvoGym world": rb'(?i)"grid_width"',
    "a file for `morpho life`": rb'(?i)"morpho-life',
    "an SQLite database, such as the store in a run's folder": rb"(?i)\ASQLite format 3",
}
_BY_SUFFIX = {
    ".npz": "an archive of NumPy arrays, of which numpy.save can write one as a .npy",
    ".stl .obj .ply .dae .glb .gltf": "a 3D mesh",
    ".usd .usda .usdc .usdz": "a USD scene",
    ".mjb": "a compiled MuJoCo model",
    ".rle .cells .lif .life .mc": "a Life pattern, which is for `morpho life`",
    ".pt .pth .onnx .h5 .safetensors": "another library's neural network",
    ".png .jpg .jpeg .svg .gif .mp4": "a picture or a video",
    ".zip .tar .gz .tgz .7z": "an archive, which must be unpacked first",
    ".py .ipynb": "Python code",
    ".csv .tsv": "a table",
    ".json": "a JSON file",
    ".xml": "an XML file",
    ".yaml .yml": "a YAML file",
}


def format_by_content(content: bytes, signatures: Mapping[str, bytes]) -> str | None:
    """Return the first format whose signature, a regular expression, is found in the content, or None."""
    return next((name for name, signature in signatures.items() if re.search(signature, content)), None)


def refuse_other_formats(path: Path) -> None:
    """Raise MorphoError if a file that should be a champion is plainly in some other format."""
    with path.open("rb") as file:
        start = file.read(_BYTES_LOOKED_AT)
    if start.startswith(_PICKLE_START):
        return
    start = start.replace(b"\0", b"")  # so that UTF-16 matches too
    by_suffix = (name for suffixes, name in _BY_SUFFIX.items() if path.suffix.lower() in suffixes.split())
    if found := format_by_content(start, _BY_CONTENT) or next(by_suffix, None):
        raise MorphoError(f"{path} is {found}; {WHAT_IS_READ}")
