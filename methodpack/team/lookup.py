"""Fetching the facts that the rules need to judge a file. Each query is bounded, whatever the store holds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from methodpack.team import contact, marks, processes
from methodpack.team.desk import Desk
from methodpack.team.facts import FileClaim, InterfaceChange, Presence, ReadReceipt, Touch, WorktreeFact
from methodpack.team.globs import covers
from methodpack.team.local_facts import Mute, Seat, Sighting
from methodpack.team.rules import collisions
from methodpack.team.rules.collisions import Collision
from methodpack.team.store import FactStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from methodpack.team.rules.routing import Impact

MAX_TOUCHES = MAX_CHANGES = 30  # Of one file.


def presences_of(store: FactStore, facts: Iterable[WorktreeFact]) -> dict[str, Presence]:
    """Return the conversations behind these facts. One whose host has died counts as ended."""
    found = {}
    for name in {each.conversation for each in facts} - {""}:
        if each := store.get(Presence, name):
            seat = None if each.ended else store.get(Seat, name)
            found[name] = each.but(ended="crash") if seat and processes.has_died(seat.process) else each
    return found


def collisions_on(store: FactStore, desk: Desk, path: str, now: float) -> list[Collision]:
    touches = store.about(Touch, desk.project, path, MAX_TOUCHES)
    touches = collisions.latest(each for each in touches if now - each.time <= collisions.WARM_FOR)
    claims = [
        each for each in store.all(FileClaim, desk.project) if now < each.until and covers(each.globs, path)
    ]
    facts: list[Touch | FileClaim] = [*claims, *touches]
    if not (
        facts := [each for each in facts if each.conversation != desk.conversation or not each.conversation]
    ):
        return []
    seen = sightings(store, desk, touches)
    arrived = {each.id for each in touches if each.id in seen and seen[each.id].arrived}
    stale = contact.staleness(store, desk.project, now) if any(each.remote for each in facts) else 0
    return collisions.on_path(
        desk, path, facts, presences_of(store, facts), arrived, store.all(Mute, desk.project), now, stale
    )


def impacts_on(store: FactStore, desk: Desk, path: str, now: float) -> list[Impact]:
    """Return the outstanding change sets that this file depends on."""
    changes = {each.id: each for each in store.about(InterfaceChange, desk.project, path, MAX_CHANGES)}
    for seen in store.about(Sighting, desk.project, path, MAX_CHANGES):
        if seen.worktree == desk.worktree and (change := store.get(InterfaceChange, seen.of)):
            changes[change.id] = change
    standing = [each for each in changes.values() if not each.withdrawn and each.expires() > now]
    return [each for each in outstanding(store, desk, standing, now) if path in each.dependents]


def outstanding(store: FactStore, desk: Desk, changes: Sequence[InterfaceChange], now: float) -> list[Impact]:
    if not (changes := [each for each in changes if each.worktree != desk.worktree]):
        return []
    from methodpack.team.rules import routing  # Most edits have no impact, and no time to spare.

    receipts = [
        one for name in {each.set for each in changes} for one in store.about(ReadReceipt, desk.project, name)
    ]
    seen = sightings(store, desk, changes)
    return routing.outstanding(desk, changes, seen, receipts, store.all(Mute, desk.project), now)


def sighting_id(desk: Desk, fact: Touch | InterfaceChange) -> str:
    return f"{desk.worktree} {fact.id}"


def sightings(store: FactStore, desk: Desk, facts: Iterable[Touch | InterfaceChange]) -> dict[str, Sighting]:
    """Return what the worker has seen. A file that is the same here has arrived, even before it looks."""
    found, here = {}, dict[str, str]()
    for each in facts:
        here[each.path] = here.get(each.path) or marks.of_file(f"{desk.root}/{each.path}")
        if each.repository == desk.repository and here[each.path] == each.mark:
            found[each.id] = Sighting(
                id="", time=0, worktree=desk.worktree, of=each.id, mark=each.mark, arrived=True
            )
        elif (seen := store.get(Sighting, sighting_id(desk, each))) and seen.mark == each.mark:
            found[each.id] = seen
    return found
