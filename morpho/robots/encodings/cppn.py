"""Voxel robots that a pattern-producing network draws."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from pydantic import BaseModel, ConfigDict, Field

from morpho.anatomy.robot import Neuron
from morpho.anatomy.voxels.body import Array
from morpho.anatomy.voxels.robot import CLOCK_HZ, VoxelRobot
from morpho.robots.design import Design
from morpho.robots.encodings._voxels import VoxelEncoding
from morpho.robots.voxels.cppn import Cppn, check_cppn, outputs_for
from morpho.robots.voxels.cppn_mutations import WEIGHT_LIMIT, mutate_cppn, random_cppn
from morpho.robots.voxels.making import voxel_robot
from morpho.settings.section import Section
from morpho.support.errors import MorphoError


@dataclass(frozen=True)
class CppnGenome:
    """The CPPN that draws a body, with the robot's clock and any network for its muscles."""

    cppn: Cppn
    neurons: tuple[Neuron, ...] = ()
    clock_hz: float = CLOCK_HZ


class _Holder(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", defer_build=True)

    genome: CppnGenome


class CppnEncoding(VoxelEncoding):
    """Voxels drawn by a CPPN: a network from position to presence, material and phase."""

    class Settings(Section):
        """The encoding `cppn`"""

        max_fill: float = Field(
            1.0, gt=0, le=1, description="Most of the grid that a CPPN fills, where its presence is greatest."
        )
        symmetric: bool = Field(
            False, description="Whether a CPPN's left half, toward +y, mirrors its right."
        )

    name = "cppn"

    def develop(self, genome: CppnGenome) -> VoxelRobot:
        """A voxel is there if its presence is above 0, and is of the material whose output is greatest."""
        settings, values = self.settings, genome.cppn.values(self.settings.grid, self.settings.symmetric)
        presence, phases, *bids = (values[name] for name in outputs_for(len(settings.materials)))
        ranked = np.sort(presence, axis=None)[::-1]
        threshold = ranked[round(settings.max_fill * ranked.size) :].max(initial=0)
        materials = (np.argmax(bids, axis=0) + 1) * (presence > threshold)
        robot = voxel_robot(
            materials,
            phases=self.muscle_phases(materials, settings.phase_spread * phases),
            palette=settings.materials,
            voxel_size=settings.voxel_size,
            clock_hz=genome.clock_hz,
        )
        return replace(robot, neurons=genome.neurons)

    def random_body(self, rng: Generator) -> CppnGenome:
        return CppnGenome(random_cppn(len(self.settings.materials), rng))

    def mutate_voxels(self, genome: CppnGenome, rng: Generator) -> tuple[CppnGenome, str]:
        if not self.varies_body:
            return genome, "none"  # the phases are drawn along with the body, so they stay too
        cppn, name = mutate_cppn(genome.cppn, rng)
        return replace(genome, cppn=cppn), name

    def voxel_vector(self, genome: CppnGenome) -> Sequence[float]:
        return [weight / WEIGHT_LIMIT for _, _, weight in genome.cppn.links if self.varies_body]

    def with_voxel_vector(self, genome: CppnGenome, vector: Array) -> CppnGenome:
        if not self.varies_body:
            return genome
        weights = (vector.clip(-1, 1) * WEIGHT_LIMIT).tolist()
        links = tuple((*link[:2], weight) for link, weight in zip(genome.cppn.links, weights, strict=True))
        return replace(genome, cppn=replace(genome.cppn, links=links))

    def genome_from(self, design: Design) -> CppnGenome:
        raise MorphoError(
            "a CPPN can start only from its own champions; for other voxels, add --encoding voxels"
        )

    def as_founder(self, genome: CppnGenome) -> Any:
        try:
            check_cppn(genome.cppn, len(self.settings.materials))
        except ValueError as error:
            raise MorphoError(f"{error}; keep its palette, or use the encoding voxels") from error
        return super().as_founder(genome)

    def to_plain(self, genome: CppnGenome) -> Any:
        return asdict(genome)

    def from_plain(self, plain: Any) -> CppnGenome:
        genome = _Holder(genome=plain).genome
        check_cppn(genome.cppn, 1)
        return genome
