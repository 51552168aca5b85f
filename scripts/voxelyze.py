"""Running a Voxelyze binary, for the scripts that compare morpho with it."""

import argparse
import resource
import subprocess
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from measuring import CACHE, kept_run

import morpho
from morpho.robots.formats.vxa import robot_vxa

STUDY = Path(__file__).resolve().parents[1] / "examples" / "cppn-or-direct.toml"
SEEDS = range(20, 25)


class Outcome(NamedTuple):
    voxel_lengths: float  # the level distance that the centre of mass moved
    cpu_seconds: float


def binary_from_arguments(description: str) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("voxelyze", type=Path, help="the path of a Voxelyze binary")
    if not (binary := parser.parse_args().voxelyze).is_file():
        parser.error(f"there is no file {binary}")
    return binary.resolve()


def voxel_runs() -> dict[str, list[morpho.Run]]:
    """The preset's runs and the reference study's, which take about 45 minutes the first time."""
    study = CACHE / STUDY.stem
    if not (study / "report.html").exists():
        morpho.experiment(STUDY, out=study)
    return {
        "preset": [kept_run(f"voxels-{seed}", preset="voxels", seed=seed) for seed in SEEDS],
        "study, cppn": [morpho.Run(study / "cppn" / f"seed-{seed}") for seed in SEEDS],
        "study, direct": [morpho.Run(study / "direct" / f"seed-{seed}") for seed in SEEDS],
    }


def write_vxa(champion: morpho.Champion, path: Path) -> Path:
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
