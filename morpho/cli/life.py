"""The `morpho life` commands: train, compare and play."""

import json
import secrets
from pathlib import Path
from typing import Any

import click

from morpho.cli.options import PATH, json_option, set_option
from morpho.support.errors import MorphoError
from morpho.support.files import unused_path

_SEED = click.IntRange(0, 2**31)


@click.group()
def life() -> None:
    """Steer Conway's Game of Life, by flipping one cell a generation.

    --set takes size, density, fixed_start, idling, steps and reward.
    """


@life.command()
@click.option("--seed", type=_SEED, help="[default: drawn at random]")
@click.option("--steps", type=click.IntRange(1, 10**10), help="Steps to learn from.  [default: 500,000]")
@click.option(
    "--out",
    type=PATH,
    default="life-agent.json",
    metavar="FILE",
    help="A new file.  [default: life-agent.json]",
)
@set_option
@json_option
def train(seed: int | None, steps: int | None, out: Path, assignments: dict[str, Any], as_json: bool) -> None:
    """Train a SARSA agent."""
    from rich.console import Console
    from rich.progress import Progress

    from morpho.life.agents import train_player
    from morpho.life.environment import life_settings
    from morpho.life.sarsa import Training
    from morpho.life.storage import save_agent

    settings, seed = life_settings(**assignments), secrets.randbelow(10**6) if seed is None else seed
    training = Training(steps or Training.steps)
    _check_can_create(out)
    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Training", total=1)
        player = train_player(settings, seed, training, lambda done: progress.update(bar, completed=done))
    out = unused_path(out)  # another training may have taken the name meanwhile
    save_agent(player, out)
    summary = {"agent": str(out), "seed": seed, "steps": training.steps}
    click.echo(
        json.dumps(summary)
        if as_json
        else f"Wrote {out}, from seed {seed}. Try it with `morpho life compare {out}`."
    )


@life.command()
@click.argument("agent", type=PATH)
@click.option("--boards", type=click.IntRange(2, 10**6), default=300, show_default=True)
@click.option("--seed", type=_SEED, default=0, show_default=True, help="Draws the boards.")
@set_option
@json_option
def compare(agent: Path, boards: int, seed: int, assignments: dict[str, Any], as_json: bool) -> None:
    """Play an agent, its untrained network, random play and a look-ahead on the same unseen boards."""
    from morpho.life.compare import as_table, compare
    from morpho.life.environment import life_settings
    from morpho.life.storage import load_agent

    player = load_agent(agent)
    result = compare(player, boards, seed, life_settings(**player.settings.plain() | assignments))
    click.echo(json.dumps(result) if as_json else as_table(result))


@life.command()
@click.argument("file", type=PATH, required=False)
@click.option("--agent", metavar="FILE", help="A trained agent to watch, or random, or lookahead.")
@click.option("--seed", type=_SEED, help="Draws the board.")
@click.option(
    "--out",
    type=PATH,
    default="life-game.json",
    metavar="FILE",
    help="Where Save writes. A .gif is written at once, with no window.",
)
@set_option
def play(
    file: Path | None, agent: str | None, seed: int | None, out: Path, assignments: dict[str, Any]
) -> None:
    """Open a board to draw on, play and rewind. FILE is a saved game, or an RLE or plaintext pattern."""
    from morpho.life.session import open_session
    from morpho.life.window import Window

    session = open_session(file, agent, seed, out, assignments)
    if session.has_window:
        Window(session).run()
    else:
        session.play_out()
        session.save_gif()
        click.echo(session.message)


def _check_can_create(path: Path) -> None:
    """Check that the output file is new and can be written, so that a bad path fails before the training."""
    if path.exists():
        raise MorphoError(f"{path} exists; choose another --out")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    path.unlink()
