"""Robots that no search made: TOML files, ludobots pairs, and robots in memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from morpho.anatomy.formats.ludobots import files_in, read_pair
from morpho.evolution.settings import changed_for_episode, make_settings
from morpho.robots.design import Design, as_design
from morpho.robots.encoding import Encoding
from morpho.robots.formats.robot_toml import input_names, read_robot_toml, robot_from_tables
from morpho.robots.settings import RobotSettings
from morpho.settings.catalogue import names_in_scope
from morpho.settings.layering import Layer, with_proper_names
from morpho.settings.lookup import all_classes, as_plugin
from morpho.support.errors import MorphoError, blamed_on, note

_ROBOT = {"problem": "robots", "seed": 0}


def read_files(paths: list[Path]) -> tuple[Design, RobotSettings]:
    """Return the design in a TOML file, a ludobots folder or a ludobots pair, and its settings."""
    if len(paths) == 1 and paths[0].suffix.lower() == ".toml":
        genome, given = read_robot_toml(paths[0])
        with blamed_on(paths[0]):
            return genome, _settings_for(genome, given)
    if len(paths) == 1 and (folder := paths[0]).is_dir():
        if (folder / "robot.toml").is_file():
            note(f"{folder} is read as its URDF and NNDF, with default settings; robot.toml has its own")
        paths = files_in(folder)
    imported, given = read_pair(paths)
    return imported, _settings_for(imported, given)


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
        elif isinstance(value, Mapping):
            try:
                genome, given = robot_from_tables(value, input_names(self._changes))
            except ValueError as error:
                raise MorphoError(f"that robot cannot be built: {error}") from error
        else:
            genome, given = as_design(value), {}
        if (key := f"{isinstance(genome, Design) and type(genome)} {given!r}") not in self._made:
            self._made[key] = self._settings(genome, given)
        return genome, self._made[key]

    def _settings(self, genome: Any, given: Layer) -> RobotSettings:
        if isinstance(genome, Design):
            own = _settings_for(genome, given)
            return cast(RobotSettings, changed_for_episode(own, self._changes, "robot"))
        settings: RobotSettings = make_settings(_ROBOT, {"encoding": self._encoding}, self._changes)
        _refuse_search_settings(self._changes, settings)
        return settings


def _settings_for(design: Design, given: Layer) -> RobotSettings:
    kinds: list[Any] = all_classes(Encoding)  # the built-in ones come first
    encoding = next(kind for kind in kinds if type(design) in kind.design_types)
    settings: RobotSettings = make_settings(_ROBOT, {"encoding": encoding}, given)
    _refuse_search_settings(given, settings, "encoding")
    return settings


def _refuse_search_settings(given: Layer, settings: RobotSettings, *others: str) -> None:
    for name in with_proper_names(given).keys() & {*names_in_scope(settings, "search"), *others}:
        raise MorphoError(f"{name} shapes a search, not a robot; give it as an option, or in a --config file")
