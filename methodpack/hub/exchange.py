"""The hub's main work: taking a machine's facts, and giving it the others'."""

import time

from sqlalchemy import bindparam

from methodpack.hub import ledger, reading, writing
from methodpack.hub.access import Caller
from methodpack.hub.database import HubDatabase
from methodpack.hub.schema import machines
from methodpack.team import DAY
from methodpack.team.facts import SharedHandoff, TeamFact
from methodpack.team.hub_facts import SENT_KINDS
from methodpack.team.link import checking, clocks
from methodpack.team.link.wire import Delivered, News, Offer, Parcel, Returned

ROTATE_AFTER = 30 * DAY
_WROTE = machines.update().where(machines.c.id == bindparam("machine")).values(wrote=bindparam("head"))


def exchange(database: HubDatabase, caller: Caller, offer: Offer) -> News:
    """Store the offered facts, and return those after the cursor. Sending them again changes nothing."""
    now, cursor = time.time(), int(offer.cursor)
    if int(offer.wrote) > caller.wrote:
        return News(now, offer.cursor, "0", has_forgotten=True)
    # Up to `head` the caller has facts to read. From there to `end` it wrote them itself.
    head, end, wrote, returned = caller.head, caller.head, caller.wrote, []
    if offer.parcels:
        with ledger.opened(database, caller.project) as facts:
            for place, parcel in enumerate(offer.parcels):
                try:
                    fact = clocks.moved(_checked(caller, parcel), offer.clock, now)
                    writing.accept(facts, caller, fact)
                except checking.UnfitFact as error:
                    returned.append(Returned(place, str(error), isinstance(error, writing.Overruled)))
            head, end, wrote = facts.former_head, facts.head, facts.head
            facts.connection.execute(_WROTE, {"machine": caller.machine, "head": wrote})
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


def _checked(caller: Caller, parcel: Parcel) -> TeamFact:
    fact = checking.fact_from(SENT_KINDS, parcel.kind, parcel.fact | {"project": caller.project})
    if isinstance(fact, SharedHandoff):
        checking.require_signed(fact, [caller.key])
    return fact
