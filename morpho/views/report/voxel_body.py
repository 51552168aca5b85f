"""Drawing a voxel robot's body, from outside and layer by layer."""

import math

import numpy as np
from PIL import Image

from morpho.analysis.charts import MUTED, Spec, category, chart, layer
from morpho.anatomy.voxels.body import Voxels
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.views.portrait import portraits
from morpho.views.report.parts import Figure, as_url, css_colour, hidden_axis
from morpho.views.scale import size_text
from morpho.views.voxel_colours import materials_in, squares, voxel_colours

_SIDE = 280
_LAYERS_WIDTH, _GAP, _LABEL_HEIGHT = 420, 8, 20
_EMPTY = (0.95, 0.96, 0.97)
_PIXELS_IN_A_LAYER = 200


def voxel_body_figures(robot: VoxelRobot) -> list[Figure]:
    """Draw a portrait with a key of its materials, and its layers."""
    return [_portrait_figure(robot), _layers_figure(robot.voxels)]


def _portrait_figure(robot: VoxelRobot) -> Figure:
    [picture] = portraits([(robot, ())], 2 * _SIDE)
    voxels, middle = robot.voxels, {"x": 0.5, "y": 0.5}
    key = {
        f"{number}. {material.name}: {count:,}": css_colour(material.colour)
        for number, material, count in materials_in(voxels)
    }
    places: Spec = {"x": hidden_axis("x", 0, 1), "y": hidden_axis("y", 0, 1)}
    colour = category(
        "material",
        scale={"domain": list(key), "range": list(key.values())},
        legend={"orient": "right", "symbolOpacity": 1, "symbolLimit": 0},
    )
    spec = chart(
        layer([middle | {"material": name} for name in key], "square", {"size": 0}, color=colour, **places),
        layer(
            [middle | {"url": as_url(picture, "png")}],
            "image",
            {"width": _SIDE, "height": _SIDE},
            url="url",
            **places,
        ),
        height=_SIDE,
        width=_SIDE,
    )
    caption = f"At rest it is {size_text(robot)}. The key counts the voxels of each material."
    return Figure("body", "Body", caption, spec)


def _layers_figure(voxels: Voxels) -> Figure:
    places = voxels.mesh.places - voxels.mesh.places.min(axis=0)
    length, width, height = shape = (places.max(axis=0) + 1).tolist()
    grid = np.full((*shape, 3), _EMPTY)
    grid[*places.T] = voxel_colours(voxels)
    columns = min(max(math.ceil(math.sqrt(1.5 * height * width / length)), 1), height, 8)
    scale = min((_LAYERS_WIDTH / columns - _GAP) / length, _SIDE / width)
    cell_width, cell_height = length * scale + _GAP, width * scale + _LABEL_HEIGHT
    enlargement = -(-_PIXELS_IN_A_LAYER // max(length, width))
    rows = []
    for level in range(height):
        picture = Image.fromarray(squares(grid[:, ::-1, level].swapaxes(0, 1), enlargement))
        row, column = divmod(level, columns)
        place = {"x": (column + 0.5) * cell_width, "y": row * cell_height + _LABEL_HEIGHT}
        rows.append(place | {"label": str(level + 1), "url": as_url(picture, "png")})
    across, down = round(columns * cell_width), round(-(-height // columns) * cell_height)
    x, y = hidden_axis("x", 0, across), hidden_axis("y", down, 0)
    size = {"width": length * scale, "height": width * scale, "baseline": "top"}
    labels = [{name: row[name] for name in ("x", "y", "label")} for row in rows]
    spec = chart(
        layer(rows, "image", size, x=x, y=y, url="url"),
        layer(labels, "text", {"dy": -7, "color": MUTED, "fontSize": 11}, x=x, y=y, text="label"),
        height=down,
        width=across,
    )
    return Figure("layers", "Layers", "Each layer from above, from the bottom up. x runs to the right.", spec)
