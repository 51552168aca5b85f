"""Reading a function's bytecode, to find what it computes and which variables it reads and changes.

Source is not used, since a function typed at a prompt has none, and a file may change after it is imported.
"""

import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType
from typing import Any, Literal, NamedTuple

# Instructions that come and go with the layout of the source, or with what else its file imports.
_FILLER = {"CACHE", "EXTENDED_ARG", "NOP", "NOT_TAKEN", "RESUME"}
_SYNONYMS = {"LOAD_METHOD": "LOAD_ATTR", "LOAD_SMALL_INT": "LOAD_CONST", "LOAD_NAME": "LOAD_GLOBAL"}
_REWRITTEN_OPERATORS = {"%", "|"}  # some versions of Python compile these away in formats and annotations
_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_ITEM_READS = {"BINARY_SUBSCR", "BINARY_SLICE"}
_ITEM_WRITES = {"STORE_SUBSCR": 1, "DELETE_SUBSCR": 1, "STORE_SLICE": 2}  # with the number of keys
_CHANGING_METHODS = {
    *("append", "appendleft", "extend", "extendleft", "insert", "add", "update", "setdefault", "subtract"),
    *("pop", "popleft", "popitem", "remove", "discard", "clear", "move_to_end", "fill"),
}


class Instruction(NamedTuple):
    """One bytecode instruction, in a form that does not depend on the layout of the source."""

    name: str
    argument: Any  # for a jump, this is the index of its target
    stack_effect: int
    is_jump: bool = False


class Step(NamedTuple):
    """One access to an attribute, such as `.b`, or to an item, such as `["c"]`."""

    kind: Literal["attribute", "item"]
    key: Any


@dataclass(frozen=True)
class Use:
    """One use of a variable, with the attributes and constant keys that follow it, as in `a.b["c"]`."""

    variable: str
    is_global: bool
    steps: tuple[Step, ...] = ()
    # Whether the code reads it, assigns to it, or changes what is in it.
    action: Literal["read", "assign", "change"] = "read"


def instructions(code: CodeType) -> list[Instruction]:
    """Return a function's instructions in a form that does not depend on where its source is."""
    listed: list[Instruction] = []
    index_at = {}
    nulls = 0  # the NULLs pushed for a call, which are added to the next instruction's stack effect
    for each in dis.get_instructions(code):
        index_at[each.offset] = len(listed)
        name = _SYNONYMS.get(each.opname, each.opname)
        if name in _FILLER:
            continue
        if name == "PUSH_NULL":
            nulls += 1
            continue
        if on_locals := re.findall("(?:LOAD|STORE)_FAST", name):  # Python fuses two that share a line
            variables = each.argval if isinstance(each.argval, tuple) else [each.argval]
            for part, variable in zip(on_locals, variables, strict=True):
                listed.append(Instruction(part, variable, nulls + (1 if part == "LOAD_FAST" else -1)))
                nulls = 0
            continue
        argument = each.argrepr if name == "BINARY_OP" else each.argval
        if (name, argument) == ("BINARY_OP", "[]"):
            name, argument = "BINARY_SUBSCR", None
        if (name, argument) == ("STORE_NAME", "__firstlineno__"):  # a class's line number
            listed.pop()
            continue
        effect, nulls = nulls + dis.stack_effect(each.opcode, each.arg, jump=False), 0
        listed.append(Instruction(name, argument, effect, each.opcode in _JUMPS))
    return [each._replace(argument=index_at[each.argument]) if each.is_jump else each for each in listed]


def wording(code: CodeType) -> list[Any]:
    """Return a function's parameters and instructions as nested lists, which differ between Pythons."""
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return [
        parameters,
        *(
            (each.name, wording(each.argument) if isinstance(each.argument, CodeType) else each.argument)
            for each in instructions(code)
        ),
    ]


def vocabulary(code: CodeType) -> set[object]:
    """Return the attribute names, numbers and operators in a function, which are alike in every Python."""
    words: set[object] = set()
    for each in instructions(code):
        if isinstance(each.argument, CodeType):
            words |= vocabulary(each.argument)
        elif each.name in ("LOAD_ATTR", "LOAD_SUPER_ATTR"):
            words.add(each.argument)
        elif code.co_name == "__annotate__":  # Python 3.14 generates this, with a comparison in it
            continue
        elif each.name in ("BINARY_OP", "COMPARE_OP") and each.argument not in _REWRITTEN_OPERATORS:
            words.add(each.argument)
        elif each.name in ("LOAD_CONST", "RETURN_CONST"):
            words.update(_numbers_in(each.argument))
    return words


def uses(code: CodeType, outer: set[str] | None = None) -> Iterator[Use]:
    """Yield each use of a global, a closure's variable or a parameter, here and in nested code."""
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    visible = {*parameters, *code.co_freevars} if outer is None else outer & set(code.co_freevars)
    listed = instructions(code)
    # Once a parameter has been assigned to, what is changed through its name is no longer its default.
    replaced = {each.argument for each in listed if each.name in ("STORE_FAST", "STORE_DEREF")}
    for index, each in enumerate(listed):
        action, _, scope = each.name.partition("_")
        if isinstance(each.argument, CodeType):
            yield from uses(each.argument, visible)
        elif scope == "GLOBAL" or (scope in ("FAST", "DEREF") and each.argument in visible):
            is_local = scope != "GLOBAL" and each.argument in parameters
            if action != "LOAD":
                if not is_local:
                    yield Use(each.argument, scope == "GLOBAL", action="assign")
            elif is_local and each.argument in replaced:
                yield Use(each.argument, is_global=False)
            elif each.argument == "super" and parameters and outer is None:  # it reads `self` implicitly
                yield Use(parameters[0], is_global=False)
            elif not _is_for_a_closure(code, each):
                yield Use(each.argument, scope == "GLOBAL", *_what_follows(listed, index + 1))


def _is_for_a_closure(code: CodeType, load: Instruction) -> bool:
    """Tell whether a load only hands a variable on to nested code, as Python 3.13 does with LOAD_FAST."""
    return load.name == "LOAD_FAST" and load.argument in (*code.co_cellvars, *code.co_freevars)


def _what_follows(
    listed: list[Instruction], index: int
) -> tuple[tuple[Step, ...], Literal["read", "assign", "change"]]:
    """Return the steps that the code takes from the value just loaded, and what it does at their end."""
    steps: list[Step] = []
    while True:
        first, second = [*listed[index : index + 2], Instruction("", None, 0)][:2]
        if first.name in ("STORE_ATTR", "DELETE_ATTR"):
            return (*steps, Step("attribute", first.argument)), "assign"
        if (first.name, first.argument, second.name) == ("COPY", 1, "LOAD_ATTR"):  # a.b += 1
            return (*steps, Step("attribute", second.argument)), "assign"
        is_key = first.name == "LOAD_CONST" and isinstance(first.argument, str | int)
        if first.name == "LOAD_ATTR":
            steps.append(Step("attribute", first.argument))
            if first.argument in _CHANGING_METHODS:
                return tuple(steps), "change"
            index += 1
        elif is_key and second.name == "BINARY_SUBSCR":
            steps.append(Step("item", first.argument))
            index += 2
        elif is_key and _writes_item(listed, index + 1, keys=1):
            return (*steps, Step("item", first.argument)), "assign"
        else:
            return tuple(steps), "change" if _changes_an_item(listed, index) else "read"


def _changes_an_item(listed: list[Instruction], start: int) -> bool:
    """Tell whether the value on top of the stack goes on to be `a` in `a[key] = b` or `a[key].append(b)`."""
    height = 0  # how many values lie above that one on the stack
    for index, each in enumerate(listed[start:], start):
        if _writes_item(listed, index, keys=height):
            return True
        follows_item = height == 0 and listed[index - 1].name in _ITEM_READS
        if follows_item and each.name == "LOAD_ATTR" and each.argument in _CHANGING_METHODS:
            return True
        height += each.stack_effect
        if height < 0 or each.is_jump or (height == 0 and each.name not in _ITEM_READS):
            break
    return False


def _writes_item(listed: list[Instruction], index: int, keys: int) -> bool:
    """Tell whether the instruction at `index` sets an item of the value that lies under so many keys."""
    next_two = [(each.name, each.argument) for each in listed[index : index + 2]]
    return _ITEM_WRITES.get(listed[index].name) == keys or next_two == [("COPY", keys + 1)] * 2  # a[b] += 1


def _numbers_in(constant: object) -> Iterator[str]:
    if isinstance(constant, slice):
        constant = constant.start, constant.stop, constant.step
    if isinstance(constant, tuple | frozenset):
        for part in constant:
            yield from _numbers_in(part)
    elif type(constant) in (int, float, complex):
        yield repr(constant)
