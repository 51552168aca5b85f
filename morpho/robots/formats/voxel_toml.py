"""Voxel robots as TOML that people can write. docs/voxel-files.md describes it."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from morpho.anatomy.formats.drawings import draw_materials, draw_numbers, read_materials, read_numbers
from morpho.anatomy.voxels.body import VOXEL_SIZE, checked_voxels
from morpho.anatomy.voxels.materials import DEFAULT_PALETTE, PALETTE_LIMIT, Material
from morpho.anatomy.voxels.robot import CLOCK_HZ, VoxelRobot, check_voxel_robot, shared_network
from morpho.robots.formats.tables import Drawing, Table, Word, input_names, toml_text, with_known_names
from morpho.support.errors import one_of
from morpho.support.files import hyphenated, proper_name


def _grid(read: Callable[[str], NDArray[Any]], given: Any) -> Any:
    """Read a drawing, or a list with one for each layer. An array or a number stands as it is."""
    if isinstance(given, list | tuple):
        layers = [layer if isinstance(layer, list | tuple) else [layer] for layer in given]
        if not all(isinstance(row, str) for rows in layers for row in rows):
            raise ValueError("this should be text, with a line for each row and a blank line between layers")
        given = "\n\n".join("\n".join(rows) for rows in layers)
    return read(given) if isinstance(given, str) else given


def _material(given: Any) -> Any:
    return given if isinstance(given, Material) else with_known_names(given, Material.model_fields)


_Numbers = Annotated[Any, BeforeValidator(partial(_grid, read_numbers))]


class _File(Table):
    layers: Annotated[Any, BeforeValidator(partial(_grid, read_materials))]
    voxel_size: float = VOXEL_SIZE
    phases: _Numbers = 0.0
    stiffness: _Numbers = 1.0
    palette: tuple[Annotated[Material, BeforeValidator(_material)], ...] = Field(
        DEFAULT_PALETTE, min_length=1, max_length=PALETTE_LIMIT
    )
    clock_hz: float = CLOCK_HZ
    delay: float = 0.0
    motor_weights: list[float] = Field(default_factory=list)
    input_weights: dict[Word[str], list[float]] = Field(default_factory=dict)
    settings: dict[str, Any] = Field(default_factory=dict)


def describes_voxels(tables: Mapping[str, Any]) -> bool:
    """Return whether the tables of a TOML robot are meant as one of voxels, and not as a tree of links."""
    names = {proper_name(str(name)) for name in tables} - {"settings"}
    return "links" not in names and not names.isdisjoint({*_File.model_fields, "layer", "voxels"})


def voxels_from_tables(
    tables: Mapping[str, Any], inputs: Collection[str]
) -> tuple[VoxelRobot, dict[str, Any]]:
    """Return the voxel robot and the settings in the tables of a TOML robot, or raise ValueError."""
    file = _File.model_validate(tables)
    weights = {hyphenated(name): row for name, row in file.input_weights.items()}
    check_input_names(weights, [*inputs, *input_names(file.settings)])
    robot = VoxelRobot(
        voxels=checked_voxels(file.layers, file.phases, file.stiffness, file.palette, file.voxel_size),
        neurons=shared_network(weights, file.motor_weights),
        clock_hz=file.clock_hz,
        delay=file.delay,
    )
    return check_voxel_robot(robot), file.settings


def check_input_names(names: Collection[str], inputs: Collection[str]) -> None:
    """Raise ValueError unless each name is that of an input of voxels, or one of the user's `inputs`."""
    known = [kind for kind in (*VoxelRobot.neuron_kinds, *inputs) if kind not in ("hidden", "motor")]
    for name in names:
        one_of(name, known, "network input named")


def voxel_toml(robot: VoxelRobot, settings: Mapping[str, Any]) -> str:
    """Return a voxel robot and its settings as the text of a TOML robot, which reads back exactly."""
    voxels = robot.voxels
    top: dict[str, Any] = {"voxel_size": voxels.size, "clock_hz": robot.clock_hz}
    top |= {name: value for name in ("delay", "motor_weights") if (value := getattr(robot, name))}
    top["layers"] = Drawing(draw_materials(voxels.materials))
    for name in ("phases", "stiffness"):
        if np.any((grid := getattr(voxels, name))[voxels.filled] != _File.model_fields[name].default):
            top[name] = Drawing(draw_numbers(grid, voxels.filled))
    palette = () if voxels.palette == DEFAULT_PALETTE else voxels.palette
    return toml_text(
        [
            ("", top),
            *(("[palette]", material.model_dump(exclude_none=True)) for material in palette),
            ("input_weights", robot.input_weights),
            ("settings", settings),
        ]
    )
