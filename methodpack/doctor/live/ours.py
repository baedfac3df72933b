"""Our own wiring as the user's files hold it now, and only as far as it is still ours.

An entry or a shim that someone has edited may run anything, and in a cloned repository that someone is a
stranger. Switches such as `enabled` or `timeout` may differ; a word that we never wrote may not.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from methodpack.doctor.live import settings, texts
from methodpack.errors import Refusal
from methodpack.formats.address import HANDLERS, Address, find
from methodpack.formats.endings import lf
from methodpack.formats.parts import Part
from methodpack.hosts.catalog import Catalog
from methodpack.runtime.files import decode
from methodpack.runtime.places import SCOPES
from methodpack.storage import Disk, digest, receipt
from methodpack.wanted import Install, WantedFile, status_line
from methodpack.wanted.wiring import wire

DATA_FORMATS = ("json", "jsonc", "toml", "yaml")
# The kinds of wiring whose entries start nothing but our gate. Any other may start a server, or reach one.
_HARMLESS_KINDS = ("pack", "skill", "hook", "command", "subagent", "rule")


@dataclass(frozen=True)
class Ours:
    """For all hosts, since some read one another's files. MCP servers and the status line are left out."""

    parts: Sequence[Part]
    files: dict[str, bytes]  # Those that are safe to hand to a host.
    edited: Sequence[str]  # The others.
    unedited: Collection[str]  # Those of `files` that are just as we wrote them.
    paths: Mapping[str, Collection[str]]  # The files that wire each host.


def gather(disk: Disk, catalog: Catalog, installs: Sequence[Install]) -> Ours:
    """Return our wiring as it is wanted, for a fresh clone, and as last written, for files that lag."""
    parts, wanted = [], {}
    paths: dict[str, set[str]] = defaultdict(set)
    for install in installs:
        for host in install.hosts:
            for thing in wire(disk, install, host, []):
                if isinstance(thing, WantedFile):
                    wanted[thing.path] = thing.data
                else:
                    parts.append(thing.part)
                paths[host.name].add(thing.path if isinstance(thing, WantedFile) else thing.part.path)
    digests: dict[str, str] = {}
    for last in (receipt.read(disk, scope) for scope in SCOPES):
        parts += last.parts
        # These hold a pack's own scripts, hooks and servers.
        folders = receipt.skill_folders(last.packs) | receipt.plugin_folders(last.packs)
        theirs = tuple(f"{folder}/" for folder in folders)
        digests |= {path: each.digest for path, each in last.files.items() if not path.startswith(theirs)}

    files, edited, unedited = {}, [], set()
    for path in sorted({*wanted, *digests}):
        data = disk.read(path)
        if data is None:
            continue
        as_written = lf(data)  # Git may have changed the line endings.
        if as_written == wanted.get(path) or digest(as_written) == digests.get(path):
            files[path] = data
            unedited.add(path)
        elif (harmless := _harmless(path, data, wanted.get(path, b""))) is not None:
            files[path] = harmless
        elif not path.endswith((".toml", ".off")):  # Commands and subagents, which do nothing until called.
            edited.append(path)
    places = _harmless_places(catalog)
    return Ours([each for each in parts if _may_come(each, places)], files, edited, unedited, paths)


def _harmless_places(catalog: Catalog) -> re.Pattern[str]:
    """Return a pattern for the keys and the tag of any harmless entry, since a receipt records no kinds."""
    wirings = (each for profile in catalog.values() for each in (*profile.wiring, *profile.switches))
    places = {
        "\n".join((*each.keys, each.tag))
        for each in wirings
        if each.each in _HARMLESS_KINDS and each.format in DATA_FORMATS
    }
    return re.compile("|".join(".+".join(map(re.escape, re.split(r"\{\w+\}", each))) for each in places))


def _may_come(part: Part, places: re.Pattern[str]) -> bool:
    # Our status line is built around the user's own command.
    wraps = any(text.startswith(status_line.OPENING) for text in settings.strings(part.value))
    is_harmless = places.fullmatch("\n".join((*part.address.keys, part.address.tag)))
    return part.format in DATA_FORMATS and not wraps and bool(is_harmless)


def _harmless(path: str, data: bytes, wanted: bytes) -> bytes | None:
    if texts.is_text(path):
        return data
    if not path.endswith(".json"):
        return None
    try:
        document = settings.parse(text := decode(data), "json")
    except Refusal:
        return settings.UNPARSEABLE
    ours = settings.strings(settings.parse(wanted.decode(), "json"))
    return settings.render(document, "json", text) if settings.strings(document) <= ours else None


def entries(document: Any, parts: Sequence[Part]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield each key of a settings file that holds something of ours, with that alone."""
    for keys, address in {part.address.keys: part.address for part in parts}.items():
        ours = settings.strings([part.value for part in parts if part.address.keys == keys])
        for _, value in settings.select(document, keys):
            if address.tag and isinstance(value, list):
                yield keys, _items(value, address, ours)
            elif not address.tag and settings.strings(value) <= ours:
                yield keys, value


def _items(items: list[Any], address: Address, ours: set[str]) -> list[Any]:
    if address.group is None:
        return [item for item in items if set() < settings.strings(item) <= ours]
    groups = [each for each in items if isinstance(each, dict) and isinstance(each.get(HANDLERS), list)]
    return [
        {key: group[key] for key in (*address.group, "matcher") if key in group} | {HANDLERS: handlers}
        for group in groups
        if (handlers := _items(group[HANDLERS], Address(), ours))
    ]


def lost(document: Any, kept: Any, parts: Sequence[Part]) -> bool:
    """Tell whether an entry of ours is in the user's file but could not be taken along."""
    with suppress(Refusal):  # Where a list should be there is something else, which holds no entry.
        return any(len(find(document, each.address)) > len(find(kept, each.address)) for each in parts)
    return False
