"""Finding the user's edits in the folders and files that a tool copied out of a pack one by one."""

import os

from methodpack.errors import Refusal
from methodpack.importing import history
from methodpack.importing.apm_hooks import LEDGER
from methodpack.importing.changes import Changes, is_as_in
from methodpack.importing.folders import Files, read_folder
from methodpack.importing.found import Found
from methodpack.importing.sourcing import Sourced, skill_folders, skill_in
from methodpack.intent import overlays
from methodpack.packs.model import Skill
from methodpack.storage import Disk

_NEVER_COPIED = "metadata.json"  # By `npx skills`, though its hash covers it.
_KEEP = "Keep the package with apm."


def of_skill(disk: Disk, found: Found, sourced: Sourced) -> Changes:
    changes = Changes([skill := _skill(found, sourced, found.name)])
    if found.tool != "by-hand":  # Its links lead to the source itself.
        for copy in sorted(set(map(disk.real, found.copies))):
            _compare(disk, found, sourced, skill, copy, changes)
    return changes


def of_package(disk: Disk, found: Found, sourced: Sourced) -> Changes:
    """Return the changes of a whole pack, and refuse one that lacks some of what was installed from it."""
    pack = sourced.pack
    skills = {copy: _skill(found, sourced, os.path.basename(copy)) for copy in found.copies}
    changes = Changes(
        [*(each for each in pack.skills if each in skills.values() or not skills), *pack.components]
    )
    names = {name for each in pack.components for name in (each.name.rpartition(":")[2], _stem(each.main))}
    for path in found.files:
        if not (_stem(path) in names or (pack.plugin_code.hooks and "/hooks/" in path)):
            raise Refusal("is made from a kind of file that a pack cannot have", _KEEP, path=path)
        if os.path.lexists(path) and disk.real(path) not in found.untouched:
            raise Refusal("has your edits, in a form that apm converted", _KEEP, path=path)
    if not pack.plugin_code.hooks and any(path.endswith(LEDGER) for path in found.records):
        raise Refusal(f"methodpack finds none of the hooks of {found.source}", _KEEP)
    for copy, skill in skills.items():
        _compare(disk, found, sourced, skill, disk.real(copy), changes)
    return changes


def _stem(path: str) -> str:
    return os.path.basename(path).partition(".")[0]


def _skill(found: Found, sourced: Sourced, name: str) -> Skill:
    if (skill := skill_in(sourced.pack, name)) is None:
        raise Refusal(f"methodpack finds no skill {name} in {found.source}", _KEEP)
    return skill


def _compare(disk: Disk, found: Found, sourced: Sourced, skill: Skill, copy: str, changes: Changes) -> None:
    mine = read_folder(disk, copy)
    now = history.files_in(sourced.fetched.tree, skill_folders(sourced.pack).get(skill.name, ""))
    installed = now if sourced.is_exact or now == mine else _as_installed(disk, found, mine, now)
    base = installed or now
    edited = [
        inner
        for inner, (data, _) in mine.items()
        if f"{copy}/{inner}" not in found.untouched and not is_as_in(base.get(inner), data)
    ]
    for inner in edited:
        changes.add(overlays.name_of(skill, inner), f"{copy}/{inner}", mine[inner].data, base.get(inner))
    if installed is None and edited:
        changes.note_unknown_base(found)
    elif base != now:
        changes.notes.append(f"{found.name} has changed at its source, and is taken as it is now.")
    if installed and (gone := sorted(installed.keys() & skill.files.keys() - {*mine, _NEVER_COPIED})):
        changes.notes.append(f"{found.name} gets back {', '.join(gone)}, since an overlay cannot delete.")


def _as_installed(disk: Disk, found: Found, mine: Files, now: Files) -> Files | None:
    """Return the skill as the tool copied it, if its hash leads there."""
    whole = {name: each for name, each in now.items() if os.path.basename(name) == _NEVER_COPIED} | mine
    known = next((each for each in (now, whole) if history.has_hash(each, found.folder_hash)), None)
    return known or history.version_with_hash(found.source, found.folder, found.folder_hash, disk.places.env)
