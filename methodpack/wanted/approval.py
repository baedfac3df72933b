"""The hooks that a host skips until the user approves them. We only ever read that record."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from methodpack.errors import naming
from methodpack.formats import parts
from methodpack.formats.address import routes, strings_in, value_at
from methodpack.formats.parts import Part
from methodpack.hosts.host import Host
from methodpack.storage import Disk
from methodpack.wanted.install import Install
from methodpack.wanted.instruction_files import read_setting
from methodpack.wanted.launcher import is_windows
from methodpack.wanted.model import Thing, WantedFile
from methodpack.wanted.spellings import other_home
from methodpack.wanted.wiring import wire

DEFAULT_TIMEOUT = 600
RENEW = (
    "`methodpack sync --scope user --renew-commands` rewrites them for this machine. "
    "If the other is still in use, first stop sharing that file with it."
)


def unapproved(disk: Disk, install: Install, host: Host) -> dict[str, str]:
    """Return our events whose hooks the host skips, each with the host's name for it."""
    if host.profile.hooks.approval is None or not install.events(host):
        return {}
    _, records = read_setting(disk, host, host.profile.hooks.approval, {})
    hooks = _hooks(wire(disk, install, host, [], only="hook"))
    table = records if isinstance(records, dict) else {}
    return {
        part.address.tag.split()[0]: part.address.keys[-1]
        for part in hooks
        if other_home(disk, strings_in(part.value)) or _is_skipped(disk, part, table)
    }


def stranded(disk: Disk, host: Host, things: Iterable[Thing]) -> str:
    """Return what to say of any hooks that came with another machine's dotfiles and cannot run here."""
    for part in _hooks(things) if host.profile.hooks.approval else ():
        if home := other_home(disk, strings_in(part.value)):
            return (
                f"The hooks in {part.path} name the home {home}, so they do nothing here. "
                f"They are left as they are, since {host.profile.title} would revoke their approval there."
            )
    return ""


def how_to_approve(disk: Disk, install: Install, host: Host) -> str:
    if stranded(disk, host, wire(disk, install, host, [], only="hook")):
        return RENEW
    trust = "" if install.scope == "user" else "trust this project, "
    return f"Start `{host.profile.program}`, {trust}and approve them when it asks or under /hooks."


def _hooks(things: Iterable[Thing]) -> list[Part]:
    entries = (thing.part for thing in things if not isinstance(thing, WantedFile))
    return [part for part in entries if part.address.group is not None]


def _is_skipped(disk: Disk, part: Part, records: dict[str, Any]) -> bool:
    """Tell whether a hook lacks a record, which is keyed by file, event and position, and holds its hash."""
    with naming(part.path):
        document = parts.document(disk.text(part.path) or "", part)
        found = routes(document, part.address)
    event = re.sub(r"(?<=.)(?=[A-Z])", "_", part.address.keys[-1]).lower()
    paths = (part.path, disk.real(part.path))
    for route in found:
        digest = _digest(event, value_at(document, route[:-2]), _as_run(disk, value_at(document, route)))
        matching = (records.get(f"{path}:{event}:{route[-3]}:{route[-1]}") for path in paths)
        if not any(
            isinstance(record, dict) and record.get("trusted_hash") == digest and record.get("enabled", True)
            for record in matching
        ):
            return True
    return False


def _as_run(disk: Disk, handler: dict[str, Any]) -> dict[str, Any]:
    """Return an entry with only this system's command, which is how Codex hashes it."""
    entry = dict(handler)
    if (command := entry.pop("commandWindows", None)) and is_windows(disk.places):
        entry["command"] = command
    return entry


def _digest(event: str, group: dict[str, Any], handler: dict[str, Any]) -> str:
    entry = {
        "event_name": event,
        "hooks": [{"async": False, "timeout": DEFAULT_TIMEOUT, **handler}],
        **({"matcher": group["matcher"]} if "matcher" in group else {}),
    }
    text = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
