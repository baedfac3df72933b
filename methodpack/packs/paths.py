"""The paths by which a pack's text points at its own files, wherever it expects to be installed."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache

from msgspec import Struct

from methodpack.formats.patterns import regex
from methodpack.packs.model import Component, Pack
from methodpack.packs.tree import contained
from methodpack.runtime.places import ancestors

ROOT = "${CLAUDE_PLUGIN_ROOT}"
SKILL = "${CLAUDE_SKILL_DIR}"
_POINTER = regex(
    r"(?:(?P<root>\$\{CLAUDE_PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b)"
    r"|(?P<own>\$\{CLAUDE_SKILL_DIR\})"
    r"|(?:(?P<home>~|\$HOME|\$\{HOME\})/|(?<![\w./~}-])(?:\./)?)"
    r"\.(?:claude|codex|agents|gemini|cursor|config/opencode)/(?:skills|plugins)/(?P<name>[\w-]+))"
    r"(?P<rest>(?:/[\w@.-]*[\w-])*)"
)


class Pointer(Struct, frozen=True):
    written: str  # Up to the folder of the plugin or skill, without `rest`.
    rest: str  # The path below that folder, with a slash in front, or nothing.
    skill: str  # The skill whose folder is meant. Empty for the plugin's.
    resolves: bool

    @property
    def is_variable(self) -> bool:
        """Tell whether Claude Code fills it in, as opposed to a path that is spelt out."""
        return "CLAUDE_" in self.written

    @property
    def home(self) -> str:
        """How it spells the home folder, if it starts there."""
        first = self.written.partition("/")[0]
        return first if first in ("~", "$HOME", "${HOME}") else ""


class Map(Struct, frozen=True):
    """What a pack's text can point at."""

    names: tuple[str, ...]  # Those by which the pack may know itself.
    skills: Mapping[str, str]  # Each skill's folder in the plugin, by the skill's name.
    exists: Callable[[str], bool]  # Whether the plugin has a file or folder.

    def pointers(self, data: bytes, skill: str = "") -> Iterator[Pointer]:
        """Yield what a file points at. `skill` is the one that the file belongs to."""
        for found in _POINTER.finditer(_text(data)):
            if pointer := self._pointer(found, skill):
                yield pointer

    def redirect(self, data: bytes, skill: str, folder: Callable[[Pointer], str]) -> bytes:
        """Return the file with each pointer that resolves starting at the folder that is given for it."""

        def moved(found: re.Match[str]) -> str:
            pointer = self._pointer(found, skill)
            return folder(pointer) + pointer.rest if pointer and pointer.resolves else found[0]

        return _POINTER.sub(moved, text).encode(errors="surrogateescape") if (text := _text(data)) else data

    def _pointer(self, found: re.Match[str], own: str) -> Pointer | None:
        name, rest = found["name"], found["rest"]
        owners = [""] if found["root"] else [own] if found["own"] and own else []
        owners += [each for each, path in self.skills.items() if name in (each, path.rpartition("/")[2])]
        owners += [""] if name in self.names else []
        written = found[0].removesuffix(rest)
        for owner in owners:
            path = contained(self.skills.get(owner, ""), rest[1:])
            if path is not None and self.exists(path):
                return Pointer(written, rest, owner, True)
        return Pointer(written, rest, owners[0], False) if owners else None


def _text(data: bytes) -> str:
    """Return the text to search, which is none for the many files that plainly point nowhere."""
    return data.decode(errors="surrogateescape") if may_point(data) else ""


@lru_cache(maxsize=2**15)  # Each file is asked about for each of its copies.
def may_point(data: bytes) -> bool:
    return (b"CLAUDE_" in data or b"/skills/" in data or b"/plugins/" in data) and b"\0" not in data


def map_of(pack: Pack) -> Map:
    @cache
    def paths() -> set[str]:
        return {
            each[1:] for path in {**pack.plugin_files(), **pack.support} for each in ancestors(f"/{path}")
        }

    return Map(pack.known_as, {each.name: each.path for each in pack.skills}, lambda path: path in paths())


def manuals(pack: Pack) -> list[str]:
    """Return the plugin's Markdown that no component points at and no host loads, such as its README."""
    plugin, files = map_of(pack), (one for each in pack.all_components for one in each.files.values())
    named = {each.rest for file in files for each in plugin.pointers(file.data) if not each.skill}
    loaded = ("/output-styles/", "/workflows/", *named)
    return [name for name in pack.root if name.endswith(".md") and not f"/{name}".startswith(loaded)]


def unresolved(pack: Pack, components: Iterable[Component]) -> Iterator[tuple[str, str]]:
    """Yield each path to the pack's own files that leads nowhere, with the component or code that has it."""
    texts = [(each.key, each.text, each.name if each.kind == "skill" else "") for each in components]
    texts += (("its hooks and servers", command, "") for command in pack.commands_run())
    plugin = map_of(pack)
    for where, text, skill in texts:
        lost = (
            each.written + each.rest for each in plugin.pointers(text.encode(), skill) if not each.resolves
        )
        yield from ((where, path) for path in dict.fromkeys(lost))
