"""Finding morpho's own modules by where they lie, so that no list of them has to be kept."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from morpho.support.files import hyphenated

_PACKAGE = Path(__file__).parents[1]


@cache
def modules_matching(pattern: str) -> dict[str, str]:
    """Return the modules whose files match a pattern such as `robots/tasks/*.py`, by what the * matched."""
    if not pattern:
        return {}
    place = pattern.removesuffix(".py").split("/").index("*")
    paths = [path.relative_to(_PACKAGE).with_suffix("").parts for path in sorted(_PACKAGE.glob(pattern))]
    return {hyphenated(path[place]): ".".join(["morpho", *path]) for path in paths if path[place][0] != "_"}


@cache
def subclass_in(module: str, base: type) -> Any:
    """Import a module, and return the one subclass of `base` that it defines."""
    classes = [each for each in vars(import_module(module)).values() if isinstance(each, type)]
    [found] = [each for each in classes if issubclass(each, base) and each.__module__ == module]
    return found
