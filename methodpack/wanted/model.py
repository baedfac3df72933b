"""The wanted state."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from methodpack.formats.parts import Part
from methodpack.packs.model import Content


class WantedFile(NamedTuple):
    pack: str
    path: str
    data: bytes
    executable: bool = False
    in_skill: bool = False
    other_path: str = ""  # Where it lies in another mode. It is moved from there, with the user's edits.
    variant: bytes | None = None  # Another rendering of ours, which is no edit of the user's.


class Claim(NamedTuple):
    """A name that only one entry of a host's may have."""

    kind: str  # In words for the user.
    name: str
    mark: str  # Words that only this pack's entry holds.
    key: str  # Where the name stands inside an entry. Empty when it is the entry's own key.
    other_files: tuple[str, ...]  # The host reads entries of the same scope from these too.


class WantedPart(NamedTuple):
    part: Part
    variants: tuple[Any, ...] = ()  # Other renderings of ours, which are no edit of the user's.
    preamble: str = ""  # What the file opens with if we make it.
    wraps: bool = False  # Built around what the user has there now, which `part.previous` holds.
    claim: Claim | None = None


Thing = WantedFile | WantedPart
Values = dict[str, Any]  # For the placeholders of a profile's wiring.


class SkillFolder(NamedTuple):
    pack: str
    skill: str
    path: str
    rivals: Mapping[str, str]  # Each file that would give a host a skill of this name, with that host.


class Wanted(NamedTuple):
    skills: Sequence[SkillFolder] = ()
    files: Sequence[WantedFile] = ()
    parts: Sequence[WantedPart] = ()
    generated: Mapping[str, Content | None] = {}  # Files in which no edit is kept. None removes one.
    old_links: Mapping[str, str] = {}  # Another installer's links that must make way, each for its pack.
    last_copies: Mapping[str, str] = {}  # Files whose carried text becomes the user's own, with that text.
    notes: Sequence[str] = ()
    plugins: Mapping[str, str] = {}  # The folders that hold a pack whole, each with its pack.


class Fate(NamedTuple):
    """What becomes of one kind of a pack's parts on one host."""

    kind: str  # In the plural.
    state: Literal["works", "converted", "partly", "left out", "not possible"]
    why: str = ""
