"""Robots that no search made: TOML files, ludobots pairs, and robots in memory."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from morpho.anatomy.formats.ludobots import files_in, read_pair
from morpho.evolution.settings import make_settings
from morpho.robots.design import Design, as_design
from morpho.robots.formats.robot_toml import read_robot_toml, robot_from_tables
from morpho.robots.settings import RobotSettings
from morpho.robots.trees.genome import Genome
from morpho.settings.catalogue import names_in_scope
from morpho.settings.layering import with_proper_names
from morpho.support.arguments import is_path_list
from morpho.support.errors import MorphoError, blamed_on, note


def read_robot(source: Any) -> tuple[Design, RobotSettings]:
    """Return the design of a robot in memory or in a list of files, and the settings that go with it."""
    if isinstance(source, Mapping):
        try:
            genome, given = robot_from_tables(source)
        except ValueError as error:
            raise MorphoError(f"that robot cannot be built: {error}") from error
        return genome, _settings_for(genome, given)
    if not is_path_list(source):
        design = as_design(source)
        return design, _settings_for(design, {})
    if len(source) == 1 and source[0].suffix.lower() == ".toml":
        genome, given = read_robot_toml(source[0])
        with blamed_on(source[0]):
            return genome, _settings_for(genome, given)
    if len(source) == 1 and (folder := source[0]).is_dir():
        if (folder / "robot.toml").is_file():
            note(f"{folder} is read as its URDF and NNDF, with default settings; robot.toml has its own")
        source = files_in(folder)
    imported, given = read_pair(source)
    return imported, _settings_for(imported, given)


def _settings_for(design: Design, given: Mapping[str, Any]) -> RobotSettings:
    plain = _default_settings("tree" if isinstance(design, Genome) else "fixed-body")
    if not given:
        return plain
    for name in with_proper_names(given).keys() & (names_in_scope(plain, "search") | {"encoding"}):
        raise MorphoError(f"{name} shapes a search, not a robot; give it as an option, or in a --config file")
    settings: RobotSettings = make_settings(plain.plain("problem", "seed", "encoding"), given)
    return settings


@cache
def _default_settings(encoding: str) -> RobotSettings:
    settings: RobotSettings = make_settings({"problem": "robots", "seed": 0, "encoding": encoding})
    return settings
