"""Braking agents from afar: a person's own, or for an administrator anyone's in the project."""

from methodpack.hub import ledger, reading
from methodpack.hub.access import Caller
from methodpack.hub.database import HubDatabase
from methodpack.hub.ledger import ProjectLedger
from methodpack.runtime.redaction import excerpt
from methodpack.team import identity
from methodpack.team.facts import Presence
from methodpack.team.hub_facts import RemoteBrake, Teammate
from methodpack.team.link.wire import BrakeWish, Done, HubRefusal


def put_on(database: HubDatabase, caller: Caller, wish: BrakeWish) -> Done:
    """Stop a person's agents in this project, or one conversation, at the next tool call."""
    with ledger.opened(database, caller.project) as facts:
        old = _standing(facts, caller, wish)
        people = {
            identity.EVERYONE,
            *(each.person for each in reading.standing(facts.connection, caller, Teammate)),
        }
        one = facts.get(Presence, wish.conversation)
        if wish.whose not in people or (wish.conversation and not (one and one.person == wish.whose)):
            raise HubRefusal(404, "this project has no such person or conversation", "Choose another.")
        if caller.is_admin or not (old and old.by_admin):
            facts.put(
                RemoteBrake(
                    # A machine keeps all its projects' facts in one store, where ids must differ.
                    id=old.id if old else identity.digest(caller.project, wish.whose, wish.conversation),
                    project=caller.project,
                    person=wish.whose,
                    time=facts.now,
                    conversation=wish.conversation,
                    by=caller.person,
                    by_admin=caller.is_admin,
                    reason=excerpt(wish.reason, 200),
                )
            )
    return Done()


def lift(database: HubDatabase, caller: Caller, wish: BrakeWish) -> Done:
    """Lift a brake. One that an administrator put on takes an administrator."""
    with ledger.opened(database, caller.project) as facts:
        if old := _standing(facts, caller, wish):
            if old.by_admin and not caller.is_admin:
                raise HubRefusal(
                    403, f"{old.by} put this brake on as an administrator", "Ask them to lift it."
                )
            facts.put(old.but(withdrawn=True, time=facts.now))
    return Done()


def _standing(facts: ProjectLedger, caller: Caller, wish: BrakeWish) -> RemoteBrake | None:
    if wish.whose != caller.person and not caller.is_admin:
        raise HubRefusal(403, "only an administrator can brake other people's agents", "Send them a message.")
    found = reading.standing(facts.connection, caller, RemoteBrake)
    return next(
        (one for one in found if (one.person, one.conversation) == (wish.whose, wish.conversation)), None
    )
