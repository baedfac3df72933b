"""Our blocks in .git/info/exclude, which keep what is this user's alone out of git's sight.

All worktrees of a repository share that file, so each has blocks of its own.
"""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.formats import blocks, parts
from methodpack.formats.address import Address
from methodpack.formats.parts import Part
from methodpack.formats.patterns import regex
from methodpack.intent import overlays
from methodpack.intent.lockfile import lock_file
from methodpack.runtime.places import Places, git_root, inside, slashed
from methodpack.runtime.repositories import own_folder, shared_folder
from methodpack.storage import Disk, Policy, Receipt, receipt
from methodpack.wanted.in_git import is_personal
from methodpack.wanted.install import Install
from methodpack.wanted.model import Wanted, WantedPart
from methodpack.wanted.plugin_folders import all_folders
from methodpack.wanted.skills import copies

_OF_A_WORKTREE = regex(r"(?m)^# methodpack:((?:local|personal)-([a-z0-9-]+)):begin")


def personal_block(disk: Disk, paths: Iterable[str]) -> list[WantedPart]:
    """Return the block that hides the files which the project scope writes for this user alone."""
    return _ignoring(disk, paths, (), keep=False, name="personal")


def ignore_block(
    disk: Disk, installs: Sequence[Install], wanted: Wanted, last: Receipt, policy: Policy
) -> list[WantedPart]:
    """Return the block that hides what the scope adds. A file with the user's own text stays in sight."""
    places = disk.places
    made = {path for path, shared in last.shared.items() if shared.original is None}
    in_project = receipt.read(disk, "project").shared

    def only_ours(part: Part) -> bool:
        if disk.real(part.path) in in_project:
            return is_personal(part.path)
        text = disk.text(part.path)
        if part.format == "block":
            return not blocks.without_blocks(text or "").strip()
        return text is None or disk.real(part.path) in made or bool(policy.adopt)

    config, overlaid = places.config_file("local"), overlays.folder(places, "local")
    paths = {
        *(folder for each in installs for folder in _folders(each)),
        *(file.path for file in wanted.files),
        *(each.part.path for each in wanted.parts if only_ours(each.part)),
        *(places.card_file("local", each.name) for each in installs),
        *([lock_file(places, "local")] if installs else []),
        *([overlaid] if disk.files_below(overlaid) else []),
        *([config] if disk.entry(config) and (installs or not policy.held) else []),
    }
    written = [part.value for part in last.parts if part.format == "ignore"]
    return _ignoring(disk, paths, written, keep=bool(policy.held))


def has_local_block(disk: Disk) -> bool:
    """Tell whether the local scope has written here. The block moves with the checkout, unlike a receipt."""
    if not git_root(disk.places.project):
        return False
    part = _empty_block(disk.places, "local")
    return bool(parts.read(disk.text(part.path) or "", part))


def without_removed_worktrees(disk: Disk) -> dict[str, str]:
    """Return the file's text, by its path, if it has blocks of worktrees that git no longer knows.

    They would go on hiding files in the other checkouts. Lines that no receipt shows to be ours stay.
    """
    if not git_root(disk.places.project):
        return {}
    shared, path = shared_folder(disk.places.project), _empty_block(disk.places, "local").path
    before = text = ""
    with suppress(Refusal, OSError):  # A command that needs this file, or that receipt, reports it.
        before = text = disk.text(path) or ""
        worktrees = os.listdir(f"{shared}/worktrees") if os.path.isdir(f"{shared}/worktrees") else []
        present = set(map(_worktree_name, [shared, *worktrees]))
        if gone := {tag for tag, name in _OF_A_WORKTREE.findall(text) if name not in present}:
            written = (part for each in receipt.others(disk, "user") for part in each.parts)
            for part in (each for each in written if each.address.tag in gone):
                if disk.real(part.path) == disk.real(path):
                    text = _without(text, part)
    return {path: text} if text != before and _is_writable(disk.real(path)) else {}


def _is_writable(path: str) -> bool:
    """Tell whether the file can be replaced. Agents' sandboxes often make .git read-only."""
    return bool(os.stat(path).st_mode & 0o222) and os.access(os.path.dirname(path), os.W_OK)


def _without(text: str, part: Part) -> str:
    lines = "".join(parts.read(text, part)).splitlines(keepends=True)
    own = "".join(line for line in lines if line not in part.value.splitlines(keepends=True))
    return blocks.dissolve(text, parts.markers_of(part), own)


def _folders(install: Install) -> list[str]:
    whole = all_folders(install)
    return [
        *whole,
        *(each.folder for each in copies(install) if not any(inside(each.folder, one) for one in whole)),
    ]


def _ignoring(
    disk: Disk, paths: Iterable[str], written: Sequence[str], keep: bool, name: str = "local"
) -> list[WantedPart]:
    """Return the block with these paths. With `keep` the `written` lines stay, for a held pack."""
    places = disk.places
    relative = {slashed(os.path.relpath(disk.real(path), places.project)) for path in paths}
    if not (relative or keep) or not git_root(places.project):
        return []
    part = _empty_block(places, name)
    lines = ["/" + re.sub(r"([][*?\\ ])", r"\\\1", path) + "\n" for path in sorted(relative)]
    for body in written or parts.read(disk.text(part.path) or "", part) if keep else ():
        lines = sorted({*lines, *body.splitlines(keepends=True)})
    return [WantedPart(replace(part, value="".join(lines)))] if lines else []


def _empty_block(places: Places, name: str) -> Part:
    own = own_folder(places.project)
    tag = name if own == f"{places.project}/.git" else f"{name}-{_worktree_name(own)}"
    return Part("", f"{shared_folder(places.project)}/info/exclude", "ignore", Address(tag=tag), "")


def _worktree_name(git_folder: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", os.path.basename(git_folder).lower())
