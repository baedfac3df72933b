"""What the hub's news changes on this machine, beyond the store."""

import time
from collections.abc import Iterable, Sequence

from methodpack.handoff import teammates
from methodpack.runtime import holders
from methodpack.runtime.places import Places
from methodpack.runtime.repositories import main_of
from methodpack.team import joins, roster
from methodpack.team.facts import InterfaceChange, TaskTake, TeamFact
from methodpack.team.hub_facts import ENDINGS, Teammate
from methodpack.team.joins import Join
from methodpack.team.link import braking
from methodpack.team.local_facts import KnownWorktree, Seat
from methodpack.team.store import FactStore


def welcome(store: FactStore, join: Join, fresh: Sequence[TeamFact]) -> None:
    """Have the worker look for the users of a new change, and learn of a take whose answer was lost."""
    now = time.time()
    if any(isinstance(each, InterfaceChange) for each in fresh):
        for each in roster.live(store, join.project, now):
            if seat := store.get(Seat, each.id):
                roster.request(store, each.worktree, seat.root, now)
    for take in (each for each in fresh if isinstance(each, TaskTake)):
        if known := store.get(KnownWorktree, take.worktree):
            seat = store.get(Seat, take.conversation)
            holder = () if take.returned else (seat.session if seat else "", known.root)
            holders.record(store.state, take.task, *holder)


def part_with(store: FactStore, join: Join, people: Iterable[str]) -> None:
    """End what those with no machine left still hold here. A purge can have deleted the hub's own endings."""
    if gone := {each for each in people if not store.about(Teammate, join.project, each)}:
        for kind, ending in ENDINGS.items():
            for fact in store.all(kind, join.project):
                if fact.person in gone and fact.but(**ending) != fact:
                    store.merge(fact.but(**ending, version=fact.version + 1))


def take_back(store: FactStore, fact: TeamFact) -> None:
    """Forget a take or an outcome that the hub has overruled. Nobody else has seen it."""
    store.remove(fact)
    if isinstance(fact, TaskTake) and not fact.returned:
        holders.record(store.state, fact.task)


def settle(store: FactStore, places: Places, join: Join) -> None:
    """Apply the brakes, and accept the handoffs that teammates' keys sign."""
    braking.obey(store, places, join)
    keys = {
        main_of(known.root): {each.key: each.person for each in store.all(Teammate, one.project)}
        for one in joins.read(places)
        for known in store.all(KnownWorktree, one.project)
    }
    teammates.write(places, keys)
