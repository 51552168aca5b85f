"""Presets: short TOML files of settings, which any setting that is given beside them overrides."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from morpho.settings.layering import Layer, with_proper_names
from morpho.support.arguments import as_path
from morpho.support.errors import MorphoError, did_you_mean
from morpho.support.files import hyphenated, read_toml


def preset_files() -> dict[str, Path]:
    """Return the files of the presets that come with morpho, by name."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def is_settings_file(source: object) -> bool:
    """Return whether a preset was given as the path of a file, and not by name."""
    return str(source).lower().endswith(".toml")


def preset_path(source: object) -> Path:
    """Return the file of a preset, given its name or its path."""
    if is_settings_file(source):
        return as_path(str(source))
    if (name := hyphenated(str(source))) not in (known := preset_files()):
        advice = did_you_mean(name, known) or f"give a .toml file, or one of {', '.join(known)}"
        raise MorphoError(f"there is no preset {str(source)[:60]!r}; {advice}")
    return known[name]


def with_preset(given: Sequence[Layer]) -> list[dict[str, Any]]:
    """Return the layers, with the preset that the last of them names put beneath them all."""
    layers = [with_proper_names(layer) for layer in given]
    named = [source for layer in layers if (source := layer.pop("preset", None)) is not None]
    return [with_proper_names(read_toml(preset_path(named[-1]), "preset")) if named else {}, *layers]
