"""Genomes as the plain data that pickles and run stores hold."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Discriminator, Tag

from morpho.anatomy.imported import Imported, check_imported
from morpho.robots.encodings.tree.genome import AnyGenome, Genome, check_genome


def _kind(value: Any) -> str:
    return (
        "imported"
        if isinstance(value, Imported) or (isinstance(value, dict) and "neurons" in value)
        else "grown"
    )


def is_imported_in_format_1(plain: Any) -> bool:
    """Return whether a plain genome is an imported robot that was stored with no scenery."""
    return isinstance(plain, dict) and "neurons" in plain and "scenery" not in plain


def _upgraded(plain: Any) -> Any:
    """Bring an imported robot up from format 1, where each link had one shape among its own entries."""
    if not is_imported_in_format_1(plain):
        return plain
    parts = [dict(part) for part in plain["body"]]
    moved = {"shape": "shape", "size": "size", "collision": "frame"}
    for part in parts:
        part["colliders"] = [{new: part.pop(old) for old, new in moved.items() if old in part}]
    return plain | {"body": parts}


CheckedGenome = Annotated[
    Annotated[Genome, AfterValidator(check_genome), Tag("grown")]
    | Annotated[Imported, BeforeValidator(_upgraded), AfterValidator(check_imported), Tag("imported")],
    Discriminator(_kind),
]


class _Holder(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", defer_build=True)

    genome: CheckedGenome


def genome_to_plain(genome: AnyGenome) -> Any:
    return asdict(genome)


def genome_from_plain(plain: Any) -> AnyGenome:
    return _Holder(genome=plain).genome
