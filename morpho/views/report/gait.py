"""Figures of how a robot moves."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from morpho.analysis.charts import ACCENT, FAINT, INK, WARM, Spec, amount, category, chart, layer
from morpho.anatomy.voxels.body import Voxels
from morpho.views.playback import Playback
from morpho.views.report.parts import Figure, css_colour

_MOST_POINTS = 600
_MOST_SECONDS = 60  # in a longer footfall chart, the steps would blur together
_MAP_SIDE = 270


def path_figure(legs: Sequence[Playback]) -> Figure:
    """Draw the path of the robot's centre of mass from above, with its targets."""
    unit = legs[0].unit
    paths = [_thinned(leg.trajectory["centre"][: len(leg.times), :2]) / unit.metres for leg in legs]
    paths = [path[np.isfinite(path).all(axis=1)] for path in paths]
    goals = [np.divide(leg.goal, unit.metres).tolist() for leg in legs if leg.goal]
    reach = max(np.abs(path - path[0]).max() for path in paths)
    shown = np.vstack([*paths, *(goal for goal in goals if math.dist(goal, paths[0][0]) < 3 * reach)])
    middle, half = (shown.min(axis=0) + shown.max(axis=0)) / 2, max(0.6 * np.ptp(shown, axis=0).max(), 0.5)
    x, y = (
        amount(
            name,
            f"{name} ({unit.name})",
            scale={"domain": [at - half, at + half], "nice": False},
            axis={"grid": True},
        )
        for name, at in zip("xy", middle.tolist(), strict=True)
    )
    points = [
        {"x": east, "y": north, "leg": number, "order": order}
        for number, path in enumerate(paths)
        for order, (east, north) in enumerate(path.round(3).tolist())
    ]
    ends = [{"x": path[-1, 0], "y": path[-1, 1]} for path in paths]
    start = {"x": points[0]["x"], "y": points[0]["y"]}
    aims = [start | {"x2": east, "y2": north} for east, north in goals]
    targets = [{"x": east, "y": north} for east, north in goals]
    spec = chart(
        layer(aims, "rule", {"color": WARM, "strokeDash": [5, 4], "clip": True}, x=x, y=y, x2="x2", y2="y2"),
        layer(targets, "circle", {"color": WARM, "size": 160, "opacity": 1, "clip": True}, x=x, y=y),
        layer(points, "line", {"strokeWidth": 2}, x=x, y=y, detail="leg", order=amount("order")),
        layer([start], "point", {"color": INK, "fill": "white", "size": 60, "opacity": 1}, x=x, y=y),
        layer(ends, "circle", {"size": 90, "opacity": 1}, x=x, y=y),
        height=_MAP_SIDE,
        width=_MAP_SIDE,
    )
    aim = " The dashes lead to the target." if goals else ""
    return Figure("path", "Path", f"The centre of mass from above, from the ring to the dot.{aim}", spec)


def footfall_figure(leg: Playback) -> Figure:
    """Draw when each link, or each quarter of a voxel body, touches the ground, for up to a minute."""
    times = leg.times[leg.times <= _MOST_SECONDS]
    touch = leg.trajectory["touch"][: len(times)]
    if leg.voxels:
        feet = [(name, ACCENT, touch[:, own].any(axis=1)) for name, own in _quarters(leg.voxels).items()]
        caption = "When each quarter of the body touches the ground. They are named as they lie at the start."
    else:
        feet = [(link.name, css_colour(link.colour), touch[:, n]) for n, link in enumerate(leg.robot.links)]
        caption = "When each link touches the ground. Green links sense it."
    contacts = [
        {"part": name, "colour": colour, "start": start, "end": end}
        for name, colour, touching in feet
        for start, end in spans(times, np.asarray(touching))
    ]
    names = [name for name, _, _ in feet]
    y = category("part", scale={"domain": names, "paddingInner": 0.25})
    tracks = [{"part": name, "start": 0, "end": times[-1]} for name in names]
    x = _time_axis(times, "start")
    spec = chart(
        layer(tracks, "bar", {"color": FAINT, "opacity": 0.5}, x=x, x2="end", y=y),
        layer(contacts, "bar", x=x, x2="end", y=y, color=category("colour", scale=None)),
        height=max(14 * len(names), min(36 * len(names), 260)),
    )
    return Figure("footfalls", "Footfalls", caption, spec)


def _quarters(voxels: Voxels) -> dict[str, NDArray[np.bool_]]:
    """Return which voxels are in each quarter of a body, seen from above. An empty quarter is left out."""
    places = voxels.mesh.places[:, :2]
    is_beyond = 2 * places > places.min(axis=0) + places.max(axis=0)
    quarters = {f"{'-+'[x]}x {'-+'[y]}y": (is_beyond == (x, y)).all(axis=1) for x in (1, 0) for y in (1, 0)}
    return {name: own for name, own in quarters.items() if own.any()}


def air_figure(leg: Playback) -> Figure:
    """Draw the height of the centre of mass over time, and shade the times when the robot is in the air."""
    times, heights = leg.times, leg.trajectory["centre"][: len(leg.times), 2] / leg.unit.metres
    flights = [{"time": start, "end": end} for start, end in flights_of(leg)[:_MOST_POINTS]]
    line = [
        {"time": time, "height": height}
        for time, height in _thinned(np.column_stack([times, heights])).round(4).tolist()
        if math.isfinite(height)
    ]
    x = _time_axis(times, "time")
    spec = chart(
        layer(flights, "rect", {"color": WARM, "opacity": 0.3}, x=x, x2="end"),
        layer(
            line,
            "line",
            {"strokeWidth": 1.5},
            x=x,
            y=amount("height", f"Height ({leg.unit.name})", scale={"zero": False}),
        ),
        height=200,
    )
    caption = (
        f"The height of the centre of mass. In the shaded spans, no {leg.robot.part_name} touches the ground."
    )
    return Figure("air", "Time in the air", caption, spec)


def flights_of(leg: Playback) -> list[tuple[float, float]]:
    """Return the start and the end, in seconds, of each period in which nothing touches the ground."""
    is_flying = np.array(~leg.trajectory["touch"][: len(leg.times)].any(axis=1))
    is_flying[0] = False  # nothing has been sensed yet
    return spans(leg.times, is_flying)


def spans(times: NDArray[np.float64], flags: NDArray[np.bool_]) -> list[tuple[float, float]]:
    """Return the start time and the end time of each stretch in which `flags` is true."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).clip(max=len(times) - 1)
    return [(start, end) for start, end in times[edges].round(4).reshape(-1, 2).tolist()]


def _time_axis(times: NDArray[np.float64], field: str) -> Spec:
    return amount(field, "Time (s)", scale={"domain": [0, times[-1]], "nice": False})


def _thinned(samples: NDArray[np.float64]) -> NDArray[np.float64]:
    return samples.take(np.unique(np.linspace(0, len(samples) - 1, _MOST_POINTS).round().astype(int)), 0)
