"""Genomes as the plain data that pickles and run stores hold."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Discriminator, Tag

from morpho.genome.genome import AnyGenome, Genome, check_genome
from morpho.genome.imported import Imported, check_imported


def _kind(value: Any) -> str:
    return (
        "imported"
        if isinstance(value, Imported) or (isinstance(value, dict) and "neurons" in value)
        else "grown"
    )


CheckedGenome = Annotated[
    Annotated[Genome, AfterValidator(check_genome), Tag("grown")]
    | Annotated[Imported, AfterValidator(check_imported), Tag("imported")],
    Discriminator(_kind),
]


class _Holder(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", defer_build=True)

    genome: CheckedGenome


def genome_to_plain(genome: AnyGenome) -> Any:
    return asdict(genome)


def genome_from_plain(plain: Any) -> AnyGenome:
    return _Holder(genome=plain).genome
