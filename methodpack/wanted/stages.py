"""A scope's wanted state, in three stages. Each reads what the judge made of the one before."""

from collections.abc import Iterable, Sequence

from methodpack.errors import Refusal
from methodpack.formats.parts import Part
from methodpack.hosts.catalog import Catalog
from methodpack.intent.predecessors import old_links
from methodpack.packs.model import Content
from methodpack.storage import Disk, Policy, Receipt, receipt
from methodpack.storage.allowed_code import removable, versions
from methodpack.wanted import approval, blocks, git_exclude, launcher, status_line, switches
from methodpack.wanted.cards import card_text
from methodpack.wanted.hidden_instructions import carried_over, last_copies
from methodpack.wanted.in_git import tracked_files
from methodpack.wanted.install import Install
from methodpack.wanted.model import Thing, Wanted, WantedFile, WantedPart
from methodpack.wanted.plugin_folders import all_folders, plugin_files
from methodpack.wanted.skills import copies, skill_files, skill_folder
from methodpack.wanted.wiring import wire


def contents(disk: Disk, installs: Sequence[Install], last: Receipt, policy: Policy) -> Wanted:
    """Return the packs' skills and plugin folders, and the launcher that runs their hooks."""
    skills = [(each, copy) for each in installs for copy in copies(each)]
    taking_over = [each for each in installs if each.scope == "user" and each.name in policy.restore]
    return Wanted(
        skills=[skill_folder(*each) for each in skills],
        files=[
            *(file for each in skills for file in skill_files(*each)),
            *(file for each in installs for file in plugin_files(each)),
        ],
        plugins={folder: each.name for each in installs for folder in all_folders(each)},
        generated=launcher.files(disk.places.data, [each.pack for each in installs]) if installs else {},
        old_links={
            link: each.name for each in taking_over for link in old_links(disk, each.name, each.hosts)
        },
        last_copies=dict(last_copies(disk, installs, last)),
        notes=[
            f"{each.name} no longer has {', '.join(sorted(gone))}, which you chose with --skill."
            for each in installs
            if (gone := set(each.member.choice.skills) - {one.key for one in each.pack.all_components})
        ],
    )


def connections(
    disk: Disk,
    catalog: Catalog,
    scope: str,
    installs: Sequence[Install],
    last: Receipt,
    policy: Policy,
    narrowed: Sequence[Install] = (),
    personal: Sequence[WantedPart] = (),
) -> Wanted:
    """Return the blocks and each host's wiring. They quote the entry skill as it has just been merged.

    `narrowed` are packs of any scope that the local scope switches off or on, wholly or in part.
    `personal` are the hooks for subfolders, which the local scope must hide from git with the rest.
    """
    is_personal = scope == "local" and bool(installs or narrowed)
    tracked = tracked_files(disk.places) if is_personal else set()
    view, targets = blocks.place(disk, installs, last, policy.held, lambda real: real not in tracked)
    carried = carried_over(disk, catalog, scope, view, targets)
    files, parts = list[WantedFile](), list(carried.parts)
    notes = [*carried.notes, *blocks.links_as_text(disk, targets, last)]

    def add(things: Iterable[Thing], otherwise: str) -> None:
        for thing in things:
            path = thing.path if isinstance(thing, WantedFile) else thing.part.path
            if disk.real(path) in tracked:
                notes.append(f"{path} is left alone because git tracks it, so {otherwise}.")
            elif isinstance(thing, WantedFile):
                files.append(thing)
            else:
                parts.append(thing)

    for install in installs:
        parts += blocks.pack_blocks(disk, install, targets, install.name in policy.restate)
        for host in install.hosts:
            things = (*wire(disk, install, host, targets), *switches.of_own_scope(disk, install, host))
            add(things, f"{host.name} gets {install.name} in part")
            if cause := approval.stranded(disk, host, things):
                notes.append(f"{cause} {approval.RENEW}")
    for install, host in ((each, host) for each in narrowed for host in each.hosts):
        things = tuple(each.thing for each in switches.in_this_project(disk, install, host) if each.thing)
        add(things, f"{install.name} is not switched in {host.name}")
    parts += status_line.wanted(disk, installs)
    if scope == "local":
        wanted = Wanted(files=files, parts=[*parts, *personal])
        parts += git_exclude.ignore_block(disk, installs, wanted, last, policy)
    return Wanted(files=files, parts=parts, notes=notes)


def cards(
    disk: Disk,
    scope: str,
    installs: Sequence[Install],
    wiring: Wanted,
    parts: Sequence[Part],
    last: Receipt,
    policy: Policy,
) -> Wanted:
    """Return the cards, which record the state that each block ended in, and what goes with a pack."""
    places, card_file = disk.places, disk.places.card_file
    names = {*last.packs, *(each.name for each in installs), *policy.uninstalled} - set(policy.held)
    generated: dict[str, Content | None] = {card_file(scope, name): None for name in sorted(names)}
    for path in generated:
        disk.confine(scope, path)
        if scope != "user" and disk.real(path) != path:  # No edit of a card is kept, so nor would that file.
            raise Refusal(f"leads to {disk.real(path)}", "Remove the link, and run again.", path=path)
    for each in installs:
        generated[card_file(scope, each.name)] = Content(card_text(disk, each, wiring, parts))
    if policy.uninstalled:
        # Only now does consent end: another branch of a project may need any version that was allowed.
        elsewhere = {name for each in receipt.others(disk, scope) for name in each.packs}
        folders = [
            each.as_posix() for name in {*policy.uninstalled} - elsewhere for each in versions(places, name)
        ]
        if policy.purge and not (installs or policy.held or elsewhere):
            generated |= dict.fromkeys([f"{places.data}/hook", f"{places.data}/interpreters"])
            folders += [f"{places.data}/lib", f"{places.data}/code"]
        generated |= dict.fromkeys(path for folder in folders for path in removable(folder))
    return Wanted(generated=generated)
