"""Tracing the user's edits of hosts' copies back to the pack's own files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.formats.endings import lf, same
from methodpack.intent import overlays
from methodpack.intent.overlays import OverlayFile
from methodpack.packs.model import Component
from methodpack.packs.tree import is_junk
from methodpack.reconcile.merge import merge
from methodpack.storage import Deviation, Disk
from methodpack.wanted import Install, WantedFile
from methodpack.wanted.skills import copies
from methodpack.wanted.wiring import wire


class RivalEdits(Refusal):
    """An edit cannot be merged into the one file that an overlay has for all hosts."""


class CopyEdit(NamedTuple):
    path: str
    name: str  # In the overlay.
    mine: bytes
    written: bytes | None  # What we wrote there, which may be converted. None for a file that was added.


def edits_of(disk: Disk, install: Install, deviations: Sequence[Deviation]) -> Iterator[CopyEdit]:
    edited = {each.path: each for each in deviations if (each.kind, each.pack) == ("edited", install.name)}
    for copy in (each for each in copies(install) if each.skill in install.skills):
        is_ours = disk.real(copy.folder) == disk.unfollowed(copy.folder)
        for inner in disk.files_below(copy.folder) if is_ours else ():
            path, name = f"{copy.folder}/{inner}", overlays.name_of(copy.skill, inner)
            if path in edited:
                yield CopyEdit(path, name, edited[path].mine, edited.pop(path).new)
            elif inner not in copy.files and not _is_clutter(inner):
                disk.confine(install.scope, path)
                yield CopyEdit(path, name, disk.read(path) or b"", None)
    for component in install.components if edited else ():
        for path in edited.keys() & _places_of(disk, install, component):
            name = overlays.name_of(component, component.main)
            yield CopyEdit(path, name, edited[path].mine, edited[path].new)


def _is_clutter(path: str) -> bool:
    return any(is_junk(each) or each.startswith(".") for each in path.split("/"))


def _places_of(disk: Disk, install: Install, component: Component) -> set[str]:
    """Return the files that a command, subagent or rule becomes: those that are not there without it."""

    def paths(components: Sequence[Component]) -> set[str]:
        part = replace(install, components=components, skills=())
        wired = (thing for host in part.hosts for thing in wire(disk, part, host, []))
        return {
            *(each.path for each in wired if isinstance(each, WantedFile)),
            *(f"{each.folder}/SKILL.md" for each in copies(part)),
        }

    unconverted = {f"{each}/{component.main}" for each in install.folders(component)}
    return (paths([component]) - paths([])) | unconverted


def gathered(disk: Disk, install: Install, edits: Sequence[CopyEdit]) -> dict[str, OverlayFile | None]:
    """Return the overlay's files with the edits in them, less what was converted or added for each host."""
    overlay, now = overlays.read(disk, install.scope, install.name), overlays.shipped(install.member.pack)
    for path, name, mine, written in edits:
        so_far = overlay.get(name) or OverlayFile(now.get(name, b""), now.get(name))
        before = written or b""
        merged = mine if same(before, so_far.mine) else merge(before, mine, so_far.mine, disk.places.env)
        if merged is None:
            cause = "this edit collides with another copy's, or with lines made for this host"
            hint = "Name the copies to take, as in `methodpack overlay save PACK PATH`, or edit other lines."
            raise RivalEdits(cause, hint, path=path)
        overlay[name] = so_far._replace(mine=merged if b"\r\n" in (so_far.base or b"") else lf(merged))
    if edits:
        _refuse_unloadable(install, overlay, edits)
    return {name: None if overlay[name].mine == now.get(name) else overlay[name] for _, name, _, _ in edits}


def _refuse_unloadable(
    install: Install, overlay: Mapping[str, OverlayFile], edits: Sequence[CopyEdit]
) -> None:
    """Refuse an edit that would leave the whole pack unreadable, and name the copy that has it."""
    try:
        overlays.applied(install.member.pack, overlay, "")
    except Refusal as error:
        edit = next((each for each in edits if error.path == f"/{each.name}"), edits[0])
        line = error.line if same(edit.mine, overlay[edit.name].mine) else None
        raise Refusal(error.cause, error.hint, path=edit.path, line=line) from None
