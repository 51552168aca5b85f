"""Building charts as Vega-Lite specifications, so that one definition serves a page, a PNG and an SVG."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from morpho.analysis.renderer import shared_renderer

Spec = dict[str, Any]
Rows = Sequence[Mapping[str, Any]]

INK, MUTED, FAINT, ACCENT, WARM = "#1c2433", "#667085", "#e6e9ef", "#2f6fde", "#e8833a"
FILE_WIDTH = 720
# An axis of counts. Over a short range Vega still puts ticks at halves, which the format would round.
WHOLE_NUMBERS = {"tickMinStep": 1, "format": "d", "labelExpr": "datum.value % 1 ? '' : datum.label"}
_MOST_LEGEND_ENTRIES = 20
_PALETTE = [ACCENT, WARM, "#2a9d6f", "#d1495b", "#8a63d2", "#18a5b8", "#c9a227", "#d667b0", "#8c6d4f", MUTED]
_LABELS = {"labelColor": MUTED, "labelFontSize": 12, "titleColor": INK, "titleFontSize": 12}
# Where every value is the same, Vega would round the axis's only label to a whole number.
_EXACT_IF_FLAT = "span(domain('{}')) ? datum.label : format(datum.value, '.5~g')"
_THEME = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "axis": _LABELS | {"titleFontWeight": 400, "titlePadding": 8, "gridColor": FAINT, "ticks": False},
    "axisX": {"grid": False, "domainColor": MUTED, "labelPadding": 6, "labelSeparation": 8},
    "axisY": {"domain": False, "labelPadding": 6},
    "axisXQuantitative": {"labelExpr": _EXACT_IF_FLAT.format("x")},
    "axisYQuantitative": {"labelExpr": _EXACT_IF_FLAT.format("y")},
    "legend": _LABELS | {"orient": "bottom", "titleFontWeight": 400, "labelLimit": 260},
    "title": {"anchor": "start", "color": INK, "fontSize": 15, "offset": 14},
    "range": {"category": _PALETTE},
    "mark": {"color": ACCENT},
    "text": {"color": INK, "fontSize": 12},
}


def chart(*layers: Spec, height: int = 260, width: int | None = None) -> Spec:
    """Combine layers into a chart in morpho's theme. Without a `width`, it fills its container."""
    fit = {"autosize": {"type": "fit-x", "contains": "padding"}} if width is None else {}
    drawn = [each for each in layers if each["data"]["values"]] or list(layers[:1])
    return {"layer": drawn, "width": width or "container", "height": height, "config": _THEME} | fit


def layer(rows: Rows, mark: str, style: Mapping[str, Any] | None = None, **encoding: Any) -> Spec:
    """Return a layer that draws `rows` with a Vega-Lite mark, such as "line", in the given `style`.

    Each keyword is an encoding channel, such as `x`. A plain string as its value names a field of the rows.
    """
    channels = {name: {"field": use} if isinstance(use, str) else use for name, use in encoding.items()}
    return {"data": {"values": list(rows)}, "mark": {"type": mark, **(style or {})}, "encoding": channels}


def amount(field: str, title: str | None = None, **options: Any) -> Spec:
    """Return an encoding channel for a numeric field."""
    return {"field": field, "type": "quantitative", "title": title} | options


def category(field: str, title: str | None = None, **options: Any) -> Spec:
    """Return an encoding channel for a categorical field, whose values keep the order of the rows."""
    return {"field": field, "type": "nominal", "title": title, "sort": None} | options


def colour_by(field: str, names: Sequence[str]) -> Spec:
    """Return a colour channel with a colour for each name, and a legend if there are 2 to 20 names."""
    scale: Spec = {"domain": list(names)} | ({"scheme": "tableau20"} if len(names) > len(_PALETTE) else {})
    entry_width = min(7 * max(map(len, names), default=0), 260) + 28
    columns = {"expr": f"max(floor(((containerSize()[0] || {FILE_WIDTH}) - 60) / {entry_width}), 1)"}
    legend = {"columns": columns, "symbolOpacity": 1, "symbolType": "circle"}
    return category(field, scale=scale, legend=legend if 1 < len(names) <= _MOST_LEGEND_ENTRIES else None)


def as_png(spec: Spec, title: str) -> bytes:
    """Draw a chart as a PNG, or raise MorphoError if the renderer cannot."""
    png: bytes = shared_renderer().call(
        "vegalite_to_png", _for_a_file(spec, title), scale=2, allowed_base_urls=[]
    )
    return png


def as_svg(spec: Spec, title: str) -> bytes:
    """Draw a chart as an SVG, or raise MorphoError if the renderer cannot."""
    svg: str = shared_renderer().call("vegalite_to_svg", _for_a_file(spec, title), allowed_base_urls=[])
    return svg.encode()


@cache
def vega_script() -> str:
    """Return the JavaScript that draws charts in a page."""
    # Given a snippet, vl-convert does not start V8, so this works even where no picture can be drawn.
    script: str = shared_renderer().call("javascript_bundle", "window.vegaEmbed = vegaEmbed;")
    return script


def _for_a_file(spec: Spec, title: str) -> Spec:
    width = FILE_WIDTH if spec["width"] == "container" else spec["width"]
    return spec | {"title": title, "width": width, "padding": 16}
