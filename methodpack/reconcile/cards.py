"""The card that tells a pack's hooks all that they need, so that they render and search for nothing."""

import json
from collections.abc import Sequence

import msgspec

from methodpack.hosts.host import Host
from methodpack.hosts.placement import Target
from methodpack.reconcile import config, launcher
from methodpack.reconcile.installs import Install
from methodpack.reconcile.instructions import block_state
from methodpack.reconcile.merge import same
from methodpack.reconcile.plan import Plan


def state_for(plan: Plan, pack: str, host: Host, targets: Sequence[Target]) -> str:
    """What the host finds once the blocks are settled, which after a conflict is not what was wanted."""
    states = {block_state(plan, target.path, pack) for target in targets if host in target.readers}
    return next((state for state in ("full", "slim") if state in states), "none")


def write_card(plan: Plan, install: Install, targets: Sequence[Target], code: str) -> None:
    """Wholly derived, so there is no edit to keep."""
    card = {
        "format": 1,
        "pack": install.name,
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
                "block": state_for(plan, install.name, host, targets),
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
