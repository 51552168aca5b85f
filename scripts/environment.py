"""The checkout's own virtual environment, set up on first use. Needs nothing but Python."""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run_module(*arguments: str, extras: str = "") -> None:
    """Run `python -m ARGUMENTS` in the environment, and exit as it does."""
    _install(extras)
    command = [str(PYTHON), "-m", *arguments]
    if os.name == "nt":
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the command's to handle
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _install(extras: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Error: morpho needs Python 3.11 or later; run this with a newer Python")
    wanted, stamp = (ROOT / "setup.cfg").read_bytes(), FOLDER / f"installed{extras}.cfg"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing morpho into {FOLDER} ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(FOLDER, with_pip=True, symlinks=os.name != "nt")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", f".{extras}"]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("Error: the installation failed; docs/install.md has other routes")
    stamp.write_bytes(wanted)
