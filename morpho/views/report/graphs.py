"""Drawing a robot's body and brain as graphs."""

from collections import Counter
from statistics import fmean

import networkx as nx
import numpy as np

from morpho.analysis.charts import ACCENT, INK, MUTED, WARM, Spec, amount, category, chart, layer
from morpho.anatomy.robot import Neuron, Robot
from morpho.anatomy.voxels.robot import VOXEL_SENSES, VoxelRobot
from morpho.views.report.parts import Figure, css_colour, hidden_axis

_MOST_SYNAPSES = 1500
_INPUT, _HIDDEN, _MOTOR = range(3)
_HALO = {"stroke": "white", "strokeWidth": 4}


def body_figure(robot: Robot) -> Figure:
    """Draw the body as a tree, with links as nodes and joints as edges."""
    tree = nx.DiGraph((joint.parent, joint.child) for joint in robot.joints)
    tree.add_node(0)
    depths, rows, leaves = nx.shortest_path_length(tree, 0), dict[int, float](), 0
    for link in nx.dfs_postorder_nodes(tree, 0):
        rows[link] = fmean(rows[child] for child in tree[link]) if tree[link] else leaves
        leaves += not tree[link]
    nodes: list[Spec] = [
        {
            "x": depths[index],
            "y": rows[index],
            "name": link.name,
            "size": "×".join(f"{side:.2g}" for side in link.size),
            "colour": css_colour(link.colour),
        }
        for index, link in enumerate(robot.links)
    ]
    edges: list[Spec] = [
        _edge(nodes[joint.parent], nodes[joint.child]) | {"axis": joint.label} for joint in robot.joints
    ]
    middles = [
        edge | {"x": (edge["x"] + edge["x2"]) / 2, "y": (edge["y"] + edge["y2"]) / 2} for edge in edges
    ]
    x, y = hidden_axis("x", -0.45, max(depths.values()) + 0.45), hidden_axis("y", leaves - 0.4, -0.6)
    spec = chart(
        layer(edges, "rule", {"color": MUTED, "strokeWidth": 1.5}, x=x, y=y, x2="x2", y2="y2"),
        *(layer(middles, "text", style, x=x, y=y, text="axis") for style in (_HALO | {"strokeWidth": 8}, {})),
        layer(nodes, "square", {"size": 420, "opacity": 1}, x=x, y=y, color=category("colour", scale=None)),
        *(
            layer(nodes, "text", halo | style, x=x, y=y, text=field)
            for field, style in (("name", {"dy": -19}), ("size", {"dy": 21, "color": MUTED, "fontSize": 11}))
            for halo in (_HALO, {})
        ),
        height=max(66 * leaves, 260),
    )
    caption = (
        "The root is on the left. Links show their sides in metres, and joints their axes. Green links sense."
    )
    return Figure("body", "Body", caption, spec)


def brain_figure(robot: Robot) -> Figure:
    """Draw the brain as columns of inputs, hidden neurons and motors, joined by their synapses."""
    columns = [{"hidden": _HIDDEN, "motor": _MOTOR}.get(neuron.kind, _INPUT) for neuron in robot.neurons]
    sizes, seen, nodes = Counter(columns), Counter[int](), list[Spec]()
    for neuron, column in zip(robot.neurons, columns, strict=True):
        nodes.append({"x": column, "y": (seen[column] + 0.5) / sizes[column], "name": _name(neuron, robot)})
        seen[column] += 1
    edges = [
        _edge(nodes[source], node) | {"weight": round(weight, 3), "size": abs(weight)}
        for neuron, node in zip(robot.neurons, nodes, strict=True)
        for source, weight in zip(neuron.sources, neuron.weights, strict=True)
        if weight
    ]
    strongest = sorted(edges, key=lambda edge: edge["size"])[-_MOST_SYNAPSES:]
    x, y = hidden_axis("x", -1, 2.9), hidden_axis("y", 1, 0)
    labels = [
        layer(
            [node for node in nodes if node["x"] == column],
            "text",
            style | {"limit": 110},
            x=x,
            y=y,
            text="name",
        )
        for column, style in ((_INPUT, {"align": "right", "dx": -11}), (_MOTOR, {"align": "left", "dx": 11}))
    ]
    look = {
        "color": {"condition": {"test": "datum.weight > 0", "value": ACCENT}, "value": WARM},
        "strokeWidth": amount("size", scale={"range": [0.3, 3.5], "type": "sqrt"}, legend=None),
        "tooltip": amount("weight"),
    }
    forward = [edge for edge in strongest if edge["x"] < edge["x2"]]
    curves = [
        point | {"edge": n}
        for n, edge in enumerate(strongest)
        if edge["x"] >= edge["x2"]
        for point in _curve(edge)
    ]
    synapses = [
        layer(forward, "rule", {"opacity": 0.6}, x=x, y=y, x2="x2", y2="y2", **look),
        layer(
            curves,
            "line",
            {"opacity": 0.6, "interpolate": "basis"},
            x=x,
            y=y,
            detail="edge",
            order=amount("order"),
            **look,
        ),
    ]
    neurons = layer(nodes, "point", {"size": 170, "fill": "white", "color": INK, "opacity": 1}, x=x, y=y)
    spec = chart(*synapses, neurons, *labels, height=min(max(22 * max(sizes.values(), default=0), 260), 1400))
    caption = "Inputs, hidden neurons and motors. Blue weights are positive, and thick ones are large."
    if isinstance(robot, VoxelRobot):
        caption = f"Every voxel runs its own copy of this network. {caption}"
    if curves:
        caption += " Recurrent ones curve, and run clockwise."
    if len(edges) > len(strongest):
        caption += f" Only the {len(strongest):,} largest of {len(edges):,} are drawn."
    return Figure("brain", "Brain", caption, spec)


def _name(neuron: Neuron, robot: Robot) -> str:
    if neuron.kind == "sensor":
        return f"touch {robot.links[neuron.part].name}"
    if neuron.kind == "motor" and isinstance(robot, VoxelRobot):
        return "muscle"
    if neuron.kind in ("motor", "angle"):
        verb = "turn" if neuron.kind == "motor" else "angle"
        return f"{verb} {robot.links[robot.joints[neuron.part].child].name}"
    is_side = neuron.kind.startswith("neighbour") and neuron.kind in VOXEL_SENSES  # its dash is a minus sign
    return f"neighbour {neuron.kind[-2:]}" if is_side else neuron.kind.replace("-", " ")


def _edge(start: Spec, end: Spec) -> Spec:
    return {"x": start["x"], "y": start["y"], "x2": end["x"], "y2": end["y"]}


def _curve(edge: Spec) -> list[Spec]:
    """Return the control points of a recurrent synapse: a curve that bends left, or a loop to itself."""
    x, y, across, down = edge["x"], edge["y"], edge["x2"] - edge["x"], edge["y2"] - edge["y"]
    middle = [(0.05, -0.12), (0.3, 0), (0.05, 0.12)]
    if across or down:
        middle = [(across / 2 + 0.3 * np.sign(down) + 0.4 * down, down / 2 - 0.1 * across)]
    points = enumerate([(0, 0), *middle, (across, down)])
    return [edge | {"x": x + right, "y": y + below, "order": order} for order, (right, below) in points]
