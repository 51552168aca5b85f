"""`morpho settings`"""

import click

from morpho.support.errors import MorphoError


@click.command()
@click.argument("topic", metavar="[control|PRESET]", required=False)
def settings(topic: str | None) -> None:
    """List every setting, as a TOML file for --config: those of robots, of controllers, or of a preset."""
    from morpho.control.control_setup import presets
    from morpho.control.settings import ControlSettings
    from morpho.settings.reference import settings_toml

    if topic is None:
        click.echo(settings_toml())
    elif topic == "control":
        click.echo(settings_toml(ControlSettings))
    elif topic in presets():
        click.echo(presets()[topic].read_text(encoding="utf-8"), nl=False)
    else:
        raise MorphoError(f"there is no preset {topic!r}; give control, or one of {', '.join(presets())}")
