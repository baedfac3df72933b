"""Our marked section of a file that the user also writes in."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.formats import markdown
from methodpack.formats.lines import Splice, newline, splice, split_bom
from methodpack.formats.markdown import Line
from methodpack.formats.memo import remembered
from methodpack.formats.patterns import regex

_OUR_MARKER = regex(r"<!-- methodpack:([a-z0-9._-]+):(?:begin|end) -->")
_LOOKALIKE = regex(r"<(?=!--\s*(?:methodpack:|aegis-routing-|contextrelay:))", re.I)


class Markers(NamedTuple):
    begin: str
    end: str


def markers(name: str) -> Markers:
    return Markers(f"<!-- methodpack:{name}:begin -->", f"<!-- methodpack:{name}:end -->")


def read(text: str, markers: Markers) -> str | None:
    """The lines between the markers, with LF endings."""
    pair = _locate(text, markers)
    if pair is None:
        return None
    begin, end = pair
    return text[_after(begin) : end.offset].replace("\r\n", "\n")


def span(text: str, markers: Markers) -> tuple[int, int] | None:
    """From the first character of the begin marker to just past the last one of the end marker."""
    pair = _locate(text, markers)
    if pair is None:
        return None
    begin, end = pair
    return _after(begin) - len(begin.text.lstrip()), end.offset + len(end.text.rstrip())


def put(text: str, markers: Markers, body: str, replacing: Markers | None = None) -> str:
    """Write the block in place if it is there, else in place of `replacing`, else at the end."""
    body = re.sub(r"\r+\n", "\n", body if not body or body.endswith("\n") else body + "\n")
    if read(text, markers) == body:
        return text
    block = f"{markers.begin}\n{body}{markers.end}"
    _check_body(block, markers)
    if pair := _locate(text, markers):
        return splice(text, [Splice(_after(pair[0]), pair[1].offset, body)])
    if replacing and (old := span(text, replacing)):
        return splice(text, [Splice(*old, block)])
    if fence := markdown.unclosed_fence(text):
        cause = "this code fence is never closed, so anything added would land inside it"
        raise Refusal(cause, f"Close it with a line that holds only {fence.run}.", line=fence.line)
    separator = "\n" if split_bom(text)[1] else ""
    return splice(text, [Splice(len(text), len(text), f"{separator}{block}\n")])


def drop(text: str, markers: Markers) -> str:
    return drop_all(text, [markers])


def drop_all(text: str, markers: Iterable[Markers]) -> str:
    length = len(text)
    for begin, end in sorted(filter(None, [_locate(text, each) for each in markers])):
        gone = length - len(text)
        above, below = text[: begin.offset - gone], text[_after(end) - gone :]
        # Appending added one line ending above the block. It stays only where two lines would join.
        if not below or below.startswith(("\n", "\r\n")) or split_bom(above)[1].endswith(("\n\n", "\n\r\n")):
            ending = newline(begin.text)
            above = above.removesuffix(ending if above.endswith(ending) else "\n")
        text = above + below
    return text


def dissolve(text: str, markers: Markers, lines: str) -> str:
    """Put plain `lines` where the block is."""
    found = span(text, markers)
    if found is None or not lines.strip():
        return drop(text, markers)
    return splice(text, [Splice(*found, lines.removesuffix("\n"))])


def add_below(text: str, markers: Markers, lines: str) -> str:
    """Put plain `lines` after the block, as a paragraph of their own."""
    _, end = span(text, markers) or (0, len(text))
    return splice(text, [Splice(end, end, "\n\n" + lines.strip("\n"))])


def names(text: str) -> list[str]:
    """The name in each of our markers, in order. A damaged pair is listed, and `read` refuses it."""
    if not _OUR_MARKER.search(text):
        return []
    found = (_OUR_MARKER.fullmatch(word) for word, _ in _lines_like(text, "<"))
    return list(dict.fromkeys(marker[1] for marker in found if marker))


def without_blocks(text: str) -> str:
    return drop_all(text, map(markers, names(text)))


def as_text(body: str) -> str:
    """Make a pack's text safe as a block body. Ordinary text is unchanged."""
    # In code too: the tools that wrote the legacy markers look for them as substrings.
    return markdown.defuse(_LOOKALIKE.sub("&lt;", body))


def _after(line: Line) -> int:
    return line.offset + len(line.text)


def _locate(text: str, markers: Markers) -> tuple[Line, Line] | None:
    if markers.begin not in text and markers.end not in text:
        return None
    lines = _lines_like(text, markers.begin[0])
    own = [line for word, line in lines if word in markers]
    if not own:
        return None
    if tuple(line.text.strip() for line in own) != markers:
        raise _damaged(own, markers)
    begin, end = own
    between = ((word, line) for word, line in lines if begin.number < line.number < end.number)
    if inside := [line for word, line in between if _OUR_MARKER.fullmatch(word)]:
        cause = f"another block's marker is inside the block on lines {begin.number} to {end.number}"
        raise Refusal(cause, "Move one block out of the other.", line=inside[0].number)
    return begin, end


@remembered
def _lines_like(text: str, opening: str) -> list[tuple[str, Line]]:
    """Return the lines outside code that could be markers, each with its bare text."""
    lines = ((line.text.strip(), line) for line in markdown.scan(text) if not line.is_code)
    return [(word, line) for word, line in lines if word.startswith((opening, "<!--"))]


def _damaged(found: list[Line], markers: Markers) -> Refusal:
    kinds = {markers.begin: "begin", markers.end: "end"}
    places = ", ".join(f"{kinds[line.text.strip()]} on line {line.number}" for line in found[:8])
    return Refusal(
        f"the block's markers are not one ordered pair ({places})",
        f"Keep one {markers.begin} and one {markers.end} below it, outside code fences, or remove them all.",
        line=found[0].number,
    )


def _check_body(block: str, markers: Markers) -> None:
    try:
        _locate(block, markers)
    except Refusal:
        cause = "the block's text holds a marker or leaves a code fence open"
        raise Refusal(cause, "Mend the template that it comes from.") from None
