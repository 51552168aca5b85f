"""Hashing all the source that a module's compiled code can depend on."""

import ast
import sys
from functools import cache
from hashlib import sha256
from importlib.util import resolve_name
from pathlib import Path


def source_digest(module: str) -> bytes:
    """Hash a module, and each module of its own package that it imports, directly or through others.

    Numba builds the constants and inlined functions that a function uses into its machine code, whichever
    of those files they come from.
    """
    package = module.partition(".")[0]
    root = Path(sys.modules[package].__path__[0]).parent
    digests: dict[str, bytes] = {}
    waiting = {module}
    while waiting:
        name = waiting.pop()
        digests[name], imported = _read_module(root, name)
        waiting |= {each for each in imported - digests.keys() if each.partition(".")[0] == package}
    return sha256(b"".join(digests[name] for name in sorted(digests))).digest()


@cache
def _read_module(root: Path, name: str) -> tuple[bytes, set[str]]:
    """Return a module's hash and the names that it imports. A name that is no module has neither."""
    stem = root.joinpath(*name.split("."))
    if (path := stem / "__init__.py").is_file():
        parent = name
    elif (path := stem.with_suffix(".py")).is_file():
        parent = name.rpartition(".")[0]
    else:
        return b"", set()
    source, imported = path.read_bytes(), set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), parent)
            imported |= {origin, *(f"{origin}.{alias.name}" for alias in node.names)}
    return sha256(source).digest(), imported
