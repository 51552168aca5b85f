"""How a champion came to be, as a strip of pictures."""

from itertools import pairwise

from morpho.api.loading import load_robot
from morpho.api.run import Run
from morpho.charts import MUTED, Spec, amount, chart, layer
from morpho.genome.genome import AnyGenome
from morpho.views.portrait import portraits
from morpho.views.report.parts import Figure, as_url

_MOST_PICTURES = 21
_COLUMNS = 7
_SIDE, _CELL_WIDTH, _CELL_HEIGHT = 132, 146, 196


def ancestry_figure(run: Run, serial: int) -> Figure:
    line, task = run.ancestry(serial), run.problem.task
    gains = {
        child.serial: task.gain(child.fitness) - task.gain(parent.fitness)
        for parent, child in pairwise(line)
        if child.fitness is not None and parent.fitness is not None
    }
    births = [pair for pair in zip([None, *line], line, strict=False) if pair[1].mutation != "rescore"]
    middle = sorted(births[1:-1], key=lambda pair: -gains.get(pair[1].serial, 0))[: _MOST_PICTURES - 2]
    shown = [pair for pair in births if pair in (births[0], births[-1], *middle)]
    sitters, rows = [], []
    for place, (parent, child) in enumerate(shown):
        genome = run.revive(child).genome
        sitters.append(
            (
                load_robot(run.revive(child)).robot,
                _changed(run.revive(parent).genome, genome) if parent else [],
            )
        )
        row, column = divmod(place, _COLUMNS)
        gain = gains.get(child.serial)
        rows.append(
            {
                "x": (column + 0.5) * _CELL_WIDTH,
                "y": row * _CELL_HEIGHT + _SIDE / 2,
                "mutation": child.mutation,
                "gain": f"{gain:+.3g}" if gain is not None else "first of its line" if parent is None else "",
                "when": f"generation {child.generation}",
            }
        )
    width, height = min(len(rows), _COLUMNS) * _CELL_WIDTH, -(-len(rows) // _COLUMNS) * _CELL_HEIGHT
    x = amount("x", axis=None, scale={"domain": [0, width], "nice": False})
    y = amount("y", axis=None, scale={"domain": [height, 0], "nice": False})
    pictures = [
        row | {"url": as_url(each, "png")}
        for row, each in zip(rows, portraits(sitters, 2 * _SIDE), strict=True)
    ]
    styles: dict[str, Spec] = {"mutation": {"fontWeight": 600}, "gain": {}, "when": {"color": MUTED}}
    spec = chart(
        layer(pictures, "image", {"width": _SIDE, "height": _SIDE}, x=x, y=y, url="url"),
        *(
            layer(rows, "text", style | {"dy": _SIDE / 2 + 8 + 16 * line}, x=x, y=y, text=field)
            for line, (field, style) in enumerate(styles.items())
        ),
        height=height,
        width=width,
    )
    caption = (
        "Each ancestor, with its mutation and its gain in fitness over its parent. Changed links are orange."
    )
    if len(shown) < len(births):
        caption += f" Of {len(births)}, these are the first, the last, and those that gained most."
    return Figure("ancestry", "Ancestry", caption, spec, is_wide=True)


def _changed(parent: AnyGenome, child: AnyGenome) -> list[int]:
    if len(child.body) < len(parent.body):
        return []
    return [index for index, link in enumerate(child.body) if parent.body[index : index + 1] != (link,)]
