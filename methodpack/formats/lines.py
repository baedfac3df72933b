"""Line endings and line boundaries of a text that is being edited."""

import re

from methodpack.runtime.files import BOM


def newline(text: str) -> str:
    """The ending of the first line, which appending to the text cannot change."""
    first = text.find("\n")
    return "\r\n" if first > 0 and text[first - 1] == "\r" else "\n"


def split_bom(text: str) -> tuple[str, str]:
    return (BOM, text[1:]) if text.startswith(BOM) else ("", text)


def number_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def next_line(text: str, offset: int) -> int:
    """Where the line after the one at `offset` starts, or the end of the text."""
    return text.find("\n", offset) + 1 or len(text)


def indent_at(text: str, offset: int) -> str:
    lead = text[line_start(text, offset) : offset]
    return lead[: len(lead) - len(lead.lstrip(" \t"))]


def without_final_newline(text: str) -> str:
    return text[:-2] if text.endswith("\r\n") else text.removesuffix("\n")


def insert_lines(text: str, offset: int, lines: str) -> str:
    """Insert LF-ended `lines` at the start of a line. A text without a final newline stays without."""
    ending = newline(text)
    lines = re.sub(r"\r?\n", ending, lines)
    if offset == len(text) and text and not text.endswith("\n"):
        return text + ending + without_final_newline(lines)
    return text[:offset] + lines + text[offset:]


def remove_lines(text: str, start: int, end: int) -> str:
    """The inverse of `insert_lines`."""
    if end == len(text) and not text.endswith("\n"):
        return without_final_newline(text[:start])
    return text[:start] + text[end:]
