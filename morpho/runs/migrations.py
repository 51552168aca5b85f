"""Bringing what earlier formats stored up to date. Nothing else guesses a run's kind from its contents."""

from typing import Any


def upgraded_settings(settings: dict[str, Any], genome: Any) -> dict[str, Any]:
    """Return stored settings as this release would have stored them.

    `genome` is a champion's, or the one that a run began from, as plain data.
    """
    # A soft robot that evolved before there was a floor on damping still moves as it did.
    earlier = {"least_damping": 0.0} if settings.get("engine") == "soft" else {}
    return earlier | _with_problem(settings, genome)


def _with_problem(settings: dict[str, Any], genome: Any) -> dict[str, Any]:
    """Return stored settings that name their problem and encoding, as formats 1 and 2 did not."""
    if "problem" in settings:
        return settings
    if "env" in settings:
        return {"problem": "control"} | settings
    if "lower_is_better" in settings:
        return {"problem": "own"} | settings
    is_imported = isinstance(genome, dict) and "neurons" in genome
    return {"problem": "robots", "encoding": "fixed-body" if is_imported else "tree"} | settings


def is_imported_in_format_1(plain: Any) -> bool:
    """Return whether a plain genome is an imported robot that was stored with no scenery."""
    return isinstance(plain, dict) and "neurons" in plain and "scenery" not in plain


def upgraded_genome(plain: Any) -> Any:
    """Bring an imported robot up from format 1, where each link had one shape among its own entries."""
    if not is_imported_in_format_1(plain):
        return plain
    parts = [dict(part) for part in plain["body"]]
    moved = {"shape": "shape", "size": "size", "collision": "frame"}
    for part in parts:
        part["colliders"] = [{new: part.pop(old) for old, new in moved.items() if old in part}]
    return plain | {"body": parts}
