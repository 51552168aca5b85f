"""Drawing a champion's ancestors as a strip of pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from morpho.analysis.charts import MUTED, Spec, chart, layer
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.evolution.fitness import Measure
from morpho.evolution.records import Child
from morpho.runs.run import Run
from morpho.views.portrait import portraits
from morpho.views.report.changes import Change, change_between
from morpho.views.report.parts import Figure, as_url, hidden_axis

_MOST_PICTURES = 21
_COLUMNS = 7
_SIDE, _CELL_WIDTH, _CELL_HEIGHT = 132, 146, 196
_LINE_HEIGHT = 16


@dataclass
class _Ancestor:
    birth: Child
    gain: float | None = None  # its last score minus its parent's; None if it was never scored


def ancestry_figure(run: Run, serial: int) -> Figure:
    """Draw the ancestors of the robot with this serial number, each with its mutation and its gain."""
    line, task = _with_rescores_at_moves(run, run.ancestry(serial)), run.problem.task
    ancestors = _ancestors(line, task)
    by_gain = sorted(range(1, len(ancestors) - 1), key=lambda index: -(ancestors[index].gain or 0))
    shown = sorted({0, *by_gain[: _MOST_PICTURES - 2], len(ancestors) - 1})
    is_voxels = isinstance(run.from_row(line[-1]).robot, VoxelRobot)
    cell_height = _CELL_HEIGHT + _LINE_HEIGHT * is_voxels
    marked_robots, rows = [], []
    for place, (previous, index) in enumerate(pairwise([-1, *shown])):
        child = ancestors[index].birth
        robot = run.from_row(child).robot
        change = (
            change_between(run.from_row(ancestors[index - 1].birth).robot, robot) if index else Change([])
        )
        marked_robots.append((robot, change.marked))
        row, column = divmod(place, _COLUMNS)
        rows.append(
            {
                "x": (column + 0.5) * _CELL_WIDTH,
                "y": row * cell_height + _SIDE / 2,
                "mutation": child.mutation,
                "gain": _gain_label(ancestors[previous + 1 : index + 1]),
                "when": f"generation {child.generation}",
                "change": change.words,
            }
        )
    width, height = min(len(rows), _COLUMNS) * _CELL_WIDTH, -(-len(rows) // _COLUMNS) * cell_height
    x, y = hidden_axis("x", 0, width), hidden_axis("y", height, 0)
    pictures = [
        row | {"url": as_url(each, "png")}
        for row, each in zip(rows, portraits(marked_robots, 2 * _SIDE), strict=True)
    ]
    styles: dict[str, Spec] = {"mutation": {"fontWeight": 600}, "gain": {}, "when": {"color": MUTED}}
    styles |= {"change": {"color": MUTED}} if is_voxels else {}
    spec = chart(
        layer(pictures, "image", {"width": _SIDE, "height": _SIDE}, x=x, y=y, url="url"),
        *(
            layer(rows, "text", style | {"dy": _SIDE / 2 + 8 + _LINE_HEIGHT * line}, x=x, y=y, text=field)
            for line, (field, style) in enumerate(styles.items())
        ),
        height=height,
        width=width,
    )
    caption = "Each ancestor, with its mutation and its gain in fitness over the one before. " + (
        "Voxels that its mutation changed, or uncovered, are in full colour, and the rest are pale."
        if is_voxels
        else "Changed links are orange."
    )
    if len(ancestors) < len(line):
        caption += " A robot that was scored again counts with its last score."
    if len(shown) < len(ancestors):
        caption += f" Of {len(ancestors)}, these are the first, the last, and those that gained most."
    if len(line) > 1:
        caption += f" In all, the line gained {sum(ancestor.gain or 0 for ancestor in ancestors):.3g}."
    return Figure("ancestry", "Ancestry", caption, spec, is_wide=True)


def _with_rescores_at_moves(run: Run, line: Sequence[Child]) -> list[Child]:
    """Return the ancestors, each followed by any new score that it got when the run moved.

    A run moves when it is resumed under other libraries, or where scores differ.
    """
    rescores = [row._replace(mutation="rescore") for move in run.moves for row in run.store.rescored_at(move)]
    return [row for child in line for row in (child, *rescores) if row.serial == child.serial]


def _ancestors(line: Sequence[Child], task: Measure) -> list[_Ancestor]:
    """Fold each rescore into the robot that it scored, so that the gains add up to the whole line's."""
    ancestors: list[_Ancestor] = []
    last_score = None
    for child in line:
        if child.mutation != "rescore":
            ancestors.append(_Ancestor(child))
        if child.fitness is not None:
            score = task.gain(child.fitness)
            change = 0.0 if last_score is None else score - last_score
            ancestors[-1].gain = (ancestors[-1].gain or 0) + change
            last_score = score
    return ancestors


def _gain_label(ancestors: Sequence[_Ancestor]) -> str:
    """Describe what was gained since the previous picture, by these ancestors together."""
    gains = [ancestor.gain for ancestor in ancestors if ancestor.gain is not None]
    if ancestors[0].birth.parent is None:
        return f"{sum(gains):+.3g} when rescored" if sum(gains) else "first of its line"
    if not gains:
        return "diverged"
    return f"{sum(gains):+.3g}" + (f" in {len(ancestors)} mutations" if len(ancestors) > 1 else "")
