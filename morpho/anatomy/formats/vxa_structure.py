"""Reading the grids in a VXA file's <Structure>. Its layers run up z, and in each, x changes fastest."""

import binascii
import zlib
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.formats.vxa_values import at, value_at
from morpho.anatomy.formats.xml_reading import NO_ELEMENT
from morpho.anatomy.voxels.body import check_grid_shape

# ASCII_READABLE writes material n as the nth character after this one.
EMPTY_CODE = ord("0")


def material_grid(structure: Element) -> NDArray[np.uint8]:
    """Return the (x, y, z) grid of the materials' numbers."""
    compression = structure.get("compression", "ASCII_READABLE").strip().upper()
    if compression not in _DECODERS:
        raise ValueError(f"its Compression is {compression[:60]!r}; save it as {' or '.join(_DECODERS)}")
    return _grid(structure, "Data", _DECODERS[compression])


def number_grid(structure: Element, tag: str) -> NDArray[np.float64] | None:
    """Return an (x, y, z) grid of numbers, such as "PhaseOffset", or None if the file lacks it."""
    return None if at(structure, tag) is NO_ELEMENT else _grid(structure, tag, _from_numbers)


def _grid(structure: Element, tag: str, decode: Callable[[str, int], NDArray[Any]]) -> NDArray[Any]:
    width, depth, height = shape = tuple(int(value_at(structure, f"{axis}_Voxels", 1)) for axis in "XYZ")
    check_grid_shape(shape)
    if len(elements := at(structure, tag).findall("layer")) != height:
        raise ValueError(f"<{tag}> has {len(elements)} layers and <Z_Voxels> is {height}; make them agree")
    layers = []
    for number, element in enumerate(elements, 1):
        try:
            layers.append(decode(element.text or "", width * depth))
        except (ValueError, zlib.error) as error:
            raise ValueError(f"layer {number} of <{tag}> cannot be read ({error!s:.80}); mend it") from error
        if len(layers[-1]) != width * depth:
            raise ValueError(
                f"layer {number} of <{tag}> has {len(layers[-1])} values; "
                f"give it <X_Voxels> × <Y_Voxels>, which is {width * depth}"
            )
    return np.reshape(layers, shape[::-1]).T.copy()


def _from_characters(text: str, count: int) -> NDArray[np.uint8]:
    symbols = "".join(text.split())
    if wrong := {symbol for symbol in set(symbols) if not "0" <= symbol <= "~"}:
        raise ValueError(f"{min(wrong)!r} is no material's number, and empty is 0")
    return np.frombuffer(symbols.encode(), np.uint8) - np.uint8(EMPTY_CODE)


def _from_base64(text: str, count: int) -> NDArray[np.uint8]:
    return np.frombuffer(binascii.a2b_base64(text), np.uint8)


def _from_zlib(text: str, count: int) -> NDArray[np.uint8]:
    # A few bytes can unpack to gigabytes, so it stops at the first that is too many.
    if len(content := zlib.decompressobj().decompress(binascii.a2b_base64(text), count + 1)) > count:
        raise ValueError(f"it unpacks to more than the {count} voxels of a layer")
    return np.frombuffer(content, np.uint8)


def _from_numbers(text: str, count: int) -> NDArray[np.float64]:
    return np.array(text.replace(",", " ").split(), float)


_DECODERS = {"ASCII_READABLE": _from_characters, "ZLIB": _from_zlib, "BASE64": _from_base64}
