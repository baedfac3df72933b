"""The card that tells a pack's hooks all that they need, so that they render and search for nothing."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from methodpack.formats.endings import lf
from methodpack.formats.parts import Part
from methodpack.hosts.host import Host
from methodpack.hosts.reading import files_read
from methodpack.intent.choices import fingerprint
from methodpack.intent.modes import StoredMode
from methodpack.packs.model import SKILLS_ONLY, Content
from methodpack.runtime.activation import MODES
from methodpack.runtime.gate import FORMAT
from methodpack.storage import Disk, digest
from methodpack.wanted import dialects, launcher
from methodpack.wanted.blocks import block_state
from methodpack.wanted.install import Install
from methodpack.wanted.instruction_files import view_of
from methodpack.wanted.model import Wanted
from methodpack.wanted.plugin_folders import all_folders, plugin_files
from methodpack.wanted.servers import name_on_hosts
from methodpack.wanted.skills import copies, skill_files


def card_digest(disk: Disk, scope: str, pack: str) -> str | None:
    data = disk.read(disk.places.card_file(scope, pack))
    return None if data is None else digest(lf(data))


def card_text(disk: Disk, install: Install, wiring: Wanted, parts: Sequence[Part]) -> bytes:
    """Return the card. One that a formatter has laid out anew stays as it is."""
    card: dict[str, object] = {
        "format": FORMAT,
        "pack": install.name,
        **_stamp(install, install.stored),
        "settings": install.pack.settings,
        "rendered": install.stored.settings,
        "rules": install.texts.rules if install.skills else {},
        "slim": install.texts.slim if install.skills else {},
        "index": install.texts.index if install.skills else "",
        "code": install.hook_code,
        **dialects.for_plugin(install),
        "hosts": {
            host.name: {
                "gate": install.has_gate(host),
                "block": _block_state(disk, install.name, host, parts),
                "entry": launcher.portable_path(disk.places, install.scope, install.entry_file(host)),
                **dialects.for_host(install, host),
                **_about_the_mode(install, host),
            }
            for host in install.hosts
        },
    }
    found = disk.read(disk.places.card_file(install.scope, install.name)) or b""
    old = parse_card(found)
    if install.pack.loader > 1:  # Cards are committed, so that of an older pin must not change.
        unchanged = all(old.get(key) == card[key] for key in ("content", "strict")) and "skills" in old
        card["skills"] = old["skills"] if unchanged else _skill_marks(disk, install)
        if install.pack.loader > SKILLS_ONLY and (outline := _outline(install)):
            marks = old.get("marks") if unchanged else None
            card |= {"outline": outline, "marks": marks or _further_marks(disk, install, wiring)}
        card["files"] = sorted(
            {mark(disk, {"": Content(each.data)}) for each in wiring.files if each.pack == install.name}
        )
    if old == parse_card(msgspec.json.encode(card)):
        return found
    return json.dumps(msgspec.to_builtins(card), indent=2, sort_keys=True).encode() + b"\n"


def _stamp(install: Install, stored: StoredMode) -> dict[str, object]:
    """Return the keys by which the card changes with every change to the pack's files."""
    mode, member = "off" if stored.disabled else stored.mode, install.member
    return {
        "content": fingerprint(member.pin.hash, mode, member.choice),
        "strict": stored.strict and not stored.disabled,
    }


def as_written(disk: Disk, install: Install) -> Install | None:
    """Return the install in the mode of its files, which a config that was edited by hand is ahead of.

    The result is None if the files are for another version or choice of the pack.
    """
    card = parse_card(disk.read(disk.places.card_file(install.scope, install.name)) or b"")
    modes = [install.stored, *(StoredMode(mode, False, install.stored.settings) for mode in MODES)]
    modes += [StoredMode("explicit", True, install.stored.settings, disabled) for disabled in (False, True)]
    found = next((each for each in modes if _stamp(install, each).items() <= card.items()), None)
    return found and (install if found is install.stored else replace(install, stored=found))


def _about_the_mode(install: Install, host: Host) -> dict[str, object]:
    profile = host.profile
    news = {
        "at_start": host.has_gate or profile.difference == "start",
        "lasts": profile.keeps_prompt_text,
        "bootstrapped": profile.bootstrap == "wiring" and install.has_bootstrap(host),
    }
    return {
        **({} if install.needs_index([host]) else {"index": False}),
        **({"news": news} if install.has_news(host) else {}),
    }


def parse_card(data: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(data, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}


def _skill_marks(disk: Disk, install: Install) -> dict[str, list[str]]:
    """Return digests by which the skills can be recognised when the receipt and the source are both gone."""
    marks: dict[str, set[str]] = {}
    for copy in copies(install):
        marks.setdefault(copy.skill.folder, set()).add(mark(disk, copy.files))
    return {name: sorted(each) for name, each in marks.items()}


def _outline(install: Install) -> dict[str, object]:
    """Return the names of what the pack has besides skills, which say where to look for it."""
    pack = install.pack
    outline = {
        "plugin": bool(pack.plugin),
        "root": pack.uses_root,
        "components": sorted(each.key for each in install.components),
        "events": sorted({each.event for each in pack.plugin_code.hooks}),
        "local": sorted(name_on_hosts(pack, each) for each in pack.all_servers if each.command),
        "remote": sorted(name_on_hosts(pack, each) for each in pack.all_servers if each.url),
    }
    return {key: value for key, value in outline.items() if value}


def _further_marks(disk: Disk, install: Install, wiring: Wanted) -> list[str]:
    """Return a digest of each of the plugin's folders, and of each entry in a host's settings."""
    files = [
        *plugin_files(install),
        *(file for each in copies(install) for file in skill_files(install, each)),
    ]
    folders = (
        {each.path.removeprefix(start): Content(each.data) for each in files if each.path.startswith(start)}
        for start in (f"{folder}/" for folder in all_folders(install))
    )
    entries = (each.part for each in wiring.parts if each.part.pack == install.name)
    return sorted(
        {
            *(mark(disk, each) for each in folders),
            *(mark_of_entry(each.value) for each in entries if isinstance(each.value, dict)),
        }
    )


def mark_of_entry(value: object) -> str:
    return digest(msgspec.json.encode(value, order="sorted", enc_hook=str))[:16]


def mark(disk: Disk, files: Mapping[str, Content]) -> str:
    """Return a short digest of these files, which is the same whatever their line endings."""
    digests = {path: disk.digest_of(lf(data) if b"\r" in data else data) for path, (data, _) in files.items()}
    return digest(msgspec.json.encode(digests, order="sorted"))[:16]


def _block_state(disk: Disk, pack: str, host: Host, parts: Sequence[Part]) -> str:
    """Return the state that the host finds, which after a conflict is not the one that was wanted."""
    read = files_read(host, view_of(disk))
    paths = (part.path for part in parts if (part.pack, part.format) == (pack, "block"))
    states = {block_state(disk, path, pack) for path in paths if disk.real(path) in read}
    return next((state for state in ("full", "slim") if state in states), "none")
