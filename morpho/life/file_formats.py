"""Telling what kind of file a Life command was given, so that a wrong one can be named."""

import codecs

from morpho.support.other_formats import format_by_content

GAME, AGENT = "a saved game of Life", "a trained Life agent"

# How each kind of file begins, or a line that only it has.
_SIGNATURES = {
    GAME: rb'\A\s*\{(?s:.*)"format"\s*:\s*"morpho-life-game"',
    AGENT: rb'\A\s*\{(?s:.*)"format"\s*:\s*"morpho-life-agent"',
    "a Life 1.06 pattern": rb"(?i)\A\s*#Life 1\.06",
    # Without its first line, a Life 1.05 file is still known by a block's position, and then its cells.
    "a Life 1.05 pattern": rb"\A(?:(?i:\s*#Life 1)|(?:#[^\n]*\n)*#P\s+-?\d+\s+-?\d+\s+[.*])",
    "a Macrocell pattern": rb"\A\s*\[M2\]",
    "an MCell pattern": rb"(?i)\A\s*#MCell",
    "a Golly rule": rb"\A\s*@RULE",
    "an apgcode": rb"\A\s*x[spq]\d+_[0-9a-z]+\s*\Z",
    "a gzip archive": rb"\A\x1f\x8b",
    "a zip archive": rb"\APK\x03\x04",
    "a picture": rb"\A(?:\x89PNG|GIF8[79]a|\xff\xd8\xff)",
    "a pickle, such as a robot or a controller": rb"\A\x80[\x02-\x05]",
    "an HTML or XML file": rb"\A\s*<[?!\w]",
    "a Rich Text document": rb"\A\{\\rtf",
    "UTF-16 text": rb"\A(?:\xff\xfe|\xfe\xff)",
}
_BYTES_TO_EXAMINE = 100_000


def format_of(content: bytes) -> str | None:
    """Name the file's format, or return None if it has no signature, as RLE and plaintext have none."""
    start = content[:_BYTES_TO_EXAMINE].removeprefix(codecs.BOM_UTF8)
    return format_by_content(start, _SIGNATURES)
