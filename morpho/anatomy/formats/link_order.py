"""Checking that a file's links form one tree, and putting parents before their children."""

from collections.abc import Mapping

from morpho.anatomy.geometry import LINK_LIMIT


def check_link_count(count: int) -> None:
    """Raise ValueError if a robot cannot have this many links."""
    if not 1 <= count <= LINK_LIMIT:
        raise ValueError(f"it has {count} links; a robot needs 1 to {LINK_LIMIT}")


def parents_first(parents: Mapping[str, str | None]) -> list[str]:
    """Return the links' names with each parent before its children, and otherwise in the order given.

    `parents` maps each link to its parent, or to None. Raises ValueError unless the links form one tree.
    """
    import networkx as nx

    tree = nx.DiGraph()
    tree.add_nodes_from(parents)
    tree.add_edges_from((parent, link) for link, parent in parents.items() if parent is not None)
    if loop := next(nx.simple_cycles(tree), None):
        raise ValueError(
            f"link {min(loop)!r} is its own ancestor; a body is a tree, so give it another parent"
        )
    first, *others = (link for link, parent in parents.items() if parent is None)
    if others:
        raise ValueError(f"neither link {first!r} nor link {others[0]!r} has a parent; join one to the other")
    return list(nx.lexicographical_topological_sort(tree, key=list(parents).index))
