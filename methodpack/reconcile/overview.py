"""How things stand, for the commands that only report."""

from typing import NamedTuple

from methodpack.formats import blocks
from methodpack.hosts.host import Host, host_at
from methodpack.hosts.reading import View, files_read
from methodpack.packs.names import valid_pack_name
from methodpack.reconcile import intent, receipt
from methodpack.reconcile.installs import Install, work_out
from methodpack.reconcile.instructions import block_state
from methodpack.reconcile.members import at_pin
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.shared import naming
from methodpack.runtime import activation
from methodpack.runtime.places import SCOPES, ancestors

DEFAULT_PACK = "aegis"


class Copy(NamedTuple):
    path: str
    pack: str
    state: str


def covered(plan: Plan, pack: str | None) -> list[str]:
    """The packs that a command about the mode speaks of."""
    if pack is not None:
        return [valid_pack_name(pack)]
    return sorted({name for scope in SCOPES for name in intent.read_choices(plan, scope)}) or [DEFAULT_PACK]


def installs_in(plan: Plan, scope: str) -> list[Install]:
    last, pins = receipt.read(plan, scope), intent.read_pins(plan, scope)
    members = (
        at_pin(plan, scope, name, choice, pins.get(name))
        for name, choice in intent.read_choices(plan, scope).items()
    )
    return [work_out(plan, scope, member, last) for member in members]


def current_installs(plan: Plan) -> list[Install]:
    return [install for scope in SCOPES for install in installs_in(plan, scope)]


def resolved(plan: Plan, install: Install) -> tuple[activation.Decision, dict[str, str]]:
    """The mode and settings here and now, which the environment or another scope may set."""
    settings = {
        key: {"values": each.values, "default": each.default} for key, each in install.pack.settings.items()
    }
    return activation.resolve(plan.places, install.name, settings)


def blocks_read(plan: Plan, host: Host, pack: str) -> dict[str, str]:
    """The state of each of the pack's blocks that the host reads at its scope."""
    paths = sorted(files_read(host, View(plan.draft.real, plan.draft.text)))
    return {path: state for path in paths if (state := block_state(plan, path, pack))}


def block_copies(plan: Plan) -> list[Copy]:
    """Every block of ours in the hosts' user-level files, the working folder and the folders above it."""
    places = plan.places
    hosts = [host_at(profile, places, "user") for profile in plan.catalog.values()]
    paths = [host.path(file.path) for host in hosts for file in host.layout.instructions]
    names = {file.path for profile in plan.catalog.values() for file in profile.project.instructions}
    paths += [
        f"{folder.rstrip('/')}/{name}"
        for folder in (*ancestors(places.cwd), places.home)
        for name in sorted(names)
    ]
    copies = []
    for path in {plan.draft.real(path): path for path in reversed(paths)}.values():
        with naming(path):
            packs = [name for name in blocks.names(plan.draft.text(path) or "") if "." not in name]
        copies += [Copy(path, pack, block_state(plan, path, pack) or "") for pack in packs]
    return sorted(copies)
