"""Finding a text in a request, whatever the host has wrapped it in or done to its characters."""

import html
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

TELLING = 24  # A shorter line, such as a heading, may be there by chance.
# Hosts drop comments, replace imports and fill in variables, so those are no evidence either way.
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_REWRITTEN = re.compile(r"(?:^|\s)@\S|\$\{|\$ARGUMENTS|\{\{")


class Arrival(NamedTuple):
    times: int  # Whole copies.
    found: int  # Characters of the lines that are there,
    size: int  # and of all its lines.
    cut: bool


def plain(line: str) -> str:
    # Twice, since a host may escape what we have escaped.
    return " ".join(html.unescape(html.unescape(line)).replace("\ufeff", "").split())


def lines_of(text: str) -> list[str]:
    lines = map(plain, _COMMENT.sub("\n", text).splitlines())
    return [line for line in lines if line and not _REWRITTEN.search(line)]


class Sent:
    """The text of a request."""

    def __init__(self, text: str) -> None:
        self.lines = [line for line in map(plain, text.splitlines()) if line]
        self.text = "\n".join(self.lines)
        self._whole_lines = set(self.lines)

    def arrival(self, text: str, elsewhere: Collection[str] = ()) -> Arrival:
        """Return how much of a text is here. Lines that are `elsewhere` too say nothing of this one."""
        every = lines_of(text)
        lines = list(dict.fromkeys(line for line in every if line not in elsewhere))
        there = [line in self._whole_lines or line in self.text for line in lines]
        found = sum(len(line) for line, present in zip(lines, there, strict=True) if present)
        size = sum(map(len, lines))
        if all(there):
            own = "\n".join(every)
            longest = sorted(lines, key=len)[-20:]
            times = min((self.text.count(line) // own.count(line) for line in longest), default=0)
            return Arrival(max(times, bool(lines)), found, size, False)
        opening = next((line for line in lines if len(line) >= TELLING), lines[0])
        return Arrival(0, found, size, opening[:200] in self.text or found > size / 2)

    def characters(self, texts: Iterable[str], pattern: re.Pattern[str]) -> int:
        """Return the size of the lines that match `pattern` or hold a line of `texts`."""
        wanted = {line for text in texts for line in lines_of(text)}
        telling = [line for line in wanted if len(line) >= TELLING]
        return sum(
            len(line) + 1
            for line in self.lines
            if line in wanted or pattern.search(line) or any(each in line for each in telling)
        )
