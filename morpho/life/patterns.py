"""Patterns in the two standard notations: run-length encoded (.rle) and plaintext (.cells)."""

import re
from itertools import dropwhile

import numpy as np

from morpho.life.game import MAX_SIDE, Board

_HEADER = re.compile(
    r"x\s*=\s*(\d{1,9})\s*,\s*y\s*=\s*(\d{1,9})\s*(?:,\s*rule\s*=\s*([^:]*).*)?", re.IGNORECASE
)
_CONWAY = ("b3/s23", "s23/b3", "23/3", "b3s23", "life", "")


def parse_pattern(text: str) -> Board:
    """Raises ValueError, naming the cause."""
    if re.search(r"(?im)^\s*#Life 1", text):
        raise ValueError("it is in a Life 1.0x format; save it as RLE or plaintext")
    for rule in re.findall(r"(?m)^\s*#r\s+(\S+)", text):
        _check_rule(rule)
    lines = [line.rstrip() for line in text.strip().splitlines() if not line.lstrip().startswith("#")]
    lines = list(dropwhile(lambda line: not line or line.lstrip().startswith("!"), lines))
    if not lines:
        raise ValueError("it has no cells; give an RLE or plaintext pattern")
    if re.match(r"\s*[xX]\s*=", lines[0]):
        return _run_length(lines[0].strip(), "".join("".join(lines[1:]).split()))
    return _plaintext([line for line in lines if not line.startswith("!")])


def as_plaintext(board: Board) -> list[str]:
    return ["".join(row) for row in np.array([".", "O"])[board].tolist()]


def _check_rule(rule: str) -> None:
    if "".join(rule.lower().split()) not in _CONWAY:
        raise ValueError(f"its rule is {rule[:30]}; give a pattern for Conway's, B3/S23")


def _empty(height: int, width: int) -> Board:
    if max(height, width) > MAX_SIDE:
        raise ValueError(f"it is {width} by {height}; give a pattern of up to {MAX_SIDE} a side")
    return np.zeros((max(height, 1), max(width, 1)), np.uint8)


def _plaintext(lines: list[str]) -> Board:
    board = _empty(len(lines), max(map(len, lines)))
    for row, line in enumerate(lines):
        if stray := re.search(r"[^.Oo*]", line):
            raise ValueError(
                f"row {row + 1} has {stray[0]!r}; write cells as . and O, "
                "or start RLE with a line such as x = 3, y = 3"
            )
        board[row, : len(line)] = [cell != "." for cell in line]
    return board


def _run_length(header: str, body: str) -> Board:
    if not (match := _HEADER.fullmatch(header)):
        raise ValueError(f"its header is {header[:60]!r}; write it as x = 3, y = 3")
    _check_rule(match[3] or "")
    if "!" not in body:
        raise ValueError("it is cut short, with no ! at the end; copy the whole pattern")
    board, row, column = _empty(int(match[2]), int(match[1])), 0, 0
    for digits, tag in re.findall(r"(\d{0,9})(.)", body.partition("!")[0].lower()):
        if tag not in "bo$":
            raise ValueError(f"row {row + 1} has {tag!r}; RLE has only counts before b, o and $")
        end = column + (count := int(digits or 1))
        if tag == "o" and (row >= board.shape[0] or end > board.shape[1]):
            raise ValueError(
                f"row {row + 1} runs outside its header's x = {match[1]}, y = {match[2]}; mend one of them"
            )
        if tag == "o":
            board[row, column:end] = 1
        row, column = (row + count, 0) if tag == "$" else (row, end)
    return board
