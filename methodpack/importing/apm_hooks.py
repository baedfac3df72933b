"""The hooks that apm has merged into hosts' settings. A file beside each says which package they are from."""

import glob
import json
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from methodpack.errors import Refusal, naming
from methodpack.formats import jsonc
from methodpack.formats.address import Address, find, strings_in
from methodpack.importing.found import read_record
from methodpack.runtime.places import slashed
from methodpack.storage import Disk, Draft

Events = dict[str, list[dict[str, Any]]]
LEDGER, _OWNER = "apm-hooks.json", "_apm_source"
_IN_SETTINGS = (".claude", ".gemini")  # The other hosts have a hooks.json.


def removals(disk: Disk, top: str, owners: Collection[str]) -> dict[str, Callable[[Draft, str], None]]:
    """Return what takes a package's hooks out of each file, by its path. `owners` are apm's names for it."""
    found: dict[str, Callable[[Draft, str], None]] = {}
    patterns = (f"{glob.escape(top)}/{depth}/{LEDGER}" for depth in (".*", ".codeium/*"))
    for ledger in sorted(slashed(path) for pattern in patterns for path in glob.glob(pattern)):
        events = read_record(disk, ledger, Events)
        own = {
            event: [each for each in entries if str(each.get(_OWNER)).lower() in owners]
            for event, entries in events.items()
        }
        if any(own.values()):
            folder = ledger.removesuffix(f"/{LEDGER}")
            settings = f"{folder}/{'settings' if folder.endswith(_IN_SETTINGS) else 'hooks'}.json"
            found |= {settings: partial(_unhook, own), ledger: partial(_forget, own)}
    return found


def _unhook(own: Events, draft: Draft, path: str) -> None:
    if (text := draft.text(path)) is None:
        return
    with naming(path):
        for event, entries in own.items():
            text = _without(text, Address(("hooks", event)), entries)
    draft.write(path, text.encode())


def _without(text: str, address: Address, entries: list[dict[str, Any]]) -> str:
    listed = next((each for each in find(jsonc.parse(text), address) if isinstance(each, list)), [])
    bare = [{key: value for key, value in each.items() if key != _OWNER} for each in entries]
    kept = [each for each in listed if each not in (*bare, *entries)]
    commands = {hook.get("command") for each in entries for hook in each.get("hooks", [each])}
    if not commands.isdisjoint(strings_in(kept)):
        raise Refusal(
            "has your edits of a hook that apm put there", "Undo them, or keep the package with apm."
        )
    if kept == listed:
        return text
    return jsonc.put(text, address, kept) if kept else jsonc.drop(text, address)


def _forget(own: Events, draft: Draft, path: str) -> None:
    events = read_record(draft, path, Events)
    rest = {event: [each for each in events[event] if each not in own.get(event, ())] for event in events}
    if rest := {event: entries for event, entries in rest.items() if entries}:
        draft.write(path, f"{json.dumps(rest, indent=2)}\n".encode())
    else:
        draft.clear(path, b"{}\n")
