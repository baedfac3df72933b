"""Checks that all of a pack is installed, and that its paths lead somewhere."""

import os
from collections.abc import Iterator

from methodpack.doctor.check import Check
from methodpack.doctor.drift import SETTLE
from methodpack.formats.wording import some
from methodpack.hosts.host import Host
from methodpack.intent import modes
from methodpack.operations import overlays
from methodpack.operations.reach import reach
from methodpack.packs.paths import unresolved
from methodpack.storage import Disk
from methodpack.wanted import Install


def is_whole(install: Install) -> Iterator[Check]:
    if install.member.has_more:
        fix = f"`methodpack upgrade {install.name} --whole` brings in the rest, and keeps your edits."
        yield Check("parts", "warning", f"only the skills of the plugin {install.name} are installed", fix)


def overlay_fits(disk: Disk, install: Install) -> Iterator[Check]:
    for each in overlays.conflicts(disk, install):
        yield Check("overlay", "error", f"your overlay conflicts with {each.pack}: {each.path}", SETTLE)


def arrive(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    for kind, state, why in reach(install, host):
        if state in ("partly", "not possible"):
            detail = (
                f"{'not all' if state == 'partly' else 'none'} of the {kind} of {install.name} work: {why}"
            )
            yield Check("parts", "warning", detail, "Nothing is needed: the rest of the pack works there.")
        elif state == "left out" and kind in ("hooks", "servers") and install.pack.plugin:
            fix = f"None if you meant it. Else `methodpack upgrade {install.name} --allow-hooks`."
            yield Check("parts", "warning", f"the {kind} of {install.name} are left out: {why}", fix)


def paths_resolve(disk: Disk, install: Install) -> Iterator[Check]:
    """Report the paths to the pack's own files that lead nowhere, as the pack has them."""
    pack = install.pack
    missing = unresolved(pack, [*install.skills, *install.components])
    if found := [
        f"{path} in {where}" for where, path in missing if not os.path.exists(disk.places.expand(path))
    ]:
        detail = f"{install.name} names paths that it lacks: {some(found)}"
        yield Check(
            "paths", "warning", detail, "None if they are only examples. Else tell the pack's author."
        )


def hidden_exist(disk: Disk, install: Install) -> Iterator[Check]:
    for name in sorted(modes.narrowing(disk, install.name).hidden):
        if not any(each.is_named(name) for each in install.pack.all_components):
            detail = f"{modes.HIDDEN} has '{name}', and {install.name} has nothing of that name"
            yield Check("config", "warning", detail, f"`methodpack info {install.name}` lists the names.")
