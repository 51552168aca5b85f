"""Looking up the versions of installed libraries."""

from functools import cache
from importlib.metadata import PackageNotFoundError, packages_distributions, version


@cache
def installed_version(module: str) -> str | None:
    """Return the version of the distribution that provides a module, in any letter case, if one does."""
    try:
        return version(module)
    except PackageNotFoundError:
        # Box2D may come from box2d-py, say. This is the second resort since it reads every distribution.
        providers = {name.lower(): each for name, each in packages_distributions().items()}
        return version(providers[module.lower()][0]) if module.lower() in providers else None
