"""Genomes as the plain data that pickles and run stores hold."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict

from morpho.genome.genome import Genome, check_genome

CheckedGenome = Annotated[Genome, AfterValidator(check_genome)]


class _Holder(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", defer_build=True)

    genome: CheckedGenome


def genome_to_plain(genome: Genome) -> Any:
    return asdict(genome)


def genome_from_plain(plain: Any) -> Genome:
    return _Holder(genome=plain).genome
