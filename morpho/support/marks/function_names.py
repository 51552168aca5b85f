"""The names under which runs record their users' functions, which they never store."""

import re
import sys
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self
from zlib import crc32

from morpho.support.marks.function_contents import contents_of
from morpho.support.marks.own_code import closure_value

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

Verdict = Literal["same", "unsure", "changed"]

_DIGITS = 8
_MARK = re.compile(r" #(?P<outline>\w+)-(?P<code>\w+)(?:-(?P<foreign>\w+))?-py(?P<python>[\d.]+)$")


class _Mark(NamedTuple):
    outline: str
    code: str
    foreign: str | None
    python: str

    @classmethod
    def of(cls, name: str) -> Self | None:
        return cls(**found.groupdict()) if (found := _MARK.search(name)) else None


def name_of(function: object, title: str | None = None) -> str:
    """Return a function's name with a mark of what decides its results, since every lambda has one name."""
    contents = contents_of(function)
    digests = [each[:_DIGITS] for each in (contents.outline, contents.code, contents.foreign) if each]
    return f"{title or _title(function)} #{'-'.join(digests)}-py{PYTHON}"


def compare(function: object, names: Sequence[str], first_python: str | None) -> Verdict:
    """Judge whether a function is the one that has had these names, the first of them under that Python."""
    if not any(map(_Mark.of, names)):
        return _compare_by_checksum(function, names[0], first_python)
    return compare_marks(name_of(function), names)


def compare_marks(name: str, earlier_names: Sequence[str]) -> Verdict:
    """Judge whether the code that has a marked name now is the code that had the earlier ones."""
    mark, known = _Mark.of(name), [each for each in map(_Mark.of, earlier_names) if each]
    assert mark
    # Bytecode can be compared only under one version of Python.
    comparable = [each for each in known if each.python == PYTHON]
    alike = [each for each in comparable if each.code == mark.code]
    if not comparable:
        alike = [each for each in known if each.outline == mark.outline]
    if not alike:
        return "changed"
    return "same" if mark.foreign in (each.foreign for each in alike) else "unsure"


def _title(function: object) -> str:
    if isinstance(function, tuple):
        return ", ".join(_title(each) for each in function if each is not None)
    return getattr(function, "__name__", type(function).__name__)


def _compare_by_checksum(function: Any, name: str, python: str | None) -> Verdict:
    """Judge by a name of format 1, which ends in a checksum of bytecode and of some plain values."""
    code = getattr(function, "__code__", None)
    held = [closure_value(cell) for cell in getattr(function, "__closure__", None) or ()]
    held += [*(getattr(function, "__defaults__", None) or ()), *getattr(function, "args", ())]
    held += getattr(function, "keywords", {}).values()
    held += [*code.co_consts, *code.co_names, code.co_code] if code else []
    text = repr([each for each in held if isinstance(each, int | float | str | bytes | tuple)])
    title, _, checksum = name.rpartition(" #")
    # That checksum leaves out lists and arrays, and takes in bytecode and any addresses in a repr.
    could_differ = title == _title(function) and (python != PYTHON or " at 0x" in text)
    return "unsure" if checksum == f"{crc32(text.encode()):08x}" or could_differ else "changed"
