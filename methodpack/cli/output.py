"""Printing."""

import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import typer

from methodpack.errors import Refusal

WIDEST = 110
PIPE_WIDTH = 1000  # A pipe gets one line for each row of a table.
# The characters by which a pack's or a repository's text could drive the terminal. Blanks are not among them.
_CONTROLS = dict.fromkeys((*range(0x09), *range(0x0E, 0x20), *range(0x7F, 0xA0)), "\ufffd")


def verbatim(text: str, colour: str | None = None, *, err: bool = False) -> None:
    typer.secho(text, fg=None if os.environ.get("NO_COLOR") else colour, err=err)


def say(text: str = "", colour: str | None = None, *, err: bool = False) -> None:
    """Print text. On a terminal, long lines break between words and control characters are replaced."""
    if (sys.stderr if err else sys.stdout).isatty():
        indents = ((line, " " * (len(line) - len(line.lstrip(" ")))) for line in text.split("\n"))
        text = "\n".join(_wrapped(line.lstrip(" "), indent) for line, indent in indents)
    verbatim(text, colour, err=err)


def paragraph(text: str, colour: str | None = None, lead: str = "") -> None:
    """Print text that is wrapped in a pipe too, with the lines hanging below `lead`."""
    verbatim(_wrapped(text, lead), colour)


def _wrapped(text: str, lead: str) -> str:
    """Return the text wrapped. Paths and `commands` stay in one piece, so that they can be copied."""
    text = text.translate(_CONTROLS)
    room = max(min(shutil.get_terminal_size().columns, WIDEST) - len(lead), 20)
    glued = re.sub(
        r"`[^`]+`", lambda span: span[0].replace(" ", "\0") if len(span[0]) < room else span[0], text
    )
    lines = textwrap.wrap(glued, room, break_long_words=False, break_on_hyphens=False)
    return lead + f"\n{' ' * len(lead)}".join(lines).replace("\0", " ")


def printable(text: str, keep: str = "") -> str:
    """Return what a pack or a model wrote with every unprintable character replaced, but those in `keep`."""
    return "".join(each if each.isprintable() or each in keep else "\ufffd" for each in text)


def progress(text: str) -> None:
    say(f"{text}...", err=True)


def refusal(error: Refusal) -> None:
    say(printable(f"Error: {error}", keep="\n"), "red", err=True)
    if error.hint:
        say(printable(error.hint, keep="\n"), err=True)
    if "--json" in sys.argv:
        as_json({"ok": False, "error": str(error), "fix": error.hint})


def as_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def short(text: str, home: str) -> str:
    return text.replace(f"{home}/", "~/")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [[cell.translate(_CONTROLS) for cell in line] for line in (headings, *rows)]
    widths = [max(map(len, column)) for column in zip_longest(*lines, fillvalue="")]
    plain = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPE_WIDTH
    if all(each.isascii() and each.isprintable() and len(each) <= room for each in plain):
        typer.secho(plain[0], bold=None if os.environ.get("NO_COLOR") else True)
        for each in plain[1:]:
            verbatim(each)
        return
    # Rich folds cells and knows the width of every character, but takes longer to load than `status` runs.
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    grid = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in lines[1:]:
        grid.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else PIPE_WIDTH).print(grid)
