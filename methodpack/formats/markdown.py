"""The little Markdown that blocks depend on: what is code, and what a host would act on."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from methodpack.formats.patterns import regex
from methodpack.runtime.files import BOM

_LINE = regex(r"[^\n]*\n|[^\n]+")
_OPENING = regex(r"([ \t]*(?:(?:[-+*]|\d+[.)])[ \t]+)*)(`{3,}(?=[^`]*\Z)|~{3,})")
_IMPORT = r"""(?<![^\W_])(?<![@/\\])@(?=[\w./~])[^\s`]*[^\s`.,;:!?)\]*"']"""
# Each length of backtick run can cost a pass over its line, so very long runs open no code span.
_INLINE = regex(
    rf"\\[\\`]|(`{{1,8}})(?!`)[^\n]*?(?<!`)\1(?!`)|(?P<stray>`+)|(?P<comment><!--)|(?P<path>{_IMPORT})"
)


class Fence(NamedTuple):
    line: int
    run: str
    column: int
    # Inside a list item or indented code, and so over at the first line that is indented less.
    nested: bool


class Line(NamedTuple):
    number: int
    offset: int
    text: str
    is_code: bool
    open_fence: Fence | None


def scan(text: str) -> Iterator[Line]:
    """Each line with its ending, and the fence that is open after it."""
    fence = None
    for number, found in enumerate(_LINE.finditer(text, text.startswith(BOM)), 1):
        line = found[0]
        if fence and _closes(fence, line):
            fence = None
            yield Line(number, found.start(), line, True, None)
            continue
        if fence is None or (fence.nested and line.strip() and _depth(line) < fence.column):
            fence = _opens(number, line)
        yield Line(number, found.start(), line, fence is not None, fence)


def unclosed_fence(text: str) -> Fence | None:
    """The fence that would swallow an unindented line added to the text."""
    fence = None
    for line in scan(text):
        fence = line.open_fence
    return None if fence is None or fence.nested else fence


def defuse(text: str) -> str:
    """The text with no file imports, and with nothing left open that would take in what follows it."""
    parts = []
    for is_code, lines in groupby(scan(text), key=lambda line: line.is_code):
        run = "".join(line.text for line in lines)
        parts.append(run if is_code else _defuse_prose(run))
    text = "".join(parts)
    if fence := unclosed_fence(text):
        return text.removesuffix("\n") + f"\n{' ' * fence.column}{fence.run}\n"
    return text


def _opens(number: int, line: str) -> Fence | None:
    opening = _OPENING.match(line) if "```" in line or "~~~" in line else None
    if opening is None:
        return None
    lead = opening[1].expandtabs(4)
    return Fence(number, opening[2], len(lead), nested=len(lead) > 3 or bool(lead.strip()))


def _closes(fence: Fence, line: str) -> bool:
    run = line.strip()
    deepest = fence.column + 3 if fence.column > 1 else 3
    return run.startswith(fence.run) and not run.strip(fence.run[0]) and _depth(line) <= deepest


def _depth(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip(" "))


def _defuse_prose(prose: str) -> str:
    last_close = prose.rfind("-->")
    has_import = re.search(_IMPORT, prose) is not None

    def defused(found: re.Match[str]) -> str:
        if found["comment"] and found.end() > last_close:
            return "&lt;!--"
        # A stray backtick would pair with one of ours and leave the path outside the code span.
        if found["stray"] and has_import:
            return found[0].replace("`", "\\`")
        if found["path"]:
            before = " " if prose.endswith("`", 0, found.start()) else ""
            after = " " if prose.startswith("`", found.end()) else ""
            return f"{before}`{found[0]}`{after}"
        return found[0]

    return _INLINE.sub(defused, prose)
