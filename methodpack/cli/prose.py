"""Printing text that is longer than a line."""

import re
import shutil
import textwrap

from methodpack.cli.output import say

WIDEST = 110


def _wrapped(text: str, lead: str = "") -> list[str]:
    """Lines that hang below `lead`. Paths and `commands` stay in one piece, so that they can be copied."""
    width = min(shutil.get_terminal_size().columns, WIDEST)
    room = width - len(lead)
    glued = re.sub(
        r"`[^`]+`", lambda span: span[0].replace(" ", "\0") if len(span[0]) < room else span[0], text
    )
    lines = textwrap.wrap(glued, max(room, 20), break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def paragraph(text: str, colour: str | None = None, lead: str = "") -> None:
    for number, line in enumerate(_wrapped(text, lead)):
        say(f"{' ' * len(lead) if number else lead}{line}", colour)
