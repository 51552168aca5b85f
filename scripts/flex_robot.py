"""A soft robot in MuJoCo flex, with the soft engine's nodes, masses, material, ties, muscles and brain."""

import time

import mujoco
import numpy as np

import morpho
from morpho.physics.engines.soft.trees.episode import TreeEpisode
from morpho.physics.engines.soft.trees.flesh import flesh_of
from morpho.physics.engines.soft.trees.lattice import TOUCH_MARGIN
from morpho.physics.engines.soft.trees.layout import LINKS_PER_GROUP, OCTANTS, grid
from morpho.physics.neurons import build_network, think
from morpho.physics.world import NO_NUDGE

# Newton's method, a tighter tolerance and more iterations were each slower.
SOLVER = 'solver="CG" tolerance="1e-4" iterations="20" jacobian="sparse"'
SYMMETRIC = [[0, 5, 4], [5, 1, 3], [4, 3, 2]]


class FlexRobot:
    """For resolution 2. `seconds_in_mujoco` counts `mj_step` alone, so its brain and muscles are free."""

    def __init__(self, champion: morpho.Champion, integrator: str, step: float) -> None:
        self.robot, self.settings, self.step = champion.robot, champion.settings, step
        ours = TreeEpisode(self.robot, self.settings, NO_NUDGE)
        self.rest = ours.read("shape").astype(float).reshape(len(self.robot.links), -1, 3)
        masses = ours.mass_shares.ravel() * sum(link.mass for link in self.robot.links)
        self.model = mujoco.MjModel.from_xml_string(self._xml(integrator, masses, _ties(ours)))
        self.data = mujoco.MjData(self.model)
        self.muscles = np.array([self._muscle(ours, link) for link in range(len(self.rest))])
        self.activations = np.zeros(len(self.rest))
        self.seconds_in_mujoco = 0.0

    @property
    def nodes(self) -> np.ndarray:
        return self.rest + self.data.qpos.reshape(self.rest.shape)

    def advance(self, outputs: np.ndarray) -> None:
        limit = self.settings.muscle_rate * self.step
        self.activations[1:] += np.clip(outputs - self.activations[1:], -limit, limit)
        self.data.qfrc_applied[:] = (-self.activations[:, None, None] * self.muscles @ self.nodes).ravel()
        began = time.process_time()
        mujoco.mj_step(self.model, self.data)
        self.seconds_in_mujoco += time.process_time() - began

    def walk(self, seconds: float) -> None:
        network, outputs = build_network(self.robot, self.settings), np.zeros(len(self.robot.joints))
        for _ in range(round(seconds / self.step)):
            self.advance(outputs)
            think(network, self.nodes[..., 2].min(axis=1) <= TOUCH_MARGIN, 0, outputs)

    def _muscle(self, ours: TreeEpisode, link: int) -> np.ndarray:
        """The matrix that turns the link's node positions into its muscle's forces."""
        group, slot = divmod(link, LINKS_PER_GROUP)
        stresses = ours.lattice.cells.muscles.reshape(-1, 6, LINKS_PER_GROUP, OCTANTS)[group, :, slot].T
        gradients = (2 * grid(2) - 1) / (2 * np.array(self.robot.links[link].size))
        matrix = np.zeros((27, 27))
        for cell, stress in zip(grid(2), stresses, strict=True):
            corners = (cell + grid(2)) @ (9, 3, 1)
            matrix[np.ix_(corners, corners)] += gradients @ stress[SYMMETRIC] @ gradients.T
        return matrix

    def _xml(
        self, integrator: str, masses: np.ndarray, ties: list[tuple[float, list[tuple[int, float]]]]
    ) -> str:
        settings, links = self.settings, self.robot.links
        sizes, stiffness = (
            np.array([link.size for link in links]),
            np.array([link.stiffness for link in links]),
        )
        damping_times = flesh_of(sizes, stiffness, settings).damping_time
        bodies = "".join(
            f'<body name="n{node}" pos="{x} {y} {z}">'
            f'<inertial pos="0 0 0" mass="{mass}" diaginertia="1 1 1"/>'
            + "".join(
                f'<joint name="n{node}_{axis}" type="slide" axis="{direction}"/>'
                for axis, direction in enumerate(("1 0 0", "0 1 0", "0 0 1"))
            )
            + "</body>"
            for node, ((x, y, z), mass) in enumerate(zip(self.rest.reshape(-1, 3), masses, strict=True))
        )
        flexes = "".join(
            f'<flex dim="3" radius="1e-4" body="{" ".join(f"n{27 * index + node}" for node in range(27))}" '
            f'vertex="{"0 " * 81}" element="{" ".join(map(str, _TETRAHEDRA))}">'
            f'<elasticity young="{settings.youngs_modulus * link.stiffness}" '
            f'poisson="{settings.poisson_ratio}" damping="{damping_times[index]}"/>'
            '<contact contype="0" conaffinity="1" selfcollide="none" friction="0.5"/></flex>'
            for index, link in enumerate(self.robot.links)
        )
        tendons = "".join(
            f'<fixed stiffness="{stiffness}">'
            + "".join(f'<joint joint="n{node}_{axis}" coef="{weight}"/>' for node, weight in terms)
            + "</fixed>"
            for stiffness, terms in ties
            for axis in range(3)
        )
        return (
            f'<mujoco><option timestep="{self.step}" gravity="0 0 {-settings.gravity}" '
            f'integrator="{integrator}" {SOLVER}/>'
            f'<worldbody><geom type="plane" size="0 0 1" friction="0.5"/>{bodies}</worldbody>'
            f"<deformable>{flexes}</deformable><tendon>{tendons}</tendon></mujoco>"
        )


def _ties(ours: TreeEpisode) -> list[tuple[float, list[tuple[int, float]]]]:
    ties, node_at = ours.lattice.ties, {at: node for node, at in enumerate(ours.addresses[..., 0].flat)}
    terms = [(node_at[at], float(weight)) for at, weight in zip(ties.addresses, ties.weights, strict=True)]
    spans = zip([0, *ties.ends], ties.ends, strict=False)
    return [(float(k), terms[first:last]) for k, (first, last) in zip(ties.stiffness, spans, strict=True)]


def _tetrahedra() -> list[int]:
    """Six to a cell, round its diagonal, as MuJoCo's own grids have."""
    ring = [4, 6, 2, 3, 1, 5, 4]
    cells = [(cell + grid(2)) @ (9, 3, 1) for cell in grid(2)]
    return [int(cell[corner]) for cell in cells for k in range(6) for corner in (0, ring[k], ring[k + 1], 7)]


_TETRAHEDRA = _tetrahedra()
