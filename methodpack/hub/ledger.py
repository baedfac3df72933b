"""Writing a project's facts, one writer at a time.

A writer holds its project's row until it commits, so numbers become visible in their order, and a reader's
cursor cannot pass a fact that commits late. Projects do not wait for each other.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, bindparam, select, text

from methodpack.hub.database import HubDatabase
from methodpack.hub.schema import facts, projects
from methodpack.team.facts import TaskOutcome, TaskTake, TeamFact
from methodpack.team.hub_facts import RemoteBrake, Teammate
from methodpack.team.link.checking import UnfitFact
from methodpack.team.link.wire import MAX_FACT

Kind = TypeVar("Kind", bound=TeamFact)

_ROW = projects.c.name == bindparam("project")
_LOCK = select(projects.c.head).where(_ROW).with_for_update(key_share=True)
_ADVANCE = projects.update().where(_ROW).values(head=bindparam("number"))
_OF_KIND = select(facts.c.body).where(
    facts.c.project == bindparam("project"), facts.c.kind == bindparam("kind")
)
_BY = {name: _OF_KIND.where(facts.c[name] == bindparam("value")) for name in ("id", "task", "machine")}
# Both databases read this as it is, whereas SQLAlchemy has a separate upsert for each.
_UPSERT = text(
    f"INSERT INTO facts ({', '.join(facts.c.keys())}) VALUES (:{', :'.join(facts.c.keys())})"
    " ON CONFLICT (project, id, kind) DO UPDATE SET "
    + ", ".join(f"{each.name} = excluded.{each.name}" for each in facts.c if not each.primary_key)
    + " WHERE facts.person = excluded.person AND facts.version < excluded.version"
)


class ProjectLedger:
    """One project's facts, within a transaction that has them to itself."""

    def __init__(self, connection: Connection, project: str, retention: float | None) -> None:
        self.connection, self.project, self.retention = connection, project, retention
        self.former_head = self.head = int(connection.execute(_LOCK, {"project": project}).scalar_one())
        self.now = time.time()

    def get(self, kind: type[Kind], identity: str) -> Kind | None:
        """Return a fact even if it is withdrawn."""
        return next(iter(self._select(kind, "id", identity)), None)

    def of_task(self, kind: type[Kind], task: str) -> list[Kind]:
        return [each for each in self._select(kind, "task", task) if not each.withdrawn]

    def of_machine(self, kind: type[Kind], machine: str) -> list[Kind]:
        return self._select(kind, "machine", machine)

    def store(self, fact: TeamFact, machine: str = "", audience: str = "") -> bool:
        """Store a fact, unless it is another person's or no later than the one that is there."""
        if len(body := msgspec.json.encode(fact.as_json())) > MAX_FACT:
            raise UnfitFact(f"it is over {MAX_FACT // 2**10} KB")
        # From the clock, so that numbers stay above every reader's cursor after a backup is restored.
        number = max(self.head + 1, int(self.now * 10**6))
        row = {
            "project": self.project,
            "id": fact.id,
            "kind": type(fact).__name__,
            "number": number,
            "person": fact.person,
            "machine": machine,
            "audience": audience,
            "task": fact.task if isinstance(fact, TaskTake | TaskOutcome) else None,
            "version": fact.version,
            "is_withdrawn": fact.withdrawn,
            "time": fact.time,
            "expires": self._expiry(fact),
            "body": body.decode(),
        }
        if is_stored := bool(self.connection.execute(_UPSERT, row).rowcount):
            self.head = number
        return is_stored

    def put(self, fact: Kind, audience: str = "") -> Kind:
        """Store a fact of the hub's own making as a new version, and return that."""
        old = self.get(type(fact), fact.id)
        fact = fact.but(version=max(old.version + 1 if old else 0, int(self.now * 1000)))
        self.store(fact, audience=audience)
        return fact

    def _select(self, kind: type[Kind], column: str, value: str) -> list[Kind]:
        values = {"project": self.project, "kind": kind.__name__, "value": value}
        return [kind(**msgspec.json.decode(body)) for body in self.connection.scalars(_BY[column], values)]

    def _expiry(self, fact: TeamFact) -> float:
        if self.retention is None or isinstance(fact, Teammate | RemoteBrake):
            return fact.expires()
        return min(fact.expires(), fact.time + self.retention)


@contextmanager
def within(database: HubDatabase, connection: Connection, project: str) -> Iterator[ProjectLedger]:
    ledger = ProjectLedger(connection, project, database.settings.retention)
    yield ledger
    if ledger.head != ledger.former_head:
        connection.execute(_ADVANCE, {"project": project, "number": ledger.head})


@contextmanager
def opened(database: HubDatabase, project: str) -> Iterator[ProjectLedger]:
    with database.writing() as connection, within(database, connection, project) as ledger:
        yield ledger
