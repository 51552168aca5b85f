"""Figures of whole generations' scores."""

from functools import partial

import numpy as np
import pandas as pd

from morpho.api.groups import Group
from morpho.charts import ACCENT, MUTED, amount, category, chart, colour_by, layer
from morpho.evolution.curves import generation_axis
from morpho.views.report.parts import Figure, rows_of

_BOXES, _MOST_POINTS = 26, 600


def mean_and_best_figure(history: pd.DataFrame, group: Group, last: int) -> Figure:
    best = "min" if group.task.lower_is_better else "max"
    each = (
        history.groupby(["seed", "generation"])
        .fitness.agg(best=best, mean="mean")
        .groupby("generation")
        .mean()
    )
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
    shown = np.linspace(0, history.generation.max(), _BOXES).round()
    fitness = history[history.generation.isin(shown)].groupby("generation").fitness
    rows = rows_of(
        fitness.describe().rename(columns={"25%": "low", "50%": "median", "75%": "high"}).reset_index()
    )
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
