"""The command line. Commands import the API when they run, which keeps `--help` quick."""

import click

from morpho.cli.control import control
from morpho.cli.evaluate import evaluate
from morpho.cli.experiment import experiment
from morpho.cli.export import export
from morpho.cli.life import life
from morpho.cli.options import import_option
from morpho.cli.replay import replay
from morpho.cli.report import report
from morpho.cli.resume import resume
from morpho.cli.running import run
from morpho.cli.search import search
from morpho.cli.settings import settings
from morpho.cli.show import show


@click.group(
    commands=[search, resume, evaluate, replay, report, experiment, show, export, control, life, settings]
)
@click.version_option(package_name="morpho")
@import_option
def morpho() -> None:
    """Evolve the bodies and brains of robots. Start with `morpho search --seed 20`."""


def main() -> None:
    """Run the command line."""
    run(morpho)
