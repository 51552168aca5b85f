"""Figures of whole generations' scores."""

from functools import partial

import numpy as np
import pandas as pd

from morpho.analysis.charts import ACCENT, MUTED, amount, category, chart, colour_by, layer
from morpho.analysis.curves import generation_axis
from morpho.runs.groups import Group
from morpho.views.report.parts import Figure, rows_of

_BOXES, _MOST_POINTS = 26, 600
_QUANTILES = {"min": 0, "low": 0.25, "median": 0.5, "high": 0.75, "max": 1}
# Fitnesses are divided by this while they are added up, which is exact and keeps huge ones from overflowing.
_HEADROOM = 2.0**32


def mean_and_best_figure(history: pd.DataFrame, group: Group, last: int) -> Figure:
    """Draw each generation's mean and best fitness, averaged over seeds, up to generation `last`."""
    best = "min" if group.task.lower_is_better else "max"
    by_seed = (history.fitness / _HEADROOM).groupby([history.seed, history.generation])
    each = by_seed.agg(best=best, mean="mean").groupby("generation").mean() * _HEADROOM
    stride = max(len(each) // _MOST_POINTS, 1)
    rows = rows_of(
        each.iloc[::stride].reset_index().melt("generation", var_name="line", value_name="fitness")
    )
    y = amount("fitness", group.task.fitness_label, scale={"zero": False})
    line = layer(
        rows,
        "line",
        {"tooltip": True},
        x=generation_axis(last),
        y=y,
        color=colour_by("line", ["best", "mean"]),
    )
    caption = (
        "As selection scored them, with any shaping"
        + ", averaged over the seeds" * (len(group.runs) > 1)
        + "."
    )
    return Figure(
        "generations", "Mean and best of each generation", caption, chart(line, height=300), is_wide=True
    )


def spread_figure(history: pd.DataFrame, group: Group) -> Figure:
    """Draw box plots of the fitnesses in evenly spaced generations."""
    shown = np.linspace(0, history.generation.max(), _BOXES).round()
    drawn = history[history.generation.isin(shown)]
    fitness = (drawn.fitness / _HEADROOM).groupby(drawn.generation)
    quantiles = {name: fitness.quantile(share) * _HEADROOM for name, share in _QUANTILES.items()}
    rows = rows_of(pd.DataFrame(quantiles).reset_index())
    x = category(
        "generation", "Generation", axis={"labelAngle": 0, "labelOverlap": True}, scale={"paddingInner": 0.3}
    )
    y = partial(amount, title=group.task.fitness_label, scale={"zero": False})
    spec = chart(
        layer(rows, "rule", {"color": MUTED}, x=x, y=y("min"), y2="max"),
        layer(rows, "bar", {"color": "#b9cef4", "tooltip": {"content": "data"}}, x=x, y=y("low"), y2="high"),
        layer(rows, "tick", {"color": ACCENT, "thickness": 2}, x=x, y=y("median")),
        height=300,
    )
    caption = "The range, the quartiles and the median of a generation's scores."
    return Figure("spread", "Spread of each generation", caption, spec, is_wide=True)
