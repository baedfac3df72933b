"""The hub's main work: taking a machine's facts, and giving it the others'."""

import time
from collections.abc import Iterator

from methodpack.hub import ledger, reading, writing
from methodpack.hub.access import Caller
from methodpack.hub.database import HubDatabase
from methodpack.team import DAY
from methodpack.team.facts import SharedHandoff, TeamFact
from methodpack.team.hub_facts import SENT_KINDS
from methodpack.team.link import checking, clocks
from methodpack.team.link.wire import Delivered, News, Offer, Returned

ROTATE_AFTER = 30 * DAY


def exchange(database: HubDatabase, caller: Caller, offer: Offer) -> News:
    """Store the offered facts, and return those after the cursor. Sending them again changes nothing."""
    now, cursor = time.time(), int(offer.cursor)
    if int(offer.wrote) > caller.wrote:
        return News(now, offer.cursor, "0", has_forgotten=True)
    # Up to `head` the caller has facts to read. From there to `end` it wrote them itself.
    head, end, wrote, returned = caller.head, caller.head, caller.wrote, list[Returned]()
    if offer.parcels:
        checked, returned = _checked(caller, offer, now)
        opener = ledger.opened if any(map(writing.needs_others, checked.values())) else ledger.only_to_store
        with opener(database, caller.project, caller.machine) as facts:
            returned += _stored(facts, caller, checked)
        if facts.numbers:
            head, end, wrote = facts.numbers[0] - 1, facts.numbers[-1], facts.clock
    found, reached = list[Delivered](), head
    if cursor < head:
        with database.reading() as connection:
            found, reached = reading.between(connection, caller, cursor, head)
    return News(
        clock=time.time(),
        cursor=str(reached if reached < head else max(end, cursor)),
        wrote=str(wrote),
        facts=found,
        returned=returned,
        has_more=reached < head,
        wants_rotation=now - caller.issued > ROTATE_AFTER,
    )


def _checked(caller: Caller, offer: Offer, now: float) -> tuple[dict[int, TeamFact], list[Returned]]:
    """Return the fit facts by their places, and the others. This needs no lock."""
    checked, returned = {}, []
    for place, parcel in enumerate(offer.parcels):
        try:
            fact = checking.fact_from(SENT_KINDS, parcel.kind, parcel.fact | {"project": caller.project})
            if isinstance(fact, SharedHandoff):
                checking.require_signed(fact, [caller.key])
            checked[place] = clocks.moved(fact, offer.clock, now)
        except checking.UnfitFact as error:
            returned.append(Returned(place, str(error)))
    return checked, returned


def _stored(facts: ledger.ProjectLedger, caller: Caller, checked: dict[int, TeamFact]) -> Iterator[Returned]:
    """Store the facts, and yield those that cannot be."""
    for place, fact in checked.items():
        try:
            writing.accept(facts, caller, fact)
        except writing.Overruled as error:
            yield Returned(place, str(error), is_overruled=True, holder=error.holder)
        except checking.UnfitFact as error:
            yield Returned(place, str(error))
    facts.flush()
    for place, fact in checked.items():
        if (type(fact).__name__, fact.id) in facts.foreign:
            yield Returned(place, "its id is that of another person's fact")
