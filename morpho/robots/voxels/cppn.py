"""A compositional pattern-producing network (CPPN), which turns each voxel's position into what is there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import networkx as nx
import numpy as np

from morpho.anatomy.voxels.body import Array

INPUTS = ("x", "y", "z", "distance", "bias")
PRESENCE, PHASE = "presence", "phase"
_LARGEST_SUM = 1e3  # so that a chain of squares cannot overflow

FUNCTIONS: Mapping[str, Callable[[Array], Array]] = {
    "sine": lambda total: np.sin(np.pi * total),
    "sigmoid": lambda total: np.tanh(2 * total),
    "gaussian": lambda total: 2 * np.exp(-4 * total * total) - 1,
    "absolute": np.abs,
    "square": np.square,
    "linear": lambda total: total,
}


def outputs_for(materials: int) -> tuple[str, ...]:
    """Return the names of a CPPN's outputs, for a palette of so many materials."""
    return PRESENCE, PHASE, *(f"material {number}" for number in range(1, materials + 1))


@dataclass(frozen=True)
class Cppn:
    """A network with no cycles. A node's value is its function of the weighted sum of its sources."""

    nodes: tuple[tuple[str, str], ...]  # the name and the function of each hidden node and each output
    links: tuple[tuple[str, str, float], ...]  # the source, the target and the weight of each

    @cached_property
    def graph(self) -> nx.DiGraph:
        """The network in networkx, read-only. Nodes have a "function", and edges a "weight"."""
        return nx.freeze(self.editable_graph())

    def editable_graph(self) -> nx.DiGraph:
        """Return a new copy of `graph`, to edit and give to `of`."""
        graph = nx.DiGraph()
        graph.add_nodes_from(INPUTS)
        graph.add_nodes_from((name, {"function": function}) for name, function in self.nodes)
        graph.add_weighted_edges_from(self.links)
        return graph

    @classmethod
    def of(cls, graph: nx.DiGraph) -> Self:
        """Return the CPPN that a graph describes."""
        nodes = tuple((name, function) for name, function in graph.nodes(data="function") if function)
        return cls(nodes, tuple(graph.edges(data="weight")))

    def __getstate__(self) -> dict[str, object]:
        return {"nodes": self.nodes, "links": self.links}  # without the graph, which is slow to pickle

    def values(self, grid: tuple[int, int, int], is_symmetric: bool = False) -> dict[str, Array]:
        """Return each node's (x, y, z) values over a grid, in which each coordinate runs from -1 to 1.

        If it `is_symmetric`, y runs from -1 in the middle to 1 at each side.
        """
        values, graph = dict(_input_values(grid, is_symmetric)), self.graph
        for node in nx.topological_sort(graph):
            if node not in INPUTS:
                total = np.zeros(grid)
                for source, link in graph.pred[node].items():
                    total += link["weight"] * values[source]
                values[node] = FUNCTIONS[graph.nodes[node]["function"]](
                    total.clip(-_LARGEST_SUM, _LARGEST_SUM)
                )
        return values


def check_cppn(cppn: Cppn, materials: int) -> None:
    """Raise ValueError unless a CPPN has no cycles, known functions, and an output for each material."""
    names = dict(cppn.nodes)
    if not (
        names.keys() >= set(outputs_for(materials))
        and cppn.graph.nodes - names.keys() == set(INPUTS)
        and FUNCTIONS.keys() >= set(names.values())
        and nx.is_directed_acyclic_graph(cppn.graph)
    ):
        raise ValueError(f"its CPPN has a cycle or an unknown node, or lacks one of {materials} materials")


@lru_cache(maxsize=4)
def _input_values(grid: tuple[int, int, int], is_symmetric: bool) -> dict[str, Array]:
    lines = ((2 * np.arange(side) - (side - 1)) / max(side - 1, 1) for side in grid)
    x, y, z = np.meshgrid(*lines, indexing="ij")
    # The distance is centred like the others, so that a link from it does not act as a bias too.
    distance, sideways = 2 * np.sqrt(x * x + y * y + z * z) - 2, 2 * np.abs(y) - 1 if is_symmetric else y
    return dict(zip(INPUTS, (x, sideways, z, distance, np.ones(grid)), strict=True))
