"""Checks of a host's own settings, which its profile lists."""

from collections.abc import Iterator, Mapping
from typing import Any

from methodpack.doctor.check import Check
from methodpack.hosts.host import Host
from methodpack.hosts.profile import Pitfall
from methodpack.intent import modes
from methodpack.runtime.files import BOM
from methodpack.runtime.placeholders import fill
from methodpack.runtime.shapes import as_list
from methodpack.storage import Disk
from methodpack.wanted import Install, WantedFile
from methodpack.wanted.instruction_files import read_setting
from methodpack.wanted.wiring import wire


def avoided(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    here = modes.narrowing(disk, install.name)
    shown = bool(install.skills) and not (install.stored.strict or here.disabled)
    at_stake = {
        "hooks": bool(install.own_events(host)),
        "skills": shown,
        "project-block": shown and install.scope != "user",
    }
    shared = {"home": host.home, "pack": install.name, "project": disk.places.project}
    for pitfall in (each for each in host.profile.pitfalls if at_stake[each.breaks]):
        cases = [shared]
        if pitfall.breaks == "skills" and any(name in str(pitfall) for name in ("{skill}", "{folder}")):
            cases = [
                shared | {"skill": each.folder, "folder": install.skill_folder(host, each)}
                for each in install.skills
                if not (install.is_hidden(each) or install.is_native(host) or here.hides(each))
            ]
        for values in cases:
            path, found = read_setting(disk, host, pitfall, values)
            if path and _is_in(pitfall, found, values):
                yield Check(
                    "settings", pitfall.severity, f"{path}: {fill(pitfall.effect, values)}", pitfall.fix
                )


def _is_in(pitfall: Pitfall, found: Any, values: Mapping[str, str]) -> bool:
    items, bad = as_list(found), fill(pitfall.holds, values)
    tables = [item for item in items if isinstance(item, dict)]
    if pitfall.only_keys:
        return any(table.keys() - set(pitfall.only_keys) for table in tables)
    if isinstance(bad, dict):
        return any(all(table.get(key) == value for key, value in bad.items()) for table in tables)
    return bad in items


def without_bom(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    wired = [thing.part for thing in wire(disk, install, host, []) if not isinstance(thing, WantedFile)]
    for path in sorted({part.path for part in wired if part.format in ("json", "jsonc")}):
        if (disk.text(path) or "").startswith(BOM):
            breaks = host.profile.bom_breaks
            who = "this host rejects" if breaks else "some hosts reject"
            detail = f"{path} starts with a byte order mark, which {who}"
            yield Check("encoding", "error" if breaks else "warning", detail, "Save it as UTF-8 without one.")
