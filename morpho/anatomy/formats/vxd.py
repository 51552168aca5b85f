"""voxcraft-sim's VXD files, each of which lists the parts of a base VXA file that it replaces."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from morpho.anatomy.formats.xml_reading import NO_ELEMENT, optional
from morpho.support.errors import MorphoError, note
from morpho.support.files import find_in_any_case

_BASE_NAME = "base.vxa"


def base_beside(path: Path) -> Path:
    """Return the path of the base in a VXD file's folder, or raise MorphoError."""
    if base := find_in_any_case(path.parent, _BASE_NAME):
        return base
    raise MorphoError(
        f"{path} holds only changes to a base; put {_BASE_NAME} beside it, or give the .vxa's path as well"
    )


def apply_changes(base: Element, changes: Element) -> None:
    """Put each child of a <VXD> in the place within a <VXA> that its `replace` attribute names."""
    for change in changes:
        if not (address := change.get("replace", "").strip()):
            note(f'<{change.tag}> in the VXD has no replace="VXA.…", so it is left out, as in voxcraft-sim')
            continue
        root_tag, *tags = address.lower().split(".")
        if root_tag != base.tag or not tags or not all(tag.isidentifier() for tag in tags):
            raise ValueError(
                f'replace="{address[:60]}" is no place in a VXA; write one like VXA.VXC.Structure'
            )
        place = base
        for tag in tags:
            place = found if (found := optional(place, tag)) is not NO_ELEMENT else SubElement(place, tag)
        place.text, place.attrib, place[:] = change.text, change.attrib, list(change)
