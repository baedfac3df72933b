"""Storing the facts that a hub has brought, in this machine's names and on its clock."""

from methodpack.team.facts import SharedHandoff, TeamFact, WorktreeFact
from methodpack.team.hub_facts import CARRIED_KINDS, Teammate
from methodpack.team.joins import Join
from methodpack.team.link import checking, clocks
from methodpack.team.link.wire import Delivered, News
from methodpack.team.local_facts import KnownWorktree, Seat
from methodpack.team.store import FactStore


def merge(store: FactStore, join: Join, news: News, now: float) -> tuple[list[TeamFact], list[str]]:
    """Return the facts that are new here, and why any was passed over."""
    fresh, problems = [], []
    # A key comes before what it signs. Kinds of a later version are left to that version.
    for each in sorted(news.facts, key=lambda each: each.kind != Teammate.__name__):
        try:
            if each.kind in CARRIED_KINDS and store.merge(
                fact := clocks.moved(_as_here(store, join, each), news.clock, now)
            ):
                fresh.append(fact)
        except checking.UnfitFact as error:
            problems.append(f"a {each.kind} from the hub was passed over: {error}")
    return fresh, problems


def _as_here(store: FactStore, join: Join, delivered: Delivered) -> TeamFact:
    fact = checking.fact_from(CARRIED_KINDS, delivered.kind, delivered.fact)
    fact = fact.but(project=join.project, remote=not delivered.is_own)
    if not isinstance(fact, WorktreeFact):
        return fact
    if store.get(KnownWorktree, fact.worktree) or store.get(Seat, fact.conversation):
        if fact.person != join.person:
            raise checking.UnfitFact(f"{fact.person} wrote it, yet it names a worktree or conversation here")
        fact = fact.but(remote=False)  # Although the hub has ended it, or has it from an earlier join.
    if isinstance(fact, SharedHandoff):
        teammates = store.about(Teammate, join.project, fact.person)
        checking.require_signed(fact, [each.key for each in teammates])
    return fact.but(repository=join.local_name(fact.repository))
