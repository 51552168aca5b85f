"""Running a command so that each foreseeable failure is one line."""

import sys
import warnings
from typing import NoReturn

import click

from morpho.support.errors import MorphoError


def run(command: click.Command) -> None:
    """Run a command, and turn each foreseeable failure into one line and a non-zero exit."""
    warnings.showwarning = lambda message, *details, **more: click.echo(f"Note: {message}", err=True)
    try:
        command.main(standalone_mode=False, help_option_names=["-h", "--help"])
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        _fail(f"{error.format_message()} See --help.", error.exit_code)
    except MorphoError as error:
        _fail(str(error))
    except OSError as error:
        cause = f"cannot use {error.filename or 'a file'}: {error.strerror or error}"
        _fail(f"{cause}; check the path, its permissions and the disk")
    except click.Abort as abort:
        # Click takes any EOFError for Ctrl-D at a prompt, but morpho has no prompts.
        if isinstance(ending := abort.__cause__, EOFError):
            _fail(f"a file or stream ended too soon ({ending!r}); check that the files in use are whole")
        sys.exit(130)


def _fail(message: str, status: int = 1) -> NoReturn:
    click.echo(f"Error: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
