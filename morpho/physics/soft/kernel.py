"""The compiled episode loop."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from morpho.physics.neurons import Network, think
from morpho.physics.soft.flesh import Flesh
from morpho.physics.soft.lanes import WIDTH, not_above
from morpho.physics.soft.layout import LINKS_PER_BLOCK, OCTANTS
from morpho.physics.soft.substep import move_nodes, push_nodes
from morpho.physics.soft.ties import pull_ties
from morpho.physics.soft.vectors import inlined

# A node this near the ground, in m, touches it. Without a margin, a resting link's sensor would flicker.
TOUCH_MARGIN = 0.005


class Nerves(NamedTuple):
    network: Network
    is_sensor: NDArray[np.bool_]  # (links,)
    touching: NDArray[np.bool_]  # (links,)
    outputs: NDArray[np.float64]  # (joints,)
    restless: NDArray[np.bool_]  # (1,) whether the brain must think even if the touch pattern holds


@inlined
def _sense(block: int, grounded_lanes: int, nerves: Nerves) -> None:
    for link in range(block * LINKS_PER_BLOCK, min((block + 1) * LINKS_PER_BLOCK, len(nerves.touching))):
        touches = grounded_lanes >> (link % LINKS_PER_BLOCK * OCTANTS) & (2**OCTANTS - 1) != 0
        nerves.restless[0] |= nerves.is_sensor[link] & (touches != nerves.touching[link])
        nerves.touching[link] = touches


@inlined
def act(flesh: Flesh, outputs: NDArray[np.float64]) -> None:
    for joint in range(len(outputs)):
        block, seat = divmod(flesh.moved_links[joint], LINKS_PER_BLOCK)
        for octant in range(OCTANTS):
            flesh.cells.wanted_activations[block, seat * OCTANTS + octant] = outputs[joint]


def _compile(source_digest: str) -> Callable[[Flesh, Nerves, int], bool]:
    def advance(flesh: Flesh, nerves: Nerves, steps: int) -> bool:
        """Step, sense, think and act. Returns False, and stops, if a cell turns inside out."""
        source_digest  # noqa: B018
        nodes, cells, constants = flesh.nodes, flesh.cells, flesh.constants
        for _ in range(steps):
            inverted = 0
            for substep in range(constants.substeps):
                pull_ties(flesh.ties, nodes.positions, nodes.forces)
                for block in range(len(cells.activations)):
                    inverted |= push_nodes(block, nodes, cells, constants)
                    lowest = move_nodes(block, nodes, constants)
                    if substep == constants.substeps - 1:
                        _sense(block, not_above(lowest, TOUCH_MARGIN), nerves)
            if inverted:
                return False
            if nerves.restless[0]:
                nerves.restless[0] = think(nerves.network, nerves.touching, nerves.outputs)
                if nerves.restless[0]:
                    act(flesh, nerves.outputs)
        return True

    return njit(cache=True, error_model="numpy", _nrt=False)(advance)  # type: ignore[no-any-return]


# Numba's cache notices edits to this file only, but its key includes a function's closure. With the other
# files' digest in there, no stale kernel is ever loaded.
_SOURCES = sorted(Path(__file__).parents[1].rglob("*.py"))
advance = _compile(sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest() + str(WIDTH))
