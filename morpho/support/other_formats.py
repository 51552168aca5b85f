"""Naming a file that was given as a robot, but is in a format that morpho does not read as one."""

import re
from pathlib import Path

from morpho.support.errors import MorphoError

WHAT_IS_READ = (
    "morpho reads a champion's .pkl, a run's folder, a .toml robot, and a .urdf body with its .nndf brain"
)
_BYTES_LOOKED_AT = 4096
_PICKLE_START = b"\x80"

# What a file holds decides first, since .xml and .json say little. The first pattern to match wins.
_BY_CONTENT = {
    rb"<mujoco\b": "a MuJoCo model (MJCF)",
    rb"<vx[acd]\b": "a Voxelyze robot (VXA, VXC or VXD)",
    rb"<sdf\b": "an SDF world, which is read only as the world.sdf beside a .urdf",
    rb"<xacro:": "a xacro template, which the xacro program turns into a .urdf",
    rb"<robot\b": "a URDF, whose name must end in .urdf",
    rb"<neuralNetwork\b": "an NNDF brain, whose name must end in .nndf",
    rb"<!doctype html": "a web page",
    rb'"grid_width"': "an EvoGym world",
    rb'"morpho-life': "a file for `morpho life`",
    rb"\ASQLite format 3": "an SQLite database, such as the store in a run's folder",
}
_BY_SUFFIX = {
    ".npy .npz": "a NumPy array",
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


def refuse_other_formats(path: Path) -> None:
    """Raise MorphoError if a file that should be a champion is plainly in some other format."""
    with path.open("rb") as file:
        start = file.read(_BYTES_LOOKED_AT)
    if start.startswith(_PICKLE_START):
        return
    start = start.replace(b"\0", b"")  # so that UTF-16 matches too
    names = [name for pattern, name in _BY_CONTENT.items() if re.search(pattern, start, re.IGNORECASE)]
    names += [name for suffixes, name in _BY_SUFFIX.items() if path.suffix.lower() in suffixes.split()]
    if names:
        raise MorphoError(f"{path} is {names[0]}; {WHAT_IS_READ}")
