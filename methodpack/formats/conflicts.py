"""The markers that git leaves in a file where two branches disagree."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.formats.patterns import regex

OPENING = b"<<<<<<< "
_LINES = regex(rb"[^\n]*\n|[^\n]+")
# A repository can choose longer markers, and git nests longer ones inside a conflict's base.
_MARKER = regex(rb"(?:\xef\xbb\xbf)?(<{7,}|\|{7,}|={7,}|>{7,})(?: ([^\r\n]*))?\r?\n?")


class Hunk(Struct, frozen=True):
    line: int
    start: int
    end: int
    texts: tuple[bytes, bytes | None, bytes]  # Ours, the base if git shows it, and theirs.
    labels: tuple[str, str, str]


def hunks(data: bytes) -> list[Hunk]:
    found: list[Hunk] = []
    sections: dict[bytes, tuple[str, list[bytes]]] = {}  # Of the hunk that is open, by their first sign.
    size = line = start = 0
    for number, each in enumerate(_LINES.finditer(data) if OPENING in data else (), 1):
        marker = _MARKER.fullmatch(each[0])
        sign = marker[1][:1] if marker and (not sections or len(marker[1]) == size) else b""
        label = (marker[2] or b"").decode(errors="replace") if marker else ""
        if marker and sign == b"<" and label:
            sections, size, line = {sign: (label, [])}, len(marker[1]), number
            start = each.start() + marker.start(1)
        elif sign == b">" and b"=" in sections:
            ours, base, theirs = sections[b"<"], sections.get(b"|"), sections[b"="]
            texts = b"".join(ours[1]), base and b"".join(base[1]), b"".join(theirs[1])
            found.append(Hunk(line, start, each.end(), texts, (ours[0], base[0] if base else "", label)))
            sections = {}
        elif sections and sign in (b"|", b"=") and sections.keys().isdisjoint((sign, b"=")):
            sections[sign] = (label, [])
        elif sections:
            next(reversed(sections.values()))[1].append(each[0])
    return found


def side(data: bytes, found: list[Hunk], index: int) -> bytes:
    """Return the file with one of each hunk's `texts` in its place."""
    for hunk in reversed(found):
        data = data[: hunk.start] + (hunk.texts[index] or b"") + data[hunk.end :]
    return data


def has_only_lines_of(data: bytes, versions: list[bytes]) -> bool:
    """Tell whether a file in conflict is as git made it, so that nobody has typed in it since."""
    known = {line.rstrip() for each in versions for line in _LINES.findall(each)}
    return all(line.rstrip() in known or _MARKER.fullmatch(line) for line in _LINES.findall(data))


@contextmanager
def explained(data: bytes | None, path: str, command: str) -> Iterator[None]:
    """Name the true cause where a file is refused because git has left a conflict in it."""
    try:
        yield
    except Refusal:
        if not (found := hunks(data or b"")):
            raise
        hint = f"Run `{command}`, which settles methodpack's own part and keeps the packs of both sides."
        raise Refusal("git has left a conflict here", hint, path=path, line=found[0].line) from None
