"""Refusing a setting that the user gave and nothing would read, lest they believe that it had counted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from morpho.settings.catalogue import owners_of
from morpho.settings.combined import Settings
from morpho.support.errors import MorphoError


@dataclass(frozen=True)
class Job:
    """A search, or the episodes of one robot, with the names of the settings that the user gave for it."""

    given: Collection[str]
    settings: Settings
    genome: Any = None  # the one that is run, or that the search starts from


def refuse_unread_settings(jobs: Sequence[Job]) -> None:
    """Raise MorphoError if none of the jobs reads a setting that was given at other than its default."""
    if not any(job.given for job in jobs):
        return
    unread = [unread_settings(job.settings, job.genome) for job in jobs]
    read = {
        name
        for job, reasons in zip(jobs, unread, strict=True)
        for name in type(job.settings).model_fields.keys() - reasons.keys()
    }
    for job, reasons in zip(jobs, unread, strict=True):
        for name in job.given:
            is_unread = name in reasons and name not in read
            if is_unread and (name in job.settings.unused or not job.settings.is_default(name)):
                raise MorphoError(f"{name} would change nothing, because {reasons[name]}; leave it out")


def unread_settings(settings: Settings, genome: Any = None) -> dict[str, str]:
    """Return the names of the settings that nothing reads, each with the reason."""
    reasons, fields = {}, type(settings).model_fields
    owners = owners_of(settings) if settings.unused else {}  # listing them imports every plug-in
    for name in settings.unused:
        owner = owners[name]
        chosen = " and ".join(plugin.name for plugin in settings.parts[owner.role]) or "not set"
        reasons[name] = f"it is for the {owner.role} {' or '.join(owner.plugins)}, and this one is {chosen}"
    rules = (rule for plugin in settings.plugins for rule in plugin.unread(genome))
    return reasons | {
        name: reason for applies, names, reason in rules if applies for name in names if name in fields
    }
