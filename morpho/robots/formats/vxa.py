"""Writing a voxel robot and its settings as VXA, the format of Voxelyze and VoxCad."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.formats.vxa_reader import COLOUR_TAGS, MECHANICAL_TAGS, STOP_AT_TIME, drag_per_damping
from morpho.anatomy.formats.vxa_structure import EMPTY_CODE
from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.materials import AMPLITUDE_LIMIT, Material
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.physics.world import World

_PERIOD_OF_A_STOPPED_CLOCK = 1e12


class _Layer(str):
    """The text of one layer of a grid, which VXA keeps in a CDATA section."""


def robot_vxa(robot: VoxelRobot, settings: World, result_file: str = "robot-result.xml") -> str:
    """Return the text of a VXA file that holds the filled box of a robot's grid.

    Args:
        robot: Its muscles follow the clock, since VXA cannot hold a network.
        settings: A champion's settings, for gravity, duration, the ground's friction and self-collision.
        result_file: Where Voxelyze is to write its result.
    """
    voxels = robot.voxels
    simulator = {
        "Integration": {"Integrator": 0, "DtFrac": 0.9},
        "Damping": {
            "BondDampingZ": _typical(voxels.by_voxel("damping")),
            "ColDampingZ": 0.8,
            "SlowDampingZ": _typical(_slow_dampings(voxels)),
        },
        "Collisions": {"SelfColEnabled": int(settings.self_collision), "ColSystem": 3, "CollisionHorizon": 2},
        "StopCondition": {
            "StopConditionType": STOP_AT_TIME,
            "StopConditionValue": settings.steps / settings.steps_per_second,
            "InitCmTime": robot.delay,
        },
        "GA": {"WriteFitnessFile": 1, "FitnessFileName": result_file},
    }
    environment = {
        "Gravity": {"GravEnabled": 1, "GravAcc": 0.0 - settings.gravity, "FloorEnabled": 1},
        "Thermal": {
            "TempEnabled": 1,
            "TempBase": 25,
            "TempAmplitude": 1,  # so that a material's CTE is its amplitude
            "VaryTempEnabled": 1,
            "TempPeriod": 1 / max(robot.clock_hz, 1 / _PERIOD_OF_A_STOPPED_CLOCK),
        },
        "GrowthAmplitude": 2 * AMPLITUDE_LIMIT,  # without it, evosoro's Voxelyze lets no muscle swell
    }
    body = {
        "Lattice": {"Lattice_Dim": voxels.size},
        "Voxel": {"Vox_Name": "BOX"},
        "Palette": {
            f'Material ID="{number}"': _material(material, settings.ground_friction)
            for number, material in enumerate(voxels.palette, 1)
        },
        'Structure Compression="ASCII_READABLE"': _structure(voxels),
    }
    root = {"Simulator": simulator, "Environment": environment, 'VXC Version="0.94"': body}
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *_lines('VXA Version="1.1"', root), ""])


def vxa_caveats(robot: VoxelRobot, settings: World) -> list[str]:
    """Return a sentence for each thing about a robot and its settings that VXA cannot hold."""
    dampings, drags = robot.voxels.by_voxel("damping"), _slow_dampings(robot.voxels)
    lines = {
        "VXA cannot hold this robot's network. In robot.vxa its muscles follow the clock instead, "
        "so it is the same body with another gait.": robot.neurons,
        f"robot.vxa has flat ground, and not the terrain {settings.terrain}.": settings.terrain != "flat",
        "VXA has one damping for all materials, so robot.vxa has the median voxel's.": _varies(dampings),
        "VXA ties drag to stiffness, so robot.vxa has only the median voxel's drag right.": _varies(drags),
        "Each voxel's own stiffness is in <Stiffness>, which evosoro's Voxelyze leaves out of its beams.": (
            _has_own_stiffness(robot.voxels)
        ),
        "Voxelyze ignores the Poisson ratios, since <VolumeEffectsEnabled> is off; on, it can diverge.": (
            robot.voxels.by_voxel("poisson_ratio").any()
        ),
        f"robot.vxa has no air, so it lacks air_drag={settings.air_drag:g}.": settings.air_drag,
    }
    return [line for line, applies in lines.items() if applies]


def _slow_dampings(voxels: Voxels) -> NDArray[np.float64]:
    """Return the <SlowDampingZ> that would give each voxel its drag."""
    units: NDArray[np.float64] = np.array(
        [drag_per_damping(each.youngs_modulus, each.density, voxels.size) for each in voxels.palette]
    )
    return voxels.by_voxel("drag") / units[voxels.materials[voxels.filled] - 1]


def _typical(values: NDArray[np.float64]) -> float:
    return float(np.median(values))


def _varies(values: NDArray[np.float64]) -> bool:
    return not np.allclose(values, values[0], atol=0)


def _has_own_stiffness(voxels: Voxels) -> bool:
    return bool((voxels.stiffness[voxels.filled] != 1).any())


def _is_opposed(material: Material) -> bool:
    """Return whether a material is a muscle in antiphase, which VXA states as a negative CTE."""
    return bool(material.amplitude) and material.phase == 0.5


def _material(material: Material, ground_friction: float) -> dict[str, Any]:
    values = material.model_dump() | {
        "friction": material.friction * ground_friction,
        "static_friction": material.grip * ground_friction,
    }
    return {
        "MatType": 0,
        "Name": material.name,
        "Display": dict(zip(COLOUR_TAGS, material.colour, strict=True)) | {"Alpha": 1},
        "Mechanical": {
            "MatModel": 0,
            **{tag: values[field] for field, tag in MECHANICAL_TAGS.items()},
            "CTE": -material.amplitude if _is_opposed(material) else material.amplitude,
        },
    }


def _structure(voxels: Voxels) -> dict[str, Any]:
    places = np.argwhere(voxels.filled)
    box = tuple(map(slice, places.min(axis=0), places.max(axis=0) + 1))
    materials = voxels.materials[box]
    entries: dict[str, Any] = {
        f"{axis}_Voxels": side for axis, side in zip("XYZ", materials.shape, strict=True)
    }
    entries["Data"] = _layers((layer + EMPTY_CODE).tobytes().decode() for layer in materials.T)
    # Voxelyze ignores <MaterialTempPhase>, so a material's phase is added to that of each of its voxels.
    shifts = np.take([0, *(0 if _is_opposed(each) else each.phase for each in voxels.palette)], materials)
    if (phases := np.where(materials, voxels.phases[box] + shifts, 0)).any():
        entries["PhaseOffset"] = _number_layers(phases)
    if _has_own_stiffness(voxels):
        moduli = np.take([0, *(each.youngs_modulus for each in voxels.palette)], materials)
        entries["Stiffness"] = _number_layers(moduli * voxels.stiffness[box])
    return entries


def _number_layers(grid: NDArray[np.float64]) -> dict[str, list[_Layer]]:
    return _layers(", ".join(map(repr, layer.ravel().tolist())) for layer in grid.T)


def _layers(texts: Iterable[str]) -> dict[str, list[_Layer]]:
    return {"Layer": list(map(_Layer, texts))}


def _lines(start: str, content: object, indent: str = "") -> Iterator[str]:
    """Yield the XML of an element whose start tag is `start`. A list gives one element for each item."""
    tag = start.split()[0]
    if isinstance(content, Mapping):
        yield f"{indent}<{start}>"
        for inner, value in content.items():
            yield from _lines(inner, value, indent + "  ")
        yield f"{indent}</{tag}>"
    elif isinstance(content, list):
        for each in content:
            yield from _lines(start, each, indent)
    else:
        text = f"<![CDATA[{content}]]>" if isinstance(content, _Layer) else escape(str(content), quote=False)
        yield f"{indent}<{start}>{text}</{tag}>"
