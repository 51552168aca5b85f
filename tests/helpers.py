import subprocess
import sys
import time
import warnings
from contextlib import chdir
from unittest.mock import patch

import numpy as np
from click.testing import CliRunner
from hypothesis import strategies

import morpho
from morpho.cli import main
from morpho.evolution.settings import SearchSettings, make_settings
from morpho.physics.request import Request, Scene
from morpho.physics.world import NO_NUDGE
from morpho.robots.trees.body import Attachment, Link
from morpho.robots.trees.brain import random_wiring
from morpho.robots.trees.genome import Genome, random_genome
from morpho.robots.trees.settings import GenomeSettings
from morpho.settings.reference import reference
from morpho.support.modules import modules_matching

SMALL = {"seed": 3, "population": 3, "generations": 12, "steps": 300, "retests": 3, "snapshot_interval": 5}
SEEDS = strategies.integers(0, 2**32)
DEFAULTS = GenomeSettings()
ALL_CHANNELS = ("centre", "touch", "shape", "work", "angles", "torques")


def robot_settings(*layers, **settings):
    return make_settings({"problem": "robots"}, *layers, settings)


def robots(**settings):
    """Return the robot problem with these settings."""
    return robot_settings(**settings).part("problem")


def built_in(role):
    """Return the names of the built-in plug-ins of a role, such as `morpho.Engine`."""
    return list(modules_matching(role.home))


def start_episode(robot, settings, nudge=NO_NUDGE):
    return settings.part("engine").start(robot, nudge)


def simulate(robot, settings, nudge=NO_NUDGE, channels=("centre",), interval=None, cutoff=None):
    request = Request(robot, Scene(robot.goal), nudge, channels, interval, cutoff)
    return settings.part("engine").run([request])[0]


def grown(seed, **settings):
    return random_genome(GenomeSettings(**settings), np.random.default_rng(seed))


def link(size, parent=None, face="+x", axis="y", sensor=False):
    attachment = None if parent is None else Attachment(parent, face, axis)
    return Link(tuple(map(float, size)), sensor, attachment)


def built(*links, hidden=4, seed=0):
    rng = np.random.default_rng(seed)
    return Genome(
        links,
        tuple(
            random_wiring(part.sensor, part.attachment is not None, hidden, DEFAULTS, rng) for part in links
        ),
    )


def command(*arguments):
    return [sys.executable, "-m", "morpho", *map(str, arguments)]


def quick_command(*arguments):
    """Return a command like `command`'s, whose search makes frequent checkpoints and draws no plot."""
    return [sys.executable, "-m", "tests.quick_command", *map(str, arguments)]


def cli_process(*arguments, **options):
    """Run the `morpho` command in a new process, for tests of what only a process has."""
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=180, **options)


def cli(*arguments, cwd=".", env=None):
    """Run the `morpho` command in this process, and return what `cli_process` would."""
    words, status = ["morpho", *map(str, arguments)], 0
    with (
        chdir(cwd),
        patch("sys.argv", words),
        patch("sys.path", sys.path.copy()),
        warnings.catch_warnings(),  # the command replaces the function that shows them
        CliRunner().isolation(env=env) as (stdout, stderr, _),
    ):
        try:
            main()
        except SystemExit as ending:
            status = ending.code
        sys.stdout.flush()
        sys.stderr.flush()
        printed = [stream.getvalue().decode() for stream in (stdout, stderr)]
    return subprocess.CompletedProcess(words, status, *printed)


def set_flags(settings):
    return [part for name, value in settings.items() for part in ("--set", f"{name}={value}")]


def wait_for(condition, seconds=60, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(pause)
    return result


ALGORITHMS, ENGINES = built_in(morpho.Algorithm), built_in(morpho.Engine)


def robot_reference():
    """Return the reference of settings, without those of the plug-ins that other tests define."""
    with patch("morpho.settings.lookup.own_classes", lambda base: []):
        return reference(SearchSettings, type(robots()))
