"""Fitness curves, and the plots of them that a run keeps."""

import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morpho.evolution.store import Child


class Curve(NamedTuple):
    """A fitness holds from its generation until the next."""

    generations: list[int]
    fitnesses: list[float]


def as_kept(kept: Sequence[Child], last_generation: int) -> Curve:
    """One lineage's. It steps back where a parent is scored again and its luck has gone."""
    scored = [(child.generation, child.fitness) for child in kept if child.fitness is not None]
    by_generation = dict(scored + [(last_generation, fitness) for _, fitness in scored[-1:]])
    return Curve(list(by_generation), list(by_generation.values()))


def best_so_far(kept: Sequence[Child], last_generation: int, lower_is_better: bool) -> Curve:
    scored = [child for child in kept if child.fitness is not None]
    if not scored:
        return Curve([], [])
    better = np.minimum if lower_is_better else np.maximum
    best = better.accumulate(np.array([child.fitness for child in scored])).tolist()
    by_generation = {child.generation: fitness for child, fitness in zip(scored, best, strict=True)}
    by_generation[last_generation] = best[-1]
    return Curve(list(by_generation), list(by_generation.values()))


def plot_curves(curves: Mapping[str, Curve], title: str, fitness_label: str) -> bytes:
    """A PNG."""
    from matplotlib import colormaps
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    figure = Figure(figsize=(8, 4.5), dpi=130, layout="constrained")
    axes = figure.subplots()
    colours = colormaps["tab10" if len(curves) <= 10 else "tab20"]
    for index, (name, curve) in enumerate(curves.items()):
        marker = "o" if max(curve.generations, default=0) == 0 else ""
        axes.step(*curve, where="post", label=name, color=colours(index % colours.N), marker=marker)
    axes.set(title=title, xlabel="Generation", ylabel=fitness_label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if len(curves) <= colours.N:
        figure.legend(loc="outside right center", frameon=False, fontsize="small")
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
