"""Helpers for the readers of XML formats. They raise ValueError, to which `reading` adds the path."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers.expat import ExpatError, ParserCreate

from morpho.support.errors import MorphoError
from morpho.support.other_formats import refuse_other_formats

MAX_MEGABYTES = 20
NO_ELEMENT = Element("none")
# A file that a C program wrote may end in NULs. Those that are part of UTF-16 text do not match.
_TRAILING_NULS = re.compile(rb"(?<=[^\0]>)[\s\0]+\Z")


@contextmanager
def reading(path: Path, root_tag: str) -> Iterator[Element]:
    """Yield the root element of an XML file, with all tags and attribute names in lower case.

    The root must be a `root_tag`. A ValueError in the block becomes a MorphoError that names the file.
    """
    if not path.is_file():
        raise MorphoError(f"there is no file {path}; check the path")
    if path.stat().st_size > MAX_MEGABYTES * 10**6:
        raise MorphoError(f"{path} is over {MAX_MEGABYTES} MB, too large for a robot; check the path")
    try:
        root = _parse(path.read_bytes())
    except (ExpatError, ValueError, LookupError) as error:
        raise MorphoError(
            f"{path} is cut short, or is not XML in UTF-8 ({error}); mend that line, or write the file again"
        ) from error
    for element in root.iter():
        element.tag = element.tag.lower()
        element.attrib = {name.lower(): value for name, value in element.attrib.items()}
    try:
        if root.tag != root_tag.lower():
            if root.tag not in ("robot", "neuralnetwork"):
                refuse_other_formats(path)
            raise ValueError(f"it starts with <{root.tag}>; give a file that starts with <{root_tag}>")
        yield root
    except ValueError as error:
        raise MorphoError(f"{path}: {error}") from error


def _parse(content: bytes) -> Element:
    """Parse XML as PyBullet does, ignoring namespaces, which robots' files often leave undeclared."""
    parser, tree = ParserCreate(), TreeBuilder()
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler = tree.data
    parser.Parse(_TRAILING_NULS.sub(b"", content.lstrip()), True)
    return tree.close()


@contextmanager
def within(element: Element) -> Iterator[None]:
    """Add this element's tag and name to any ValueError in the block, to show where the fault is."""
    try:
        yield
    except ValueError as error:
        keys = [f' {key}="{value[:60]}"' for key, value in element.attrib.items() if "name" in key]
        raise ValueError(f"in <{element.tag}{''.join(keys)}>, {error}") from error


def attribute(element: Element, name: str) -> str:
    """Return the text of a required attribute, or raise ValueError."""
    if (value := element.get(name.lower())) is None:
        raise ValueError(f"<{element.tag}> has no {name}; add one")
    return value


def child(element: Element, tag: str) -> Element:
    """Return an element's only child with this tag, or raise ValueError if there is not exactly one."""
    if len(found := element.findall(tag)) != 1:
        raise ValueError(f"there are {len(found)} <{tag}> elements; give exactly one")
    return found[0]


def optional(element: Element, tag: str) -> Element:
    """Return an element's first child of that tag, or else `NO_ELEMENT`, which is empty."""
    return next(element.iterfind(tag), NO_ELEMENT)


def number(element: Element, name: str, default: str | None = None) -> float:
    """Read an attribute as one finite number. Without a `default`, the attribute is required."""
    return numbers(element, name, 1, default)[0]


def numbers(element: Element, name: str, count: int, default: str | None = None) -> list[float]:
    """Read an attribute as `count` finite numbers. Without a `default`, the attribute is required.

    Some forks of pyrosim write a Python list, whose first number PyBullet always reads as 0. So a list is
    accepted only if it starts with 0.
    """
    text = attribute(element, name) if default is None else element.get(name, default)
    try:
        values = [float(word.rstrip(",.")) for word in text.strip(" []()").split()]
    except ValueError:
        values = []
    if (
        len(values) != count
        or not all(map(math.isfinite, values))
        or (text.lstrip()[0] in "[(" and values[0])
    ):
        wanted = (
            "one finite number" if count == 1 else f"{count} finite numbers with only spaces between them"
        )
        raise ValueError(f'<{element.tag} {name}="{text[:60]}"> cannot be read; write {wanted}')
    return values
