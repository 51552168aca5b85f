"""What a page is made of."""

import json
from dataclasses import dataclass, field

import pandas as pd

from morpho.charts import Rows, Spec


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    caption: str
    spec: Spec
    is_wide: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    caption: str = ""


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    note: str = ""


@dataclass
class Section:
    title: str
    lead: str = ""
    findings: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    viewer: str = ""  # a whole HTML document
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


@dataclass(frozen=True)
class Tab:
    name: str
    sections: list[Section]


def rows_of(table: pd.DataFrame) -> Rows:
    rows: Rows = json.loads(table.to_json(orient="records", double_precision=15))
    return rows


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def as_score(fitness: float | None) -> str:
    return "none" if fitness is None else f"{fitness:,.2f}" if abs(fitness) >= 1 else f"{fitness:.3g}"


def as_setting(value: object) -> str:
    return "unset" if value in (None, "", []) else value if isinstance(value, str) else json.dumps(value)
