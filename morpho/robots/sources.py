"""Robots that no search made: TOML files, ludobots pairs, files of voxels, and robots in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from morpho.anatomy.formats import vxa_reader
from morpho.anatomy.formats.ludobots import files_in, read_pair
from morpho.anatomy.formats.npy import read_npy
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.evolution.settings import changed_for_episode, make_settings
from morpho.robots.design import Design, as_design
from morpho.robots.encoding import Encoding
from morpho.robots.formats.robot_toml import read_robot_toml, robot_from_tables
from morpho.robots.formats.tables import input_names
from morpho.robots.formats.voxel_toml import check_input_names
from morpho.robots.settings import RobotSettings
from morpho.settings.catalogue import names_in_scope
from morpho.settings.layering import Layer, with_proper_names
from morpho.settings.lookup import all_classes, as_plugin
from morpho.support.errors import MorphoError, blamed_on, note

_ROBOT = {"problem": "robots", "seed": 0}


def read_files(paths: list[Path]) -> tuple[Design, RobotSettings]:
    """Return the design in a robot's file, pair of files or ludobots folder, and its settings."""
    design, given = _read(paths)
    _note_loose_voxels(design)
    with blamed_on(paths[0]):
        return design, settings_for(design, given)


def _read(paths: list[Path]) -> tuple[Design, Layer]:
    suffixes = [path.suffix.lower() for path in paths]
    if len(paths) == 1 and (folder := paths[0]).is_dir():
        if (folder / "robot.toml").is_file():
            note(f"{folder} is read as its URDF and NNDF, with default settings; robot.toml has its own")
        return read_pair(files_in(folder))
    if suffixes == [".toml"]:
        return read_robot_toml(paths[0])
    if suffixes == [".npy"]:
        return read_npy(paths[0]), {}
    return vxa_reader.read_vxa(paths) if suffixes[0] in vxa_reader.SUFFIXES else read_pair(paths)


def _note_loose_voxels(design: Design) -> None:
    if isinstance(design, VoxelRobot) and (loose := design.voxels.count - design.voxels.largest_piece.count):
        note(
            f"{loose} of the {design.voxels.count} voxels {'is' if loose == 1 else 'are'} left out, since a "
            "robot is the largest piece of its grid, and only voxels that share a face are joined"
        )


class MemoryReader:
    """Reads robots in memory under some settings, which are made only once for all that are alike.

    If the settings choose an encoding of the user's, the values are taken as its genomes.
    """

    def __init__(self, changes: Layer) -> None:
        self._changes = with_proper_names(changes)
        self._made: dict[str, RobotSettings] = {}
        encoding: Any = self._changes.pop("encoding", None)
        self._encoding: Any = encoding and as_plugin(Encoding, encoding)

    def read(self, value: Any) -> tuple[Any, RobotSettings]:
        """Return the genome of a robot in memory, and its settings."""
        given: Layer
        if self._encoding and not self._encoding.design_types:
            genome, given = self._encoding.as_stored(value), {}
        else:
            try:
                genome, given = self._design(value)
            except ValueError as error:
                raise MorphoError(f"that robot cannot be built: {error}") from error
            _note_loose_voxels(genome)
        if (key := f"{isinstance(genome, Design) and type(genome)} {given!r}") not in self._made:
            self._made[key] = self._settings(genome, given)
        return genome, self._made[key]

    def _design(self, value: Any) -> tuple[Design, Layer]:
        if isinstance(value, Mapping):
            return robot_from_tables(value, input_names(self._changes))
        if isinstance(design := as_design(value), VoxelRobot):
            check_input_names(design.input_weights, input_names(self._changes))
        return design, {}

    def _settings(self, genome: Any, given: Layer) -> RobotSettings:
        if isinstance(genome, Design):
            own = settings_for(genome, given)
            return cast(RobotSettings, changed_for_episode(own, self._changes, "robot"))
        settings: RobotSettings = make_settings(_ROBOT, {"encoding": self._encoding}, self._changes)
        _refuse_search_settings(self._changes, settings)
        return settings


def settings_for(design: Design, given: Layer) -> RobotSettings:
    """Return the settings of a robot that no search made, whose file gives these."""
    kinds: list[Any] = all_classes(Encoding)  # the built-in ones come first
    encoding = next(kind for kind in kinds if type(design) in kind.design_types)
    settings: RobotSettings = make_settings(_ROBOT, {"encoding": encoding}, given)
    _refuse_search_settings(given, settings, "encoding")
    return settings


def _refuse_search_settings(given: Layer, settings: RobotSettings, *others: str) -> None:
    for name in with_proper_names(given).keys() & {*names_in_scope(settings, "search"), *others}:
        raise MorphoError(f"{name} shapes a search, not a robot; give it as an option, or in a --config file")
