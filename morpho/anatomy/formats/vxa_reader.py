"""Reading a voxel robot and its settings from a VXA file, or from a VXD file and its base.

docs/voxel-files.md says what each tag becomes. A missing tag has the default that Voxelyze gives it.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from pydantic import ValidationError

from morpho.anatomy.formats.vxa_features import OF_A_MATERIAL, OF_THE_WORLD, lacking, refuse_features
from morpho.anatomy.formats.vxa_structure import material_grid, number_grid
from morpho.anatomy.formats.vxa_values import at, text_at, value_at
from morpho.anatomy.formats.vxd import apply_changes, base_beside
from morpho.anatomy.formats.xml_reading import NO_ELEMENT, reading
from morpho.anatomy.voxels.body import Voxels, checked_voxels
from morpho.anatomy.voxels.materials import PALETTE_LIMIT, Material
from morpho.anatomy.voxels.robot import CLOCK_HZ, VoxelRobot, check_voxel_robot
from morpho.support.errors import MorphoError, first_fault, note

SUFFIXES = (".vxa", ".vxd")
# The tags in a material's <Mechanical> that are the fields of a `Material` as they stand.
MECHANICAL_TAGS = {
    "youngs_modulus": "Elastic_Mod",
    "density": "Density",
    "poisson_ratio": "Poissons_Ratio",
    "static_friction": "uStatic",
    "friction": "uDynamic",
}
COLOUR_TAGS = ("Red", "Green", "Blue")
NO_STOP, STOP_AT_TIME, STOP_AT_CYCLES = 0, 2, 3

_SOURCES_OF_FIELDS = {field: f"<{tag}>" for field, tag in MECHANICAL_TAGS.items()} | {
    "amplitude": "<CTE> × <TempAmplitude>",
    "phase": "<MaterialTempPhase>",
    "damping": "<BondDampingZ>",
    "drag": "the drag from <SlowDampingZ>",
}
_ONLY_IN_VOXCRAFT = ("StopCondition/StopConditionFormula", "AttachDetach", "EnableExpansion", "RecordHistory")
_STEPS_PER_SECOND = 240


def read_vxa(paths: Sequence[Path]) -> tuple[VoxelRobot, dict[str, Any]]:
    """Return the robot and the settings in a .vxa, in a .vxd beside its base, or in one of each."""
    bases, changes = ([path for path in paths if path.suffix.lower() == suffix] for suffix in SUFFIXES)
    if len(bases) > 1 or len(changes) > 1 or len(bases + changes) < len(paths):
        raise MorphoError(
            f"{paths[0]} and {paths[-1]} are not one robot; give a .vxa, a .vxd, or one of each"
        )
    if not changes:
        with reading(bases[0], "VXA") as root:
            is_voxcraft = any(at(root, f"Simulator/{tag}") is not NO_ELEMENT for tag in _ONLY_IN_VOXCRAFT)
            return _File(root, is_voxcraft).read()
    with reading(changes[0], "VXD") as changed:
        base = bases[0] if bases else base_beside(changes[0])
        with reading(base, "VXA") as root:
            pass
        apply_changes(root, changed)
        try:
            return _File(root, is_voxcraft=True).read()
        except ValueError as error:
            raise ValueError(f"with its base {base}, {error}") from error


def drag_per_damping(youngs_modulus: float, density: float, size: float) -> float:
    """Return the `drag` of a material, per second, when <SlowDampingZ> is 1."""
    return 2 * math.sqrt(youngs_modulus / density) / size


class _File:
    """The sections of one file. voxcraft-sim reads a few of their tags otherwise than Voxelyze does."""

    def __init__(self, root: Element, is_voxcraft: bool) -> None:
        refuse_features(root, OF_THE_WORLD)
        self._is_voxcraft = is_voxcraft
        self._simulator, self._environment = at(root, "Simulator"), at(root, "Environment")
        self._object, self._thermal = at(root, "VXC"), at(root, "Environment/Thermal")
        self._size = value_at(self._object, "Lattice/Lattice_Dim", 0.001)
        self._period = value_at(self._thermal, "TempPeriod", 0.1)
        self._delay = value_at(self._simulator, "StopCondition/InitCmTime")
        self._damping = value_at(self._simulator, "Damping/BondDampingZ", 0.1)
        self._slow_damping = value_at(self._simulator, "Damping/SlowDampingZ", 1, without_parent=0.001)
        self._swing = self._temperature_swing()

    def read(self) -> tuple[VoxelRobot, dict[str, Any]]:
        """Return the robot and its settings."""
        voxels = self._voxels()
        if amplitude := voxels.by_voxel("amplitude").max():
            self._refuse_other_actuation(amplitude)
        clock_hz = 1 / self._period if self._period > 0 else CLOCK_HZ
        robot = VoxelRobot(voxels=voxels, clock_hz=clock_hz, delay=self._delay)
        return check_voxel_robot(robot), self._settings()

    def _temperature_swing(self) -> float:
        if not value_at(self._thermal, "VaryTempEnabled" if self._is_voxcraft else "TempEnabled"):
            return 0.0
        base = value_at(self._thermal, "TempBase", 25)
        return value_at(self._thermal, "TempAmplitude", value_at(self._thermal, "TempAmp", base) - base)

    def _voxels(self) -> Voxels:
        if (structure := at(self._object, "Structure")) is NO_ELEMENT:
            raise ValueError(
                "it has no <Structure> in a <VXC>, and so no body; if it is a base, give its .vxd"
            )
        grid, entries = material_grid(structure), at(self._object, "Palette").findall("material")
        if not entries:
            raise ValueError("it has no <Material> in a <Palette>; add one")
        used = np.flatnonzero(np.bincount(grid.ravel()))
        palette = tuple(
            self._material(entry, number, number in used)
            for number, entry in enumerate(entries[:PALETTE_LIMIT], 1)
        )
        phases, moduli = number_grid(structure, "PhaseOffset"), number_grid(structure, "Stiffness")
        of_materials = np.array([1, *(material.youngs_modulus for material in palette)])
        stiffness = 1.0 if moduli is None else moduli / of_materials.take(grid, mode="clip")
        return checked_voxels(grid, 0.0 if phases is None else phases, stiffness, palette, self._size)

    def _material(self, entry: Element, number: int, is_used: bool) -> Material:
        try:
            if is_used:
                refuse_features(entry, OF_A_MATERIAL)
            return self._checked_material(entry)
        except ValueError as error:
            if not is_used:  # it only keeps the later materials at their numbers
                return Material(name="unused")
            cause = first_fault(error) if isinstance(error, ValidationError) else str(error)
            field, space, rest = cause.partition(" ")
            cause = _SOURCES_OF_FIELDS.get(field, field) + space + rest
            raise ValueError(f"in material {number}, {cause}") from error

    def _checked_material(self, entry: Element) -> Material:
        mechanical, display = at(entry, "Mechanical"), at(entry, "Display")
        stated = {field: value_at(mechanical, tag) for field, tag in MECHANICAL_TAGS.items()}
        if not value_at(self._simulator, "Features/VolumeEffectsEnabled"):
            stated["poisson_ratio"] = 0.0  # without them, no voxel of Voxelyze's bulges when it is squeezed
        if stated["static_friction"] < stated["friction"]:
            raise ValueError("<uStatic> is below <uDynamic>; raise it")
        strain = value_at(mechanical, "CTE") * self._swing
        sizes = stated["youngs_modulus"], stated["density"], self._size
        return Material(
            name="".join(filter(str.isprintable, text_at(entry, "Name"))) or "Default",
            amplitude=abs(strain),
            phase=value_at(mechanical, "MaterialTempPhase") / math.tau + 0.5 * (strain < 0),
            damping=self._damping,
            drag=self._slow_damping * drag_per_damping(*sizes) if min(sizes) > 0 else 0,
            colour=[min(max(value_at(display, tag, 0.5), 0), 1) for tag in COLOUR_TAGS],
            **stated,
        )

    def _refuse_other_actuation(self, amplitude: float) -> None:
        """Raise ValueError unless muscles of this amplitude swell and shrink in a whole sine wave."""
        if not value_at(self._thermal, "VaryTempEnabled"):
            raise lacking("VaryTempEnabled", "a constant temperature", "set it to 1")
        if self._period <= 0:
            raise ValueError(f"<TempPeriod> is {self._period:g}; give the seconds in a cycle of the muscles")
        if self._is_voxcraft and not value_at(self._simulator, "EnableExpansion"):
            raise lacking(
                "EnableExpansion", "muscles that rest for half of each cycle", "set it to 1 in <Simulator>"
            )
        slack = 1e-9  # 14 × 0.01 is not quite 0.14
        if value_at(self._environment, "GrowthAmplitude", math.inf) < amplitude - slack:
            raise lacking("GrowthAmplitude", "a cap on swelling", f"raise it to {amplitude:g}")
        if value_at(self._simulator, "MinTempFact") > 1 - amplitude + slack:
            raise lacking("MinTempFact", "a cap on shrinking", f"lower it to {1 - amplitude:g}")

    def _settings(self) -> dict[str, Any]:
        collides = (
            value_at(self._simulator, "AttachDetach/EnableCollision", 1)
            if self._is_voxcraft
            else value_at(self._simulator, "Collisions/SelfColEnabled")
        )
        settings = {"gravity": self._gravity(), "air_drag": 0.0, "self_collision": bool(collides)}
        if (seconds := self._seconds()) is not None:
            steps = max(1, round(min(seconds, 1e9) * _STEPS_PER_SECOND))
            settings |= {"steps": steps, "steps_per_second": _STEPS_PER_SECOND}
        return settings

    def _gravity(self) -> float:
        is_on = value_at(self._environment, "Gravity/GravEnabled", without_parent=1)
        gravity = 0.0 - value_at(self._environment, "Gravity/GravAcc", -9.81) if is_on else 0.0
        if gravity < 0:
            raise lacking("GravAcc", "gravity that pulls upward", "make it negative")
        if not value_at(self._environment, "Gravity/FloorEnabled", without_parent=1):
            if gravity:
                raise lacking("FloorEnabled", "a fall with no floor", "set it to 1")
            note("<FloorEnabled> is off, but morpho always has a ground, which the robot may push away from")
        return gravity

    def _seconds(self) -> float | None:
        """Return how long the simulation runs, or None if it never stops."""
        stop = at(self._simulator, "StopCondition")
        if len(formula := at(stop, "StopConditionFormula")):
            terms = [(term.tag, (term.text or "").strip().lower()) for term in formula.iter()][1:]
            if [tag for tag, _ in terms] != ["mtsub", "mtvar", "mtconst"] or terms[1][1] != "t":
                raise lacking(
                    "StopConditionFormula", "a stop that is not at a set time", "make it t minus a constant"
                )
            return value_at(formula, "mtSUB/mtCONST")
        kind, value = value_at(stop, "StopConditionType"), value_at(stop, "StopConditionValue")
        if kind == NO_STOP:
            return None
        if kind not in (STOP_AT_TIME, STOP_AT_CYCLES):
            raise lacking(
                "StopConditionType", "a stop that is not at a set time", "set it to 2, for seconds,"
            )
        seconds = value + value_at(stop, "AfterlifeTime") if kind == STOP_AT_TIME else value * self._period
        return max(seconds, self._delay)
