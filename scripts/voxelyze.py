"""Running a Voxelyze binary, for the scripts that compare morpho with it."""

import argparse
import resource
import subprocess
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import morpho
from morpho.robots.formats.vxa import robot_vxa


class Outcome(NamedTuple):
    voxel_lengths: float  # the level distance that the centre of mass moved
    cpu_seconds: float


def binary_from_arguments(description: str) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("voxelyze", type=Path, help="the path of a Voxelyze binary")
    if not (binary := parser.parse_args().voxelyze).is_file():
        parser.error(f"there is no file {binary}")
    return binary.resolve()


def write_vxa(champion: morpho.Champion, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(robot_vxa(champion.robot, champion.settings, f"{path.stem}.xml"), encoding="utf-8")
    return path


def run_voxelyze(binary: Path, vxa: Path) -> Outcome:
    """Its exit status says nothing, so success is told by the result file."""
    result = vxa.with_suffix(".xml")
    result.unlink(missing_ok=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([binary, "-f", vxa.name], cwd=vxa.parent, check=False, capture_output=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return Outcome(float(ElementTree.parse(result).findtext(".//FinalDist")), seconds)
