"""Checks that a pack's block gets to the model."""

from collections.abc import Iterator

from methodpack.doctor.check import AUTOMATIC, Check
from methodpack.formats import blocks
from methodpack.hosts.host import Host
from methodpack.hosts.profile import Instructions
from methodpack.hosts.reading import hidden_by
from methodpack.intent import modes
from methodpack.operations.enforcement import without_news
from methodpack.operations.queries import block_copies, blocks_read, installed, resolved
from methodpack.runtime.places import ancestors, inside
from methodpack.storage import Disk, Plan
from methodpack.wanted import Install
from methodpack.wanted.blocks import block_state
from methodpack.wanted.instruction_files import link_target, read_setting, view_of


def reaches(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    if not install.has_rules or install.stored.strict:
        return
    name, found = install.name, blocks_read(disk, host, install.name)
    for path in (host.path(file.path) for file in host.layout.instructions if host.scope != "user"):
        if target := link_target(disk, path):
            detail = f"{path} is a link that git has checked out as text, so this host does not get {target}"
            yield Check(
                "block", "warning", detail, "Turn on git's core.symlinks, and check the file out again."
            )
    if len(found) > 1:
        detail = f"the block of {name} is sent {len(found)} times: {', '.join(found)}"
        yield Check(
            "block", "warning", detail, "If other hosts need both files, make one a link to the other."
        )
    yield from (Check("block", "ok", f"{name} is {state} in {path}") for path, state in found.items())
    for file in () if found else host.layout.instructions:
        path = host.path(file.path)
        if block_state(disk, path, name) and (hider := hidden_by(host, file, view_of(disk))):
            fix = f"Remove {hider}, or run `methodpack doctor --fix` to move the block."
            yield Check("block", "error", f"the block of {name} in {path} is hidden by {hider}", fix)
            return
    if not found and not install.has_gate(host) and host.takes_block:
        yield Check("block", "warning", f"no file that it reads has the block of {name}", AUTOMATIC)


def within_limit(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    found = blocks_read(disk, host, install.name)
    for file in host.layout.instructions:
        if file.limit and disk.real(path := host.path(file.path)) in found:
            text = disk.text(path) or ""
            _, end = blocks.span(text, blocks.markers(install.name)) or (0, 0)
            size = len(text[:end].encode()) if file.unit == "byte" else end
            if size > (limit := _limit(disk, host, file)):
                where = f"{file.unit} {size} of {path}"
                detail = f"the block of {install.name} ends at {where}, which is cut at {limit}"
                fix = "Move the block to the top of the file, where it will stay"
                yield Check("block-limit", "error", detail, f"{fix}{_or_raise(host)}.")


def leaves_room(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    """Report a file of the user's that is cut because of our block.

    Under a shared limit our block in the root's file takes room from the user's files below it.
    """
    if not host.layout.shared_limit or not blocks_read(disk, host, install.name):
        return
    total, project = 0, disk.places.project
    for folder in (each for each in reversed(ancestors(disk.places.cwd)) if inside(each, project)):
        for file in host.layout.instructions:
            if (data := disk.read(path := f"{folder}/{file.path}")) is not None:
                total += len(data)
                if folder != project and file.limit and total > (limit := _limit(disk, host, file)):
                    detail = (
                        f"{path} is cut: with our block, the files down to it have {total} bytes of {limit}"
                    )
                    yield Check("instructions-limit", "warning", detail, f"Shorten them{_or_raise(host)}.")
                    return
                break  # One file for each folder.


def _limit(disk: Disk, host: Host, file: Instructions) -> int:
    setting = host.layout.shared_limit
    chosen = read_setting(disk, host, setting, {})[1] if setting else None
    return chosen if isinstance(chosen, int) else file.limit


def _or_raise(host: Host) -> str:
    setting = host.layout.shared_limit
    return f", or raise {'.'.join(setting.keys)} in {host.path(setting.paths[0])}" if setting else ""


def follows_mode(disk: Disk, install: Install, host: Host) -> Iterator[Check]:
    """Report a host that stays in another mode than the one that is set.

    A host that no hook tells the mode goes by its files, whatever else sets it.
    """
    decision, _ = resolved(disk.places, install)
    is_at_odds = install.has_rules and not host.has_gate and decision.value != install.stored.mode
    if is_at_odds and (gap := without_news(disk, install, host)):
        detail = f"{install.name} is {decision.reason}, but this host stays {install.stored.mode}: {gap.why}"
        command = f"methodpack activation-mode {decision.value} --pack {install.name} --scope {install.scope}"
        for_all = f"Run `{command}`, which holds for the whole {install.scope} scope."
        is_off = modes.narrowing(disk, install.name).disabled
        if fix := (gap.fix if is_off else f"{for_all} {gap.fix}".strip()):
            yield Check("mode", "warning", detail, fix)


def orphans(plan: Plan) -> Iterator[Check]:
    """Report the blocks of packs that are not installed.

    A block that was reworded outlasts its pack, and still instructs the model.
    """
    packs = {name for names in installed(plan).values() for name in names}
    for copy in block_copies(plan):
        if copy.pack not in packs:
            detail = f"{copy.path} has a block of {copy.pack}, which is not installed here"
            yield Check(
                "orphans", "warning", detail, "Keep what is yours and delete the rest, markers included."
            )
