"""The order of things after a merge: the config, the lock, and then what is installed."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress

from methodpack.errors import Refusal
from methodpack.formats import conflicts
from methodpack.formats.endings import lf
from methodpack.intent import overlays
from methodpack.intent.choices import choices_file, read_choices, sync_command
from methodpack.intent.lockfile import encode, lock_file, write_pins
from methodpack.intent.origins import source_files
from methodpack.operations.merging import Settlement, Take, installed
from methodpack.operations.merging.checkout import Checkout, Conflict, Sides
from methodpack.operations.merging.intent import IntentMerge
from methodpack.operations.merging.versions import SCOPE, Pristine, pristine
from methodpack.reconcile.merge import merge
from methodpack.runtime.places import git_root, inside
from methodpack.storage import Draft, Plan
from methodpack.wanted import WantedFile

_NO_PACKS = Pristine([], {}, {}, {})


@contextmanager
def settling(plan: Plan, scope: str, marked: Collection[str], take: Take | None) -> Iterator[Settlement]:
    """Settle what is ours in the files that have markers. The sync runs inside the block."""
    disk = plan.draft
    own = [disk.real(each(plan.places, scope)) for each in (choices_file, lock_file)]
    folder = os.path.dirname(own[0])
    checkout = Checkout(disk, plan.places.project if scope == SCOPE else git_root(folder) or folder)
    every = {path: each for path in sorted(marked) if (each := checkout.conflict(path))}
    for path, conflict in every.items():
        if inside(path, disk.real(overlays.folder(plan.places, scope))) and path in checkout.unmerged:
            raise _in_copied_text(path, conflict)
    found = {path: each for path, each in every.items() if path in own or checkout.may_hold_ours(path)}
    with _settled(plan, scope, checkout, found, take) if found else nullcontext(Settlement()) as result:
        yield result
        _refuse_copies(disk, {path: each for path, each in every.items() if disk.read(path) == each.data})


def _refuse_copies(draft: Draft, others: Mapping[str, Conflict]) -> None:
    """Refuse to spread a conflict from a file that we copy, such as an overlay or a carried CLAUDE.md."""

    def sides(data: bytes) -> set[bytes]:
        return {text for each in conflicts.hunks(lf(data)) for text in each.texts if text}

    written = set[bytes]()
    for _, before, after in draft.steps() if others else ():
        written |= sides(after.data if after else b"") - sides(before.data if before else b"")
    for path, conflict in others.items():
        if written & sides(conflict.data):
            raise _in_copied_text(path, conflict)


def _in_copied_text(path: str, conflict: Conflict) -> Refusal:
    hint = "Resolve it, and then run `methodpack sync`, which brings the copies up to date."
    return Refusal(
        "git has left a conflict in text that methodpack copies", hint, path=path, line=conflict.hunks[0].line
    )


@contextmanager
def _settled(
    plan: Plan, scope: str, checkout: Checkout, found: Mapping[str, Conflict], take: Take | None
) -> Iterator[Settlement]:
    """Settle our part of these conflicts. Inside the block, the draft has one side of those that are left."""
    draft, result = plan.draft, Settlement()
    config, lock = (draft.real(each(plan.places, scope)) for each in (choices_file, lock_file))
    views = {path: each.marked.ours for path, each in found.items()}
    intents = _intents(checkout, found, config, lock) if scope == SCOPE else None
    merging = IntentMerge(plan, scope, take, found.get(lock))
    if config in found:
        draft.write(config, merging.config(found[config]))
    left = _hide(draft, [config] if config in found else [])
    if lock in found:
        if plan.options.frozen:
            hint = f"Run `{sync_command(scope)}` without --frozen, which settles it, and commit the result."
            raise Refusal("git has left a conflict here", hint, path=lock, line=found[lock].hunks[0].line)
        sources = {name: each.source for name, each in read_choices(draft, scope).items()}
        if sources:
            draft.write(lock, merging.locked(sources))
        else:
            draft.clear(lock_file(plan.places, scope), encode({}))
    ours = {config, lock}
    if intents:
        new = pristine(plan, views | {each: draft.read(each) or b"" for each in ours})
        found = {path: each for path, each in found.items() if not _is_example(each, new.files.get(path))}
        if found and new.troubles:  # The user can now mend the config, and the next run goes on from there.
            plan.troubles |= new.troubles
            result.can_sync = False
            if found.keys() - ours:
                plan.note("The installed files keep their conflicts until every pack can be had.")
        elif found:
            _refuse_sources_in_conflict(checkout, new)
            ours |= _settle_installed(plan, found, intents, new)
    left |= _hide(draft, sorted(ours & found.keys()))
    result.settled = sorted((ours & found.keys()) - left.keys())
    yield result
    for path, (data, view) in left.items():
        result.left[path] = _restore(draft, path, data, view)


def _intents(
    checkout: Checkout, found: Mapping[str, Conflict], config: str, lock: str
) -> Sides[tuple[dict[str, bytes], str]]:
    """Return each side's config, lock, overlays and files in conflict, with its commit if git can tell it."""
    disk, commits = checkout.disk, checkout.commits(next(iter(found), lock))
    top = overlays.folder(disk.places, SCOPE)
    below = (f"{top}/{name}" for name in (disk.files_below(top) if disk.real(top) == top else ()))
    overlaid = [path for path in below if disk.real(path) == path]

    def side(index: int) -> tuple[dict[str, bytes], str]:
        commit = checkout.commit(commits[index]) if commits else ""
        files = {
            path: checkout.show(commit, path) if commit else checkout.disk.read(path) or b""
            for path in (config, lock, *overlaid)
        }
        return files | {path: each.exact[index] for path, each in found.items()}, commit

    return Sides(side(0), side(1), side(2))


def _refuse_sources_in_conflict(checkout: Checkout, new: Pristine) -> None:
    for each in new.installs:
        sources = source_files(checkout.disk, SCOPE, each.member.choice.source, each.pack.sources)
        for path in sorted(sources & checkout.unmerged):
            if conflict := checkout.conflict(path):
                hint = "Resolve it, and then run `methodpack sync`, which settles the installed copies."
                cause = f"the source of {each.name} is in conflict"
                raise Refusal(cause, hint, path=path, line=conflict.hunks[0].line)


def _settle_installed(
    plan: Plan, found: Mapping[str, Conflict], intents: Sides[tuple[dict[str, bytes], str]], new: Pristine
) -> set[str]:
    """Settle the files, parts and cards, and return all paths that hold something of ours."""
    draft = plan.draft
    sides = Sides(*(_side(plan, *each) for each in intents))
    names = {install.name for each in (*sides, new) for install in each.installs}
    cards = {plan.places.card_file(SCOPE, name): name for name in names}
    paths = {path for each in (*sides, new) for path in (*each.files, *(key[0] for key in each.parts))}
    paths |= {*cards, choices_file(plan.places, SCOPE), lock_file(plan.places, SCOPE)}
    if paths.isdisjoint(found):
        return paths
    pins = {each.name: each.member.pin for each in new.installs}
    write_pins(draft, SCOPE, pins, plan.options.frozen)
    installed.settle_files(draft, found, sides, new)
    installed.settle_parts(draft, found, sides, new)
    for path, name in ((path, name) for path, name in cards.items() if draft.real(path) == path):
        if name not in pins:
            draft.delete(path)
        elif path in found:  # No receipt knows this card, so the pack is adopted and gets a new one.
            draft.write(path, b"{}")
    return paths


def _side(plan: Plan, files: Mapping[str, bytes], commit: str) -> Pristine:
    """Return what a side had installed. Where that cannot be told, its files count as edited."""
    with suppress(Refusal):
        return pristine(plan, files, commit)
    return _NO_PACKS


def _is_example(conflict: Conflict, file: WantedFile | None) -> bool:
    """Tell whether the markers are the pack's own, as in a skill about git."""
    shipped = {each.texts for each in conflicts.hunks(lf(file.data))} if file else set()
    return all(each.texts in shipped for each in conflicts.hunks(lf(conflict.data)))


def _hide(draft: Draft, paths: list[str]) -> dict[str, tuple[bytes, bytes]]:
    """Put our side in place of each file that still has markers, and return its two states."""
    hidden = {}
    for path in paths:
        if hunks := conflicts.hunks(data := draft.read(path) or b""):
            hidden[path] = data, conflicts.side(data, hunks, 0)
            draft.write(path, hidden[path][1])
    return hidden


def _restore(draft: Draft, path: str, data: bytes, view: bytes) -> int:
    """Put the markers back, with what the sync has changed elsewhere in the file, and return their line."""
    if (now := draft.read(path)) not in (view, None):
        data = merge(view, data, now or b"", draft.places.env) or data
    draft.write(path, data)
    return conflicts.hunks(data)[0].line
