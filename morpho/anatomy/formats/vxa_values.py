"""Reading the values in a VXA file, which are the texts of its elements. Faults raise ValueError."""

import math
from contextlib import suppress
from xml.etree.ElementTree import Element

from morpho.anatomy.formats.xml_reading import NO_ELEMENT, optional

_TRUTH = {"true": "1", "false": "0"}


def at(element: Element, path: str) -> Element:
    """Return the first element at a path of tags, such as "Simulator/Damping", or else `NO_ELEMENT`."""
    for tag in path.lower().split("/"):
        element = optional(element, tag)
    return element


def text_at(element: Element, path: str) -> str:
    """Return the text at a path, without the space round it. It is empty if there is no such element."""
    return (at(element, path).text or "").strip()


def as_number(word: str) -> float:
    """Return a word as a number, with true as 1 and false as 0, or NaN if it is not one."""
    with suppress(ValueError):
        return float(_TRUTH.get(word.lower(), word))
    return math.nan


def value_at(element: Element, path: str, default: float = 0.0, without_parent: float | None = None) -> float:
    """Return the finite number at a path, or `default` if there is none.

    For some tags Voxelyze has a second default, `without_parent`, for when their whole section is missing.
    """
    parent, _, tag = path.rpartition("/")
    if not (text := text_at(element, path)):
        return default if without_parent is None or at(element, parent) is not NO_ELEMENT else without_parent
    if not math.isfinite(value := as_number(text)):
        raise ValueError(f"<{tag}> is {text[:60]!r}; write one finite number, such as 0.5")
    return value
