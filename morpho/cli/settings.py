"""`morpho settings`"""

import click


@click.command()
def settings() -> None:
    """List every setting, as a TOML file for --config."""
    from morpho.api.reference import settings_toml

    click.echo(settings_toml())
