"""The `methodpack` program: its commands and its error boundary.

Commands import what they need when they run, so that each pays only for its own.
"""

import io
import sqlite3
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from methodpack import __version__
from methodpack.cli import activation, authoring, brake, handoff, history, install, output, profiles, reports
from methodpack.errors import Refusal

app = typer.Typer(
    help="Install method packs into AI coding agents, switch their mode, and check what the model gets.",
    epilog="Start with: methodpack install",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (install, activation, reports, history, profiles, authoring, handoff, brake):
    app.add_typer(module.app)


def print_version(asked: bool) -> None:
    if asked:
        output.say(f"methodpack {__version__}")
        raise typer.Exit()


Version = Annotated[
    bool, typer.Option("--version", callback=print_version, is_eager=True, help="Show the version.")
]


@app.callback()
def _options(version: Version = False) -> None:
    pass


def guarded(program: Callable[[], object], report: Callable[[Refusal], None]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # Not every console can show every path.
    try:
        program()
    except Refusal as error:
        report(error)
    except OSError as error:
        report(Refusal(error.strerror or str(error), "Mend that and run again.", path=error.filename))
    except sqlite3.Error as error:
        report(
            Refusal(
                f"cannot use the journal: {error}", "Check the space and permissions of the state folder."
            )
        )
    else:
        return
    sys.exit(1)


def main() -> None:
    guarded(lambda: app(prog_name="methodpack"), output.refusal)
