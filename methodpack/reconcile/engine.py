"""The one path from the intent to the draft. Every command that installs or removes anything ends here."""

from collections.abc import Collection, Mapping

from methodpack.intent import modes
from methodpack.intent.choices import read_choices
from methodpack.intent.lockfile import read_pins
from methodpack.intent.members import Member
from methodpack.reconcile import clashes, consent, records
from methodpack.reconcile.case import open_case
from methodpack.reconcile.judge import Judge
from methodpack.reconcile.resolving import resolve, resolve_narrowed
from methodpack.storage import Disk, Plan, Policy, receipt
from methodpack.wanted import Install, Wanted, git_exclude, stages, subfolders
from methodpack.wanted.cards import card_digest


def reconcile(plan: Plan, scope: str, policy: Policy, fresh: Mapping[str, Member] = {}) -> list[Install]:
    """Plan what makes the scope match the intent. Packs stay at their pins, but for the `fresh` ones."""
    disk, last = plan.draft, receipt.read(plan.draft, scope)
    resolved = resolve(plan, scope, fresh, must_fit=() if policy.asked else policy.restate)
    installs, code, requests, granted = consent.ask(disk, plan.options, resolved, last, policy)
    narrowed = resolve_narrowed(plan) if scope == "local" else []
    policy = policy._replace(
        restore={*policy.restore, *(each.name for each in narrowed if each.scope != scope)},
        personal=() if plan.options.checking else policy.asked,
    )

    case = open_case(plan.draft, scope, installs, last, policy)
    judge = Judge(case)
    judge.settle(code)
    judge.settle(clashes.checked(case, installs, stages.contents(disk, installs, last, case.policy)))
    personal = subfolders.wanted(disk, scope, installs, last, case.policy)
    wiring = stages.connections(disk, plan.catalog, scope, installs, last, case.policy, narrowed, personal)
    judge.settle(clashes.checked(case, installs, wiring))
    judge.settle(Wanted(parts=personal))
    judge.remove_the_rest(strict=[each.name for each in installs if each.stored.strict])
    judge.settle(stages.cards(disk, scope, installs, wiring, judge.parts.records, last, case.policy))
    records.commit(judge, installs, plan.options.frozen)

    plan.requests += requests
    plan.granted += granted
    plan.note(*(note for each in installs for note in each.member.notes), *case.notes)
    plan.deviations += [] if policy.adopt else case.deviations  # The command's own pass finds them again.
    return installs


def adopt(plan: Plan, scope: str, hosts: Collection[str] = ()) -> None:
    """Write a receipt for the packs that someone else's run put on disk, as in a fresh clone or a pull.

    A command calls this before it edits the intent, so that the old version is there to merge against.
    """
    if scope == "local" and (switched := _lost_switches(plan.draft)):
        reconcile(plan, scope, Policy(adopt=[*switched, *strangers(plan.draft, scope)], hosts=hosts))
    if names := strangers(plan.draft, scope):
        pins, found = read_pins(plan.draft, scope), {each.name: each.member for each in resolve(plan, scope)}
        unverified = [name for name in names if name in found and found[name].pin != pins.get(name)]
        if found.keys() & names:
            reconcile(plan, scope, Policy(adopt=names, unverified=unverified, hosts=hosts), found)


def _lost_switches(disk: Disk) -> list[str]:
    """Return the packs that were switched in this checkout before it was moved, which cost it its receipt."""
    if disk.entry(receipt.path_of(disk.places, "local")) or not (packs := modes.narrowed_packs(disk)):
        return []
    return [name for _, name in packs] if git_exclude.has_local_block(disk) else []


def strangers(disk: Disk, scope: str) -> list[str]:
    """Return the packs that the receipt lacks, or whose committed card is not the one that it knows."""
    known = receipt.read(disk, scope).packs
    return [
        name
        for name in read_choices(disk, scope)
        if name not in known
        or (scope == "project" and card_digest(disk, scope, name) not in (None, known[name].card))
    ]
