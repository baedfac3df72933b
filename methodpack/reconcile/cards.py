"""The card that tells a pack's hooks all that they need, so that they render and search for nothing."""

import json
from collections.abc import Sequence

import msgspec

from methodpack.hosts.host import Host
from methodpack.hosts.reading import View, files_read
from methodpack.reconcile import config, launcher
from methodpack.reconcile.disk import digest
from methodpack.reconcile.installs import Install
from methodpack.reconcile.instructions import block_state
from methodpack.reconcile.merge import lf, same
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import Part
from methodpack.runtime.gate import FORMAT


def _block_state(plan: Plan, pack: str, host: Host, parts: Sequence[Part]) -> str:
    """What the host finds once the blocks are settled, which after a conflict is not what was wanted."""
    read = files_read(host, View(plan.draft.real, plan.draft.text))
    paths = (part.path for part in parts if (part.pack, part.format) == (pack, "block"))
    states = {block_state(plan, path, pack) for path in paths if plan.draft.real(path) in read}
    return next((state for state in ("full", "slim") if state in states), "none")


def card_digest(plan: Plan, scope: str, pack: str) -> str | None:
    data = plan.draft.read(plan.places.card_file(scope, pack))
    return None if data is None else digest(lf(data))


def write_card(plan: Plan, install: Install, parts: Sequence[Part], code: str) -> str:
    """Wholly derived, so there is no edit to keep. Gives its digest."""
    card = {
        "format": FORMAT,
        "pack": install.name,
        # So that the card changes with every change to the pack's files.
        "content": digest(
            msgspec.json.encode([install.member.pin.hash, install.stored.mode, install.member.choice])
        ),
        "strict": install.stored.strict,
        "settings": install.pack.settings,
        "rendered": install.stored.settings,
        "rules": install.texts.rules if install.skills else {},
        "slim": install.texts.slim if install.skills else {},
        "index": install.texts.index if install.skills else "",
        "code": code,
        "hosts": {
            host.name: {
                "gate": install.has_gate(host),
                "block": _block_state(plan, install.name, host, parts),
                "entry": launcher.portable_path(plan.places, install.scope, install.entry_file(host)),
                "hooks": host.profile.hooks,
            }
            for host in install.hosts
        },
    }
    path = plan.places.card_file(install.scope, install.name)
    config.confine(plan, install.scope, path)
    data = json.dumps(msgspec.to_builtins(card), indent=2, sort_keys=True).encode() + b"\n"
    if not same(plan.draft.read(path) or b"", data):
        plan.draft.write(path, data)
    return digest(data)
