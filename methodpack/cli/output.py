"""Printing."""

import json
import os
import sys
from collections.abc import Iterable, Sequence

import typer

from methodpack.errors import Refusal


def say(text: str = "", colour: str | None = None, *, err: bool = False) -> None:
    typer.secho(text, fg=None if os.environ.get("NO_COLOR") else colour, err=err)


def progress(text: str) -> None:
    say(f"{text}...", err=True)


def refusal(error: Refusal) -> None:
    say(f"Error: {error}", "red", err=True)
    if error.hint:
        say(error.hint, err=True)
    if "--json" in sys.argv:
        as_json({"ok": False, "error": str(error), "fix": error.hint})


def as_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def short(text: str, home: str) -> str:
    return text.replace(f"{home}/", "~/")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    grid = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        grid.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 1000).print(grid)  # A pipe gets one line for each row.
