"""Writing to paths that the user did not type, where only morpho's own earlier output may be replaced.

morpho recognises its own files by a mark in their first bytes. An editor drops that mark when it saves a
picture, so a figure that the user has touched up counts as theirs.
"""

import io
import os
import re
from pathlib import Path
from zlib import crc32

from morpho.support.errors import note
from morpho.support.files import unused_path, write_whole

# The heading of an archive's table, or of a front's.
_OWN_COLUMNS = re.compile(rb"(file,[\w,]+,fitness,gain|serial,generation(,objective_\d+)+)\r\n")

_LARGEST_OUTPUT = 500_000_000  # bytes
_PNG_HEADER_LENGTH = 33  # the signature and the IHDR chunk, which must come first
_PNG_TEXT = b"tEXtSoftware\0morpho"
# A chunk is the length of its data, its four-letter kind with that data, and their checksum.
_PNG_MARK = (len(_PNG_TEXT) - 4).to_bytes(4) + _PNG_TEXT + crc32(_PNG_TEXT).to_bytes(4)
_SVG_MARK = b"<!-- Drawn by morpho -->\n"
_HTML_MARK = b"<!doctype html>\n<!-- Written by morpho -->\n"

# Files that an earlier morpho wrote have no mark. They are known by their heading, or their title's style.
_UNMARKED_HTML = re.compile(rb'<!doctype html>\n.{,20000}<p class="brand">morpho report</p>', re.DOTALL)
_UNMARKED_SVG = re.compile(
    rb'<svg [^>]*class="marks".*Sans, sans-serif" font-size="15px" font-weight="bold" fill="#1c2433"',
    re.DOTALL,
)
_UNMARKED_PNG = re.compile(rb"\x89PNG.{33}pHYs.{17}IDAT", re.DOTALL)
_TITLE_COLOUR, _TITLE_HEIGHT = (0x1C, 0x24, 0x33, 0xFF), 80


def write_output(path: Path, content: bytes) -> Path:
    """Write a report, a figure or an archive's table, and return where it went.

    If `path` holds something that morpho did not write, the name gets a number, as in `report-2.html`.
    """
    free = unused_path(path, _may_replace)
    write_whole(free, _marked(content, path.suffix))
    if free != path:
        note(f"{path} is not morpho's own, so it is kept; the new one is {free.name}")
    return free


def _marked(content: bytes, suffix: str) -> bytes:
    """Add the mark to a picture. A page has it from its template, and a table is known by its columns."""
    if suffix == ".png":
        return content[:_PNG_HEADER_LENGTH] + _PNG_MARK + content[_PNG_HEADER_LENGTH:]
    return _SVG_MARK + content if suffix == ".svg" else content


def _may_replace(path: Path) -> bool:
    if not os.path.lexists(path):
        return True
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _LARGEST_OUTPUT:
        return False
    try:
        return _is_own(path.read_bytes(), path.suffix)
    except OSError:  # it cannot be read, or is a damaged picture
        return False


def _is_own(content: bytes, suffix: str) -> bool:
    if suffix == ".html":
        return content.startswith(_HTML_MARK) or bool(_UNMARKED_HTML.match(content))
    if suffix == ".svg":
        return content.startswith(_SVG_MARK) or bool(_UNMARKED_SVG.match(content))
    if suffix == ".png":
        return content.startswith(_PNG_MARK, _PNG_HEADER_LENGTH) or _is_unmarked_png(content)
    return bool(_OWN_COLUMNS.match(content))


def _is_unmarked_png(content: bytes) -> bool:
    """Tell whether a PNG has vl-convert's chunks, and a title in morpho's colour."""
    if not _UNMARKED_PNG.match(content):
        return False
    from PIL import Image

    with Image.open(io.BytesIO(content)) as picture:
        title = picture.crop((0, 0, picture.width, _TITLE_HEIGHT))
    return _TITLE_COLOUR in [colour for _, colour in title.getcolors(title.width * title.height) or []]
