"""Making a run longer. Its length is a number of generations or, if it has a budget, of steps."""

from collections.abc import Sequence

from morpho.evolution.settings import make_settings
from morpho.settings.combined import Settings
from morpho.support.arguments import as_whole_number
from morpho.support.errors import MorphoError


def length_of(settings: Settings) -> int:
    """Return the length that a run is planned for."""
    return int(getattr(settings, _length_setting(settings)))


def lengths_asked_for(settings: Settings, generations: object, budget: object) -> list[int]:
    """Return the one new length that the user gave, or none. Refuse any that the run cannot take."""
    given = {"generations": generations, "budget": budget}
    asked = {
        name: length for name, value in given.items() if (length := as_whole_number(name, value)) is not None
    }
    if not asked:
        return []
    settings.part("algorithm").check_extension()
    name = _length_setting(settings)
    if wrong := asked.keys() - {name}:
        raise MorphoError(f"{_planned(settings)}; extend it with --{name}, and leave --{wrong.pop()} out")
    extended(settings, [asked[name]])  # which refuses a shorter one
    return [asked[name]]


def extended(settings: Settings, lengths: Sequence[int]) -> Settings:
    """Return settings for a run that is extended to each of these lengths in turn."""
    for length in lengths:
        name, before = _length_setting(settings), length_of(settings)
        if length < before:
            raise MorphoError(
                f"{_planned(settings)}; it can only be made longer, so give the new total, above {before}"
            )
        if length > before:
            past = (*settings.earlier_lengths, before)
            settings = make_settings(settings.as_layer(), {name: length, "earlier_lengths": past})
    return settings


def _length_setting(settings: Settings) -> str:
    return "generations" if settings.budget is None else "budget"


def _planned(settings: Settings) -> str:
    if settings.budget is None:
        return f"this run is planned for {settings.generations} generations"
    return f"this run has a budget of {settings.budget} steps"
