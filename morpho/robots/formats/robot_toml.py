"""Robots as TOML that people can write. docs/robots.md describes a tree of links, which is read here."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import Field, ValidationError, model_validator

from morpho.anatomy.formats.link_order import check_link_count, parents_first
from morpho.anatomy.geometry import ORIGIN, Axis, Vector
from morpho.anatomy.robot import SignalName
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.robots.formats.tables import Table, Word, input_names, toml_key, toml_text
from morpho.robots.formats.voxel_toml import describes_voxels, voxels_from_tables
from morpho.robots.trees.body import Attachment, Body, Face, Link, link_names
from morpho.robots.trees.brain import Signal, Weights, Wiring
from morpho.robots.trees.genome import Genome, check_genome
from morpho.robots.trees.weights import is_blank
from morpho.support.errors import MorphoError, first_fault, one_of
from morpho.support.files import read_toml

_MOST_MEGABYTES = 5  # the largest grid of voxels needs 2, with a phase and a stiffness for each


class _LinkTable(Table):
    size: Vector
    parent: str | None = None
    face: Word[Face] | None = None
    axis: Word[Axis] | None = None
    offset: Vector = ORIGIN
    sensor: bool = False
    stiffness: float = 1.0

    @model_validator(mode="after")
    def _check_joint(self) -> "_LinkTable":
        if self.parent is None and (self.face or self.axis or any(self.offset)):
            raise ValueError("it has a face, axis or offset but no parent; name its parent")
        if self.parent is not None and not (self.face and self.axis):
            raise ValueError(
                'a link with a parent needs a face and an axis, such as face = "+x" and axis = "y"'
            )
        return self


class _BrainTable(Table):
    clock_hz: float = Field(0.0, ge=0)
    touch: dict[str, Weights] = Field(default_factory=dict)
    angle: dict[str, Weights] = Field(default_factory=dict)
    signals: dict[Word[str], Weights] = Field(default_factory=dict)
    motor: dict[str, Weights] = Field(default_factory=dict)


class _File(Table):
    links: dict[str, _LinkTable]
    brain: _BrainTable = Field(default_factory=_BrainTable)
    settings: dict[str, Any] = Field(default_factory=dict)


def read_robot_toml(path: Path) -> tuple[Genome | VoxelRobot, dict[str, Any]]:
    """Return the robot in a TOML file, and the settings that the file gives."""
    try:
        return robot_from_tables(read_toml(path, "robot file", _MOST_MEGABYTES))
    except ValueError as error:
        raise MorphoError(f"{path}: {error}") from error


def robot_from_tables(
    tables: Mapping[str, Any], inputs: Collection[str] = ()
) -> tuple[Genome | VoxelRobot, dict[str, Any]]:
    """Return the tree or the voxels in the tables of a TOML robot, and its settings, or raise ValueError.

    Its brain may read the user's `inputs`, and any that its own settings name.
    """
    try:
        return (voxels_from_tables if describes_voxels(tables) else _tree_from_tables)(tables, inputs)
    except ValidationError as error:
        raise ValueError(first_fault(error)) from error


def _tree_from_tables(tables: Mapping[str, Any], inputs: Collection[str]) -> tuple[Genome, dict[str, Any]]:
    file = _File.model_validate(tables)
    check_link_count(len(file.links))
    order = parents_first({name: _parent(name, file.links) for name in file.links})
    body = tuple(_link(name, file.links[name], order) for name in order)
    return check_genome(
        _with_brain(body, order, file.brain, [*inputs, *input_names(file.settings)])
    ), file.settings


def _parent(name: str, links: Mapping[str, _LinkTable]) -> str | None:
    parent = links[name].parent
    return None if parent is None else one_of(parent, links, f"parent for link {name!r} named")


def _link(name: str, table: _LinkTable, order: list[str]) -> Link:
    place = None
    if table.parent is not None and table.face and table.axis:
        place = Attachment(order.index(table.parent), table.face, table.axis, table.offset)
    return Link(
        table.size, table.sensor, place, table.stiffness, "" if name == f"link{order.index(name)}" else name
    )


def _with_brain(body: Body, names: list[str], table: _BrainTable, inputs: list[str]) -> Genome:
    """Return the genome of a body and its brain's table, in which rows that are left out are zeros."""
    sensors = [name for name, link in zip(names, body, strict=True) if link.sensor]
    known = {
        "touch": sensors,
        "angle": names[1:],
        "signals": [*get_args(SignalName), *inputs],
        "motor": names[1:],
    }
    rows = {(part, name): row for part in known for name, row in getattr(table, part).items()}
    silent = (0.0,) * max(map(len, rows.values()), default=len(body) > 1)
    for (part, name), row in rows.items():
        one_of(name, known[part], f"{'input' if part == 'signals' else 'link'} for [brain.{part}] named")
        if len(row) < max(len(silent), 1):
            raise ValueError(
                f"[brain.{part}] {name} has too few weights; give each row {max(len(silent), 1)}"
            )
    if any(name in ("clock-sine", "clock-cosine") for name in table.signals) != bool(table.clock_hz):
        raise ValueError(
            "a clock needs both a clock_hz above 0 and a clock-sine or clock-cosine signal; add the other"
        )
    brain = tuple(
        Wiring(
            table.touch.get(name, silent * link.sensor),
            table.motor.get(name, silent * bool(link.attachment)),
            table.angle.get(name, ()),
        )
        for name, link in zip(names, body, strict=True)
    )
    return Genome(body, brain, tuple(Signal(*entry) for entry in table.signals.items()), table.clock_hz)


def robot_toml(genome: Genome, settings: Mapping[str, Any]) -> str:
    """Return a genome and its settings as the text of a TOML robot."""
    names = link_names(genome.body)
    tables: dict[str, Mapping[str, Any]] = {"settings": settings}
    for name, link in zip(names, genome.body, strict=True):
        entries: dict[str, Any] = {"size": link.size, "sensor": link.sensor, "stiffness": link.stiffness}
        if place := link.attachment:
            entries = vars(place) | {"parent": names[place.parent]} | entries
        fields = _LinkTable.model_fields
        tables[f"links.{toml_key(name)}"] = {
            key: value for key, value in entries.items() if value != fields[key].default
        }
    if genome.signals or not is_blank(genome):
        tables["brain"] = {"clock_hz": genome.clock_hz} if genome.clock_hz else {}
        for part, field in (("touch", "from_sensor"), ("angle", "from_angle"), ("motor", "to_motor")):
            rows = {name: getattr(wiring, field) for name, wiring in zip(names, genome.brain, strict=True)}
            tables[f"brain.{part}"] = {name: row for name, row in rows.items() if row}
        tables["brain.signals"] = {signal.name: signal.weights for signal in genome.signals}
    return toml_text(tables.items())
