"""Random CPPNs, and changes to a CPPN's nodes, links, functions and weights.

Each mutation edits a graph in place, and leaves it as it was if it has nothing to act on.
"""

import itertools
from collections.abc import Callable, Mapping

import networkx as nx
from numpy.random import Generator

from morpho.robots.trees.sequences import pick, pick_by_odds
from morpho.robots.voxels.cppn import FUNCTIONS, INPUTS, Cppn, outputs_for

WEIGHT_LIMIT = 4.0
_HIDDEN = "hidden "
_MOST_HIDDEN_NODES = 100
_FIRST_HIDDEN_NODES, _FIRST_EXTRA_LINKS, _FIRST_LINKS_TO_AN_OUTPUT = 5, 8, 3


def random_cppn(materials: int, rng: Generator) -> Cppn:
    """Return a CPPN in which each output reads a few inputs, with some hidden nodes and links added."""
    outputs = outputs_for(materials)
    graph = Cppn(tuple((name, "linear") for name in outputs), ()).editable_graph()
    for output in outputs:
        for source in rng.permutation(len(INPUTS))[:_FIRST_LINKS_TO_AN_OUTPUT]:
            graph.add_edge(INPUTS[source], output, weight=_random_weight(rng))
    for mutation in [_add_node] * _FIRST_HIDDEN_NODES + [_add_link] * _FIRST_EXTRA_LINKS:
        mutation(graph, rng)
    return Cppn.of(graph)


def mutate_cppn(cppn: Cppn, rng: Generator) -> tuple[Cppn, str]:
    """Return a child, and the name of its mutation."""
    name, graph = (
        pick_by_odds(list(MUTATIONS), (odds for odds, _ in MUTATIONS.values()), rng),
        cppn.editable_graph(),
    )
    MUTATIONS[name][1](graph, rng)
    return Cppn.of(graph), name


def _change_weight(graph: nx.DiGraph, rng: Generator) -> None:
    """Take a Gaussian step in one weight. Its size varies, since no one size suits a whole run."""
    if graph.edges:
        link = graph.edges[pick(list(graph.edges), rng)]
        moved = link["weight"] + rng.normal(0, 2 ** rng.uniform(-3, 0))
        link["weight"] = min(max(moved, -WEIGHT_LIMIT), WEIGHT_LIMIT)


def _add_node(graph: nx.DiGraph, rng: Generator) -> None:
    """Put a node with a random function in the middle of a link."""
    if graph.edges and len(_hidden_nodes(graph)) < _MOST_HIDDEN_NODES:
        source, target, weight = pick(list(graph.edges(data="weight")), rng)
        node = next(name for number in itertools.count(1) if (name := f"{_HIDDEN}{number}") not in graph)
        graph.remove_edge(source, target)
        graph.add_node(node, function=pick(list(FUNCTIONS), rng))
        graph.add_weighted_edges_from([(source, node, 1.0), (node, target, weight)])


def _remove_node(graph: nx.DiGraph, rng: Generator) -> None:
    if hidden := _hidden_nodes(graph):
        graph.remove_node(pick(hidden, rng))


def _add_link(graph: nx.DiGraph, rng: Generator) -> None:
    """Link two nodes that have no link, where that makes no cycle."""
    target = pick([node for node in graph if node not in INPUTS], rng)
    barred = {target, *graph.pred[target], *nx.descendants(graph, target)}
    if sources := [node for node in (*INPUTS, *_hidden_nodes(graph)) if node not in barred]:
        graph.add_edge(pick(sources, rng), target, weight=_random_weight(rng) / 2)


def _remove_link(graph: nx.DiGraph, rng: Generator) -> None:
    if graph.edges:
        graph.remove_edge(*pick(list(graph.edges), rng))


def _change_function(graph: nx.DiGraph, rng: Generator) -> None:
    if hidden := _hidden_nodes(graph):
        node = graph.nodes[pick(hidden, rng)]
        node["function"] = pick([name for name in FUNCTIONS if name != node["function"]], rng)


def _hidden_nodes(graph: nx.DiGraph) -> list[str]:
    return [node for node in graph if node.startswith(_HIDDEN)]


def _random_weight(rng: Generator) -> float:
    return float(rng.uniform(-1, 1))


MUTATIONS: Mapping[str, tuple[int, Callable[[nx.DiGraph, Generator], None]]] = {  # with the odds of each
    "cppn-weight": (55, _change_weight),
    "cppn-add-node": (10, _add_node),
    "cppn-remove-node": (4, _remove_node),
    "cppn-add-link": (17, _add_link),
    "cppn-remove-link": (8, _remove_link),
    "cppn-function": (6, _change_function),
}
