"""Which libraries decide a run's results."""

import platform
from collections.abc import Mapping

from morpho.settings.combined import Settings
from morpho.support.versions import installed_version


def library_versions(settings: Settings) -> dict[str, str]:
    """Return the versions, here, of Python and of the libraries that a run with these settings relies on."""
    names = ["morpho", "numpy", *(name for plugin in settings.plugins for name in plugin.libraries)]
    versions = {name: number for name in names if (number := installed_version(name))}
    return versions | {"python": platform.python_version()}


def changed_versions(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    """Describe each change. A library that only one of the two lists is not known to have changed."""
    return [f"{name} {old} to {after[name]}" for name, old in before.items() if after.get(name, old) != old]
