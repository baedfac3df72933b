"""What leaves this machine: the joined repositories' facts, in the order of their writing."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from methodpack.team.facts import TeamFact, WorktreeFact
from methodpack.team.hub_facts import SENT_KINDS, SharedAudit, SharedUsage
from methodpack.team.joins import Join
from methodpack.team.link import client
from methodpack.team.link.wire import MAX_BATCH, MAX_BODY, MAX_FACT, Parcel
from methodpack.team.store import FactStore

ROOM = MAX_BODY - 16 * 2**10
BY_CHOICE: dict[type[TeamFact], str] = {SharedUsage: "usage", SharedAudit: "audit"}


class OutgoingBatch(NamedTuple):
    facts: list[TeamFact]
    too_large: list[TeamFact]
    end: int  # The store's number that it reaches.
    has_more: bool


def parcel(join: Join, fact: TeamFact) -> Parcel:
    """Return a fact exactly as it is sent."""
    fields = {name: getattr(fact, name) for name in fact.field_names()} | {"project": join.hub_project}
    if isinstance(fact, WorktreeFact):
        fields["repository"] = join.repositories.get(fact.repository, fact.repository)
    return Parcel(type(fact).__name__, fields)


def waiting(store: FactStore, join: Join, after: int) -> Iterator[tuple[int, TeamFact]]:
    while found := store.outgoing(SENT_KINDS.values(), join.project, after, MAX_BATCH):
        yield from (each for each in found if _is_shared(join, each[1]))
        after = found[-1][0]


def next_batch(store: FactStore, join: Join, after: int) -> OutgoingBatch:
    end, room, facts, too_large = store.last_number(), ROOM, list[TeamFact](), []
    for number, fact in waiting(store, join, after):
        if (size := len(client.encoded(parcel(join, fact))) + 1) > MAX_FACT:
            too_large.append(fact)
        elif (room := room - size) < 0 or len(facts) == MAX_BATCH:
            return OutgoingBatch(facts, too_large, number - 1, has_more=True)
        else:
            facts.append(fact)
        end = max(end, number)
    return OutgoingBatch(facts, too_large, end, has_more=False)


def _is_shared(join: Join, fact: TeamFact) -> bool:
    if fact.expires() <= time.time():
        return False
    if isinstance(fact, WorktreeFact):
        return fact.repository in join.repositories or fact.remote
    return type(fact) not in BY_CHOICE or BY_CHOICE[type(fact)] in join.share
