"""Champion pickles. They hold only plain data, so loading one runs no code."""

import io
import pickle
from pathlib import Path
from typing import Any, Literal, NoReturn

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, StrictBytes, ValidationError

from morpho.support.errors import MorphoError, first_fault
from morpho.support.files import write_whole
from morpho.support.other_formats import WHAT_IS_READ, refuse_other_formats

FORMAT_NAME = "morpho-champion"
FORMAT_VERSION = 3
MAX_BYTES = 2**31
_PROTOCOL = 4

PlainRetest = dict[str, float | tuple[float, ...]]


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, extra="forbid", frozen=True, defer_build=True)


class PackedArray(_Record):
    """A NumPy array as plain data."""

    dtype: Literal["<f8", "<f4", "<i8", "|b1"]
    shape: tuple[int, ...]
    data: StrictBytes

    @classmethod
    def pack(cls, array: NDArray[Any]) -> "PackedArray":
        return cls(dtype=array.dtype.str, shape=array.shape, data=array.tobytes())

    def unpack(self) -> NDArray[Any]:
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)


class Origin(_Record):
    """Where in its run a genome was born."""

    serial: int
    lineage: int
    generation: int


class ChampionFile(_Record):
    """The contents of a champion's pickle."""

    genome: Any  # as its problem gives it
    settings: dict[str, Any]
    versions: dict[str, str]
    origin: Origin | None  # None if no search made it
    fitness: float | None  # None if it diverged
    starts: tuple[int, int]  # the range of those that `fitness` is the mean of
    retest: PlainRetest | None
    judge_retest: PlainRetest | None = None  # in the second engine that `settings` name
    trajectory: dict[str, PackedArray] | None = None  # `steps` and each channel
    design: Any = None  # the robot that the genome develops into, unless the genome is that already
    objectives: tuple[float, ...] = ()
    descriptors: tuple[float, ...] = ()


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it refers to code, {f'{module}.{name}'[:80]!r}")


def write_champion(path: Path, champion: ChampionFile) -> None:
    """Write a champion's pickle."""
    content = io.BytesIO()
    pickler = pickle.Pickler(content, _PROTOCOL)
    # Without the memo, equal data gives equal bytes, however its objects happen to be shared.
    pickler.fast = True
    pickler.dump({"format": FORMAT_NAME, "version": FORMAT_VERSION, **champion.model_dump()})
    write_whole(path, content.getvalue())


def read_champion(path: Path) -> ChampionFile:
    """Read a champion's pickle of any format, refusing one that refers to code."""
    if path.stat().st_size > MAX_BYTES:
        raise MorphoError(
            f"{path} is larger than a champion can be ({MAX_BYTES // 2**30} GiB); check the path"
        )
    refuse_other_formats(path)
    advice = "give a .pkl file from a run's folder"
    try:
        with path.open("rb") as file:
            plain = _PlainUnpickler(file).load()
    except OSError:
        raise
    except Exception as error:  # broken pickles raise all kinds
        reason = f" ({error})" if "refers to code" in str(error) else ""
        raise MorphoError(f"{path} is damaged or is not a morpho champion{reason}; {WHAT_IS_READ}") from error
    if not isinstance(plain, dict) or plain.pop("format", None) != FORMAT_NAME:
        raise MorphoError(f"{path} is a pickle, but not a morpho champion; {WHAT_IS_READ}")
    version = plain.pop("version", None)
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise MorphoError(f"{path} was written by a newer morpho (format {version}); upgrade to open it")
    if version not in range(1, FORMAT_VERSION + 1):
        raise MorphoError(f"{path} is damaged (it has no format version); {advice}")
    try:
        return ChampionFile.model_validate(plain)
    except ValidationError as error:
        raise MorphoError(f"{path} is damaged ({first_fault(error)}); {advice}") from error
