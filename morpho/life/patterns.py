"""Reading patterns in the two standard notations: run-length encoded (.rle) and plaintext (.cells).

The functions here raise ValueError, with the cause and the fix, for text that they cannot read.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from morpho.life.game import MAX_SIDE, Board
from morpho.support.errors import note

Shape = tuple[int, int]  # rows, columns

_HEADER_START = re.compile(r"\s*x\s*=", re.IGNORECASE)
_HEADER = re.compile(
    r"x\s*=\s*(?P<width>\d{1,9})\s*,\s*y\s*=\s*(?P<height>\d{1,9})\s*(?:,\s*rule\s*=(?P<rule>.*))?",
    re.IGNORECASE,
)
_CONWAY = ("b3/s23", "s23/b3", "23/3", "b3s23", "life", "")
_TORUS = re.compile(r"t(?P<width>[1-9]\d{0,9})(?:,(?P<height>[1-9]\d{0,9}))?")
_UNBOUNDED = re.compile(r"([tp](0(,0)?)?)?")
_OTHER_GRIDS = {
    "t": "a tube or a shifted torus",
    "p": "a bounded plane",
    "k": "a Klein bottle",
    "c": "a cross-surface",
    "s": "a sphere",
}

# RLE's tags, in lower case. Some collections pick out live cells as x, y and z. LifeHistory writes its
# states 0 to 6 as . and A to F, and the odd ones are alive.
_LIVE_TAGS, _DEAD_TAGS = "oaxyz", "b."
_LIVE_HISTORY_TAGS, _DEAD_HISTORY_TAGS = _LIVE_TAGS + "ce", _DEAD_TAGS + "df"
_BOUNDARY_TAG = "f"

_LIVE_MARKS = "o*x#"  # in plaintext, in lower case


@dataclass(frozen=True)
class Pattern:
    """The cells of a pattern, before it is placed on a board."""

    cells: Board
    torus: Shape | None = None  # the size of the board, if the pattern's rule gives one


@dataclass(frozen=True)
class _Rule:
    has_history: bool
    torus: Shape | None


def parse_pattern(text: str) -> Pattern:
    """Read RLE if the first line after the comments is an RLE header, and otherwise plaintext."""
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if _HEADER_START.match(line):
            return _parse_rle(comments=lines[:number], header=line.strip(), body=lines[number + 1 :])
        if line.strip() and not line.lstrip().startswith(("#", "!")):
            break
    rule = _parse_rule(_rule_in_comments(lines))
    return Pattern(parse_rows(_plaintext_rows(lines)), rule.torus)


def parse_rows(rows: list[str]) -> Board:
    """Read rows of `.` and one mark for live cells. A short row ends in dead cells."""
    if not any(rows):
        raise ValueError("it has no cells; give an RLE or plaintext pattern")
    board, live_mark = _empty(len(rows), max(map(len, rows))), ""
    for number, row in enumerate(rows):
        for mark in dict.fromkeys(row.replace(".", "")):
            if mark.lower() not in _LIVE_MARKS:
                raise ValueError(
                    f"row {number + 1} has {mark!r}; write cells as . and O, "
                    "or start RLE with a line such as x = 3, y = 3"
                )
            live_mark = live_mark or mark
            if mark.lower() != live_mark.lower():  # one of the two may well stand for a dead cell
                raise ValueError(
                    f"row {number + 1} has {mark!r} after {live_mark!r}; "
                    "write dead cells as . and live ones as O, and start comments with !"
                )
        board[number, : len(row)] = [cell != "." for cell in row]
    return board


def as_plaintext(board: Board) -> list[str]:
    """Return a board's rows as text, with `.` for a dead cell and `O` for a live one."""
    return ["".join(row) for row in np.array([".", "O"])[board].tolist()]


def _plaintext_rows(lines: list[str]) -> list[str]:
    """Return the rows that are drawn, without comments or the indentation that they all share."""
    drawn = [line.partition("!")[0].rstrip() for line in lines if not _is_plaintext_comment(line.strip())]
    rows = textwrap.dedent("\n".join(drawn)).strip("\n").split("\n")
    # A blank line is an empty row, but pasted text often gains one after every line.
    if sum(map(bool, rows)) > 2 and not any(rows[1::2]):
        raise ValueError("every other line is blank; delete those lines, or write each empty row as dots")
    return rows


def _is_plaintext_comment(line: str) -> bool:
    """Tell comments, such as `#N Glider`, from rows that are drawn with #."""
    is_drawing = set(line.lower()) <= set(_LIVE_MARKS + ". ")
    return line.startswith("!") or (bool(re.match(r"#([A-Za-z]|#*\s+\w)", line)) and not is_drawing)


def _rule_in_comments(lines: list[str]) -> str:
    """Return the rule of a `#r` line, which is where older files have it."""
    return next((match[1] for line in lines if (match := re.match(r"\s*#r\s+(\S+)", line))), "")


def _parse_rule(text: str) -> _Rule:
    """Read Conway's rule as Golly writes it, which may end in the size of a grid: B3/S23:T30,20."""
    name, _, grid = "".join(text.lower().split()).rstrip(",").partition(":")
    if name.removesuffix("history") not in _CONWAY:
        raise ValueError(f"its rule is {text.strip()[:30]}; give a pattern for Conway's, B3/S23")
    has_history = name.endswith("history")
    if _UNBOUNDED.fullmatch(grid):
        return _Rule(has_history, torus=None)
    if not (torus := _TORUS.fullmatch(grid)):
        raise ValueError(
            f"its grid, :{grid.upper()[:30]}, is {_OTHER_GRIDS.get(grid[0], 'of no known kind')}; "
            "morpho plays on a plain torus, so write one such as :T30,20 or delete the suffix"
        )
    height, width = int(torus["height"] or torus["width"]), int(torus["width"])
    _check_size(height, width)
    return _Rule(has_history, torus=(height, width))


def _parse_rle(comments: list[str], header: str, body: list[str]) -> Pattern:
    if not (match := _HEADER.fullmatch(header)):
        raise ValueError(f"its header is {header[:60]!r}; write it as x = 3, y = 3")
    rule = _parse_rule(match["rule"] or _rule_in_comments(comments))
    height, width = int(match["height"]), int(match["width"])
    bounds = f"its header's x = {width}, y = {height}"
    # Some programs write x = 0, y = 0 and leave the size to the cells.
    has_size = bool(height or width)
    if not has_size:
        height, width, bounds = MAX_SIDE, MAX_SIDE, f"the largest board, of {MAX_SIDE} a side"
    if rule.torus and (height > rule.torus[0] or width > rule.torus[1]):
        height, width = min(height, rule.torus[0]), min(width, rule.torus[1])
        bounds = f"the x = {width}, y = {height} that its header and torus allow"

    cells = _empty(height, width)
    for row, start, end in _live_runs(_encoded_cells(body), rule):
        if row >= height or end > width:
            raise ValueError(f"row {row + 1} runs outside {bounds}; mend one of them")
        cells[row, start:end] = 1
    if not has_size:
        rows, columns = cells.nonzero()
        cells = cells[: rows.max(initial=0) + 1, : columns.max(initial=0) + 1]
    return Pattern(cells, rule.torus)


def _encoded_cells(body: list[str]) -> str:
    """Return what comes before the closing `!`, without comment lines and white space."""
    text = "\n".join(line for line in body if not line.lstrip().startswith("#"))
    encoded, closing_mark, _ = text.partition("!")
    if not closing_mark:
        raise ValueError("it is cut short, with no ! at the end; copy the whole pattern")
    # A line may be wrapped within a count, but to join `2 3o` would stretch its row.
    if split_count := re.search(r"\d[ \t]+\d", encoded):
        raise ValueError(f"it has a space within a count, at {split_count[0]!r}; mend that count")
    return "".join(encoded.split())


def _live_runs(encoded: str, rule: _Rule) -> Iterator[tuple[int, int, int]]:
    """Yield the row, the first column and the end column of each run of live cells."""
    live, dead = (_LIVE_HISTORY_TAGS, _DEAD_HISTORY_TAGS) if rule.has_history else (_LIVE_TAGS, _DEAD_TAGS)
    row = column = 0
    for digits, tag in re.findall(r"([0-9]{0,9})(.)", encoded):
        count = int(digits or 1)
        if tag == "$":
            row, column = row + count, 0
            continue
        if tag.lower() not in live + dead:
            raise ValueError(f"row {row + 1} has {tag!r}; RLE has only counts before b, o and $")
        if tag.lower() in live:
            yield row, column, column + count
        column += count
    if _BOUNDARY_TAG in encoded.lower():
        note("LifeHistory's boundary cells (F) are read as dead cells, so they do not stop what touches them")


def _check_size(height: int, width: int) -> None:
    if max(height, width) > MAX_SIDE:
        raise ValueError(f"it is {width} by {height}; give a pattern of up to {MAX_SIDE} a side")


def _empty(height: int, width: int) -> Board:
    _check_size(height, width)
    return np.zeros((max(height, 1), max(width, 1)), np.uint8)
