"""`morpho settings`"""

import click

from morpho.cli.options import import_option
from morpho.support.errors import MorphoError
from morpho.support.files import hyphenated


@click.command()
@click.argument("topic", metavar="[PROBLEM|PRESET]", default="robots")
@import_option
def settings(topic: str) -> None:
    """List every setting, as a TOML file for --config: those of robots, of `control`, or of a preset."""
    from morpho.evolution.problem import Problem
    from morpho.evolution.settings import SearchSettings
    from morpho.settings.lookup import all_classes
    from morpho.settings.presets import preset_files
    from morpho.settings.reference import reference, settings_toml

    problems, presets = {kind.name: kind for kind in all_classes(Problem)}, preset_files()
    if (name := hyphenated(topic)) in problems:
        click.echo(settings_toml(reference(SearchSettings, problems[name])))
    elif name in presets:
        click.echo(presets[name].read_text(encoding="utf-8"), nl=False)
    else:
        raise MorphoError(
            f"there is no problem or preset {topic!r}; give one of {', '.join([*problems, *presets])}"
        )
