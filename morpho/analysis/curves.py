"""Fitness curves, and the chart of them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from morpho.analysis.charts import FILE_WIDTH, WHOLE_NUMBERS, Rows, Spec, amount, chart, colour_by, layer
from morpho.evolution.records import Child

_COLUMNS = 2 * FILE_WIDTH  # of pixels in a picture


class Curve(NamedTuple):
    """Fitness over a run. Each value holds from its generation until the next."""

    generations: list[int]
    fitnesses: list[float]


def as_kept(kept: Sequence[Child], last_generation: int) -> Curve:
    """Return one lineage's curve. It steps back where a parent is scored again and its luck has gone."""
    scored = [(child.generation, child.fitness) for child in kept if child.fitness is not None]
    by_generation = dict(scored + [(last_generation, fitness) for _, fitness in scored[-1:]])
    return Curve(list(by_generation), list(by_generation.values()))


def best_so_far(kept: Sequence[Child], last_generation: int, lower_is_better: bool) -> Curve:
    """Return the curve of the best fitness among the children that were kept."""
    scored = [child for child in kept if child.fitness is not None]
    if not scored:
        return Curve([], [])
    better = np.minimum if lower_is_better else np.maximum
    best = better.accumulate(np.array([child.fitness for child in scored])).tolist()
    by_generation = {child.generation: fitness for child, fitness in zip(scored, best, strict=True)}
    by_generation[last_generation] = best[-1]
    return Curve(list(by_generation), list(by_generation.values()))


def across_moves(
    stretches: Sequence[Sequence[Child]], last_generation: int, curve: Callable[[Sequence[Child], int], Curve]
) -> Curve:
    """Join a curve for each stretch between a run's moves, since a score holds only within its own."""
    by_generation: dict[int, float] = {}
    for kept in filter(None, stretches):
        by_generation = {at: fitness for at, fitness in by_generation.items() if at < kept[0].generation}
        by_generation.update(zip(*curve(kept, max(last_generation, kept[-1].generation)), strict=True))
    return Curve(list(by_generation), list(by_generation.values()))


def generation_axis(last: int, field: str = "generation") -> Spec:
    """Return a chart's axis of generations, from 0 to `last`."""
    scale = {"domain": [0, max(last, 1)], "nice": False}
    return amount(field, "Generation", scale=scale, axis=WHOLE_NUMBERS)


def curves_chart(
    curves: Mapping[str, Curve], fitness_label: str, faint: Mapping[str, Sequence[Curve]] | None = None
) -> Spec:
    """Return a chart of named curves. Each may have `faint` ones behind it, in its colour."""
    last = max((curve.generations[-1] for curve in curves.values() if curve.generations), default=0)
    encoding = {
        "x": generation_axis(last),
        "y": amount("fitness", fitness_label, scale={"zero": False}),
        "color": colour_by("name", list(curves)),
        "detail": {"field": "part"},
    }
    behind = [
        row
        for name, each in (faint or {}).items()
        for part, one in enumerate(each)
        for row in _rows(name, one, part)
    ]
    main = [row for name, curve in curves.items() for row in _rows(name, curve, 0)]
    style = {"interpolate": "step-after", "point": last == 0}
    return chart(
        layer(behind, "line", style | {"strokeWidth": 1, "opacity": 0.16}, **encoding),
        layer(main, "line", style | {"strokeWidth": 2, "tooltip": True}, **encoding),
        height=320,
    )


def _rows(name: str, curve: Curve, part: int) -> Rows:
    return [
        {"name": name, "part": part, "generation": generation, "fitness": fitness}
        for generation, fitness in _visible_points(curve)
    ]


def _visible_points(curve: Curve) -> list[tuple[int, float]]:
    """Return the points of a curve, less any that a picture has too few pixels to show."""
    points = list(zip(*curve, strict=True))
    if len(points) <= _COLUMNS:
        return points
    visible, span = {points[0], points[-1]}, curve.generations[-1] + 1
    for _, group in groupby(points, key=lambda point: point[0] * _COLUMNS // span):
        column = list(group)
        visible |= {min(column, key=itemgetter(1)), max(column, key=itemgetter(1)), column[-1]}
    ordered = sorted(visible)
    steps = [point for before, point in pairwise(ordered[:-1]) if point[1] != before[1]]
    return [ordered[0], *steps, ordered[-1]]
