"""Recording a reconcile: the new receipt and the lock file."""

from collections.abc import Sequence

from msgspec.structs import replace

from methodpack.intent.lockfile import read_pins, write_pins
from methodpack.reconcile.judge import Judge
from methodpack.storage import receipt, snapshots
from methodpack.storage.receipt import PackRecord, Receipt
from methodpack.wanted import Install
from methodpack.wanted.cards import card_digest


def commit(judge: Judge, installs: Sequence[Install], frozen: bool) -> None:
    draft, scope = judge.draft, judge.scope
    packs = {each.name: _record(judge, each) for each in installs}
    packs |= {name: record for name, record in judge.last.packs.items() if name in judge.policy.held}
    pins = {name: pin for name, pin in read_pins(draft, scope).items() if name in judge.policy.held}
    folders = judge.finish(staying=packs)
    write_pins(draft, scope, pins | {each.name: each.member.pin for each in installs}, frozen)
    files, shared = judge.files.records, judge.parts.shared.records
    new = Receipt(1, receipt.home_of(draft), packs, files, judge.parts.records, shared, folders)
    if new != judge.last:
        receipt.write(draft, scope, new)


def _record(judge: Judge, install: Install) -> PackRecord:
    draft, old = judge.draft, judge.last.packs.get(install.name)
    member, choice, listing = install.member, install.member.choice, install.member.listing
    hosts = install.hosts if install.scope == "user" else ()
    snapshot = snapshots.take(draft, member.pack, member.folder, choice.plugin, choice.prefix)
    # A change in the source that leaves the pack as it is must not make a second run write.
    if old and replace(snapshot, notes=old.snapshot.notes) == old.snapshot:
        snapshot, listing = old.snapshot, old.listing
    skills: dict[str, list[str]] = {}
    for folder in (each for each in judge.skills if each.pack == install.name):
        skills.setdefault(folder.skill, []).append(folder.path)
    return PackRecord(
        hash=member.pin.hash,
        snapshot=snapshot,
        listing=listing,
        skills=skills,
        names=[each.folder for each in install.plainly_named] if install.pack.plugin else None,
        plugins=[folder for folder, pack in judge.plugins.items() if pack == install.name],
        homes={host.name: [each.home for each in hosts if each.name == host.name] for host in hosts},
        code=install.hook_code,
        links=judge.links.get(install.name, {}),
        card=card_digest(draft, install.scope, install.name) or "",
        rendered=install.renderer.results,
        origin=member.origin,
        skill_code=tuple(
            each.name for each in install.code if each.skill and each.skill not in install.withheld
        ),
    )
