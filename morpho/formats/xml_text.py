"""How morpho's XML files are laid out."""

from xml.etree.ElementTree import Element, indent, tostring


def xml_text(root: Element) -> str:
    """One element a line, which pyrosim's line-by-line readers need."""
    indent(root, space="    ")
    return tostring(root, encoding="unicode") + "\n"
