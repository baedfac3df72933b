"""Bringing a scope into line with its packs. Every command that installs or removes anything ends here."""

from collections.abc import Callable, Collection, Mapping, Sequence

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.hosts.placement import Target
from methodpack.reconcile import (
    cards,
    carrying,
    checkout,
    code,
    config,
    instructions,
    intent,
    launcher,
    receipt,
    snapshots,
    status_line,
    takeover,
)
from methodpack.reconcile.files import File, Files
from methodpack.reconcile.folders import own_folders
from methodpack.reconcile.installs import Install, work_out
from methodpack.reconcile.members import Member, at_pin
from methodpack.reconcile.parts import Parts, Wanted
from methodpack.reconcile.plan import Plan, Policy
from methodpack.reconcile.receipt import PackRecord, Receipt, skill_folders
from methodpack.reconcile.skills import prepare_folders, skill_files
from methodpack.reconcile.wiring import wire


def open_scope(plan: Plan, scope: str, without: Collection[str] = ()) -> dict[str, Member]:
    """The scope's packs at their pinned versions, but for those that the caller replaces or removes.

    What someone else's run put on disk, as in a fresh clone or after a pull, is adopted first.
    """
    choices, pins = intent.read_choices(plan, scope), intent.read_pins(plan, scope)
    known = receipt.read(plan, scope).packs
    strangers = [
        name
        for name in choices
        if name not in known
        or (scope == "project" and cards.card_digest(plan, scope, name) not in (None, known[name].card))
    ]
    names = [name for name in choices if strangers or name not in without]
    members = {name: at_pin(plan, scope, name, choices[name], pins.get(name)) for name in names}
    if strangers:
        unverified = [name for name in strangers if members[name].pin != pins.get(name)]
        earlier = len(plan.deviations)
        reconcile(plan, scope, members, Policy(adopt=strangers, unverified=unverified))
        del plan.deviations[earlier:]  # The caller's own pass finds them again.
    return {name: member for name, member in members.items() if name not in without}


def reconcile(plan: Plan, scope: str, members: Mapping[str, Member], policy: Policy) -> list[Install]:
    if members and scope != "user" and plan.places.project == plan.draft.real(plan.places.home):
        raise Refusal(
            "the home folder cannot be a project", "Change to a project's folder, or use --scope user."
        )
    last = receipt.read(plan, scope)
    installs = [work_out(plan, scope, member, last) for _, member in sorted(members.items())]
    # Preparing moves skills to their new folders, and their records in `last.files` with them.
    packs = {install.name: _prepare(plan, install, last, policy) for install in installs}
    if installs:
        launcher.ensure(plan, set().union(*(code.our_packages(install.pack) for install in installs)))

    files = Files(plan, scope, policy, last)
    files.make_way(skills := [file for install in installs for file in skill_files(install)])
    for file in skills:
        files.settle(file)

    # Blocks and wiring come second because they quote the entry skill as it has just been merged.
    tracked = checkout.tracked_files(plan.places) if scope == "local" and installs else set()

    def allowed(path: str) -> bool:
        return plan.draft.real(path) not in tracked

    carrying.release_last_copies(plan, scope, last)
    view, targets = instructions.place(plan, installs, last, allowed)
    wanted = list(carrying.carried_over(plan, scope, view, targets))
    for install in installs:
        wanted += instructions.pack_blocks(plan, install, targets, policy)
        wanted += _connect(plan, install, targets, files, allowed)
    wanted += status_line.wanted(plan, installs)
    if scope == "local":
        wanted += checkout.ignore_block(plan, packs, files.records, wanted, last, bool(policy.adopt))
    parts = Parts(plan, scope, policy, last)
    parts.reconcile(wanted, strict=[install.name for install in installs if install.stored.strict])

    for install in installs:
        record = packs[install.name]
        packs[install.name] = replace(
            record, card=cards.write_card(plan, install, parts.records, record.code)
        )
    files.drop_rest(skill_folders(last.packs) - skill_folders(packs))
    intent.write_pins(plan, scope, {name: member.pin for name, member in members.items()})
    paths = [*files.records, *parts.shared.records, *(plan.places.card_file(scope, name) for name in packs)]
    new = Receipt(
        home=receipt.home_of(plan),
        packs=packs,
        files=files.records,
        parts=parts.records,
        shared=parts.shared.records,
        folders=own_folders(plan, scope, last, paths, bool(policy.adopt)),
    )
    receipt.write(plan, scope, new)
    _clear_away(plan, scope, last, new)
    return installs


def _prepare(plan: Plan, install: Install, last: Receipt, policy: Policy) -> PackRecord:
    name, draft, choice = install.name, plan.draft, install.member.choice
    links = dict(last.packs[name].links) if name in last.packs else {}
    if install.scope == "user" and name in policy.restore:
        for link in list(takeover.old_links(plan, name, list(install.hosts))):
            links[link] = draft.unlink(link)
            plan.note(f"The old link {link} makes way for {name}; uninstalling puts it back.")
    if gone := set(choice.skills) - {skill.name for skill in install.pack.skills}:
        plan.note(f"{name} no longer has {', '.join(sorted(gone))}, which you chose with --skill.")
    prepare_folders(plan, install, last, adopting=name in policy.adopt)
    return PackRecord(
        hash=install.member.pin.hash,
        snapshot=snapshots.take(draft, install.pack, install.member.folder, choice.plugin, choice.prefix),
        skills={skill.name: install.folders(skill) for skill in install.skills},
        homes={
            host.name: [each.home for each in install.hosts if each.name == host.name]
            for host in install.hosts
            if install.scope == "user"
        },
        code=code.ensure(plan, install),
        links=links,
        rendered=install.renderer.results,  # Fills up as its blocks and wiring are worked out.
    )


def _connect(
    plan: Plan, install: Install, targets: Sequence[Target], files: Files, allowed: Callable[[str], bool]
) -> list[Wanted]:
    wanted = []
    for host in install.hosts:
        for thing in wire(plan, install, host, targets):
            path = thing.path if isinstance(thing, File) else thing.part.path
            if not allowed(path):
                plan.note(
                    f"{path} is left alone because git tracks it, so {host.name} gets {install.name} in part."
                )
            elif isinstance(thing, File):
                files.settle(thing)
            else:
                wanted.append(thing)
    return wanted


def _clear_away(plan: Plan, scope: str, last: Receipt, new: Receipt) -> None:
    for name in last.packs.keys() - new.packs.keys():
        config.confine(plan, scope, card := plan.places.card_file(scope, name))
        plan.draft.delete(card)
        for link, target in last.packs[name].links.items():
            plan.draft.link(link, target)
    if old := {each.code for each in last.packs.values()} - {each.code for each in new.packs.values()} - {""}:
        for name in old - {record.code for each in receipt.read_all(plan) for record in each.packs.values()}:
            launcher.remove_folder(plan, f"{plan.places.data}/code/{name}")
