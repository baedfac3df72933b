"""How far this machine has got with a hub. The sender writes this, and hooks go by it."""

from __future__ import annotations

from collections.abc import Sequence

from methodpack.team import DAY, MINUTE
from methodpack.team.local_facts import LocalFact
from methodpack.team.store import FactStore

FRESH_FOR, USABLE_FOR = 5 * MINUTE, 15 * MINUTE
BREAKER = 2  # Failures in a row, after which hooks stop waiting for the hub.


class HubContact(LocalFact):
    """Its id is the project."""

    KEPT_FOR = 3650 * DAY

    machine: str  # The join's. What follows means nothing for another.
    sent: int = 0  # The store's number up to which the hub has everything.
    cursor: str = "0"  # These two are as the hub last gave them.
    wrote: str = "0"
    asked: float = 0  # When a hook last wanted news.
    tried: float = 0  # When the last finished attempt began,
    heard: float = 0  # and the last good one.
    recorded: float = 0  # When usage and audit were last gathered.
    failures: int = 0
    retry_at: float = 0
    status: int = 0  # These three are of the last attempt, if it failed.
    error: str = ""
    fix: str = ""
    returned: str = ""  # Why the hub last refused a fact,
    returned_at: float = 0  # and when.
    postponed: Sequence[Sequence[str]] = ()  # The kinds and ids of facts to offer again.
    brakes: Sequence[Sequence[str]] = ()  # Those applied here: a folder or else a session, and the reason.
    released: Sequence[str] = ()  # The reasons of those that the user has lifted here.

    def may_try(self, now: float) -> bool:
        return not self.tried <= now < self.retry_at  # A clock that is set back must not prolong the wait.

    def is_asked(self, now: float) -> bool:
        return self.asked <= now and not self.asked <= self.tried <= now

    def is_shut_out(self) -> bool:
        """Tell whether only a person can mend the failure."""
        return self.status in (401, 413, 426)

    def staleness(self, now: float) -> int:
        """Return by how many steps a warning that rests on the hub's facts is lowered."""
        if self.failures >= BREAKER or now - self.heard > USABLE_FOR:
            return 2
        return int(now - self.heard > FRESH_FOR)


def staleness(store: FactStore, project: str, now: float) -> int:
    found = store.get(HubContact, project)
    return found.staleness(now) if found else 2


def of(store: FactStore, project: str, machine: str) -> HubContact:
    found = store.get(HubContact, project)
    return found if found and found.machine == machine else HubContact(id=project, time=0, machine=machine)


def note(store: FactStore, project: str, machine: str, now: float, **changes: object) -> HubContact:
    with store:
        return store.put(of(store, project, machine).but(time=now, **changes))
