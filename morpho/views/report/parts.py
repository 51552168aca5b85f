"""The building blocks of a report's page, and helpers that format their contents."""

import base64
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from PIL import Image

from morpho.analysis.charts import ACCENT, INK, MUTED, WARM, Rows, Spec, amount, chart, layer
from morpho.anatomy.robot import Colour


@dataclass(frozen=True)
class Figure:
    """A Vega-Lite chart with its title and caption."""

    name: str  # the stem of its PNG and SVG files
    title: str
    caption: str
    spec: Spec
    is_wide: bool = False


@dataclass(frozen=True)
class Table:
    """A table of text with its title and caption."""

    title: str
    header: list[str]
    rows: list[list[str]]
    caption: str = ""


@dataclass(frozen=True)
class Fact:
    """A headline value, with a label and an optional note."""

    label: str
    value: str
    note: str = ""


@dataclass
class Section:
    """A titled part of a page. `lead` is its opening text, and `findings` are its conclusions."""

    title: str
    lead: str = ""
    findings: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    viewer: str = ""  # a whole HTML document
    animation: str = ""  # a picture's data URL
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


@dataclass(frozen=True)
class Tab:
    """The sections about one group of runs, or about one robot."""

    name: str
    sections: list[Section]


def rows_of(table: pd.DataFrame) -> Rows:
    """Convert a table into a list of JSON-compatible dicts, with one for each row."""
    rows: Rows = json.loads(table.to_json(orient="records", double_precision=15))
    return rows


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 link" or "1,200 links"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def as_score(fitness: float | None) -> str:
    """Format a fitness for display, or return "none" if there is none."""
    if fitness is None:
        return "none"
    return f"{fitness:,.2f}" if 1 <= abs(fitness) < 1e12 else f"{fitness:.3g}"


def as_setting(value: object) -> str:
    """Format a setting's value for display, or return "unset" if it is empty."""
    return "unset" if value in (None, "", []) else value if isinstance(value, str) else json.dumps(value)


def css_colour(colour: Colour) -> str:
    """Convert an RGB colour with levels from 0 to 1 into the form "#rrggbb"."""
    return "#" + "".join(f"{round(255 * level):02x}" for level in colour)


def hidden_axis(field: str, first: float, last: float) -> Spec:
    """Return an axis that places marks from `first` to `last`, and is not drawn."""
    return amount(field, axis=None, scale={"domain": [first, last], "nice": False, "zero": False})


def retest_figure(fitnesses: Sequence[float], scored: float | None, label: str, marked: str) -> Figure:
    """Draw a box plot of retest scores, on an axis titled `label`.

    If `scored` is given, a line marks that value, and the caption calls it `marked`.
    """
    rows, x = [{"fitness": fitness} for fitness in fitnesses], amount("fitness", label, scale={"zero": False})
    box = {
        "extent": "min-max",
        "size": 56,
        "color": ACCENT,
        "opacity": 0.3,
        "median": {"color": INK, "opacity": 1},
    }
    marker = [] if scored is None else [{"fitness": scored}]
    spec = chart(
        layer(rows, "boxplot", box | {"rule": {"color": MUTED}}, x=x),
        layer(rows, "circle", {"size": 45, "tooltip": True}, x=x),
        layer(marker, "rule", {"color": WARM, "strokeWidth": 2}, x=x),
        height=200,
    )
    caption = f"{len(rows)} starts that selection never saw." + f" The orange line is {marked}." * bool(
        marker
    )
    return Figure("retests", "Retests", caption, spec)


def as_url(picture: Image.Image, kind: str, **options: Any) -> str:
    """Encode a picture as a data URL. `kind` is a format such as "png", and `options` go to Pillow."""
    content = io.BytesIO()
    picture.save(content, kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
