"""Writing a project's facts, one writer at a time.

A writer holds its project's row until it commits, so numbers become visible in their order, and a reader's
cursor cannot pass a fact that commits late. Projects do not wait for each other. A writer that also changes
a machine takes the project first, so no two can wait for each other.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, bindparam, select

from methodpack.hub import appending
from methodpack.hub.database import HubDatabase
from methodpack.hub.schema import facts, projects
from methodpack.team.facts import TaskOutcome, TaskTake, TeamFact
from methodpack.team.hub_facts import RemoteBrake, Teammate
from methodpack.team.link.checking import UnfitFact
from methodpack.team.link.wire import MAX_FACT

Kind = TypeVar("Kind", bound=TeamFact)

_LOCK = select(projects.c.head).where(projects.c.name == bindparam("project")).with_for_update(key_share=True)
_IN_PROJECT = facts.c.project == bindparam("project")
_OF_KIND = select(facts.c.body).where(_IN_PROJECT, facts.c.kind == bindparam("kind"))
_BY = {name: _OF_KIND.where(facts.c[name] == bindparam("value")) for name in ("id", "task", "machine")}
_AUTHORS = select(facts.c.kind, facts.c.id, facts.c.person).where(
    _IN_PROJECT, facts.c.id.in_(bindparam("ids", expanding=True))
)


class ProjectLedger:
    """One project's facts, as one machine or the hub itself adds to them."""

    def __init__(self, connection: Connection, project: str, machine: str, retention: float | None) -> None:
        self.connection, self.project, self.machine, self.retention = connection, project, machine, retention
        self.now = time.time()
        self.clock = int(self.now * 10**6)
        self.numbers = range(0)  # Those that it has taken. Every fact below them is committed.
        self.foreign: set[tuple[str, str]] = set()  # The kinds and ids that proved to be another person's.
        self._pending: dict[tuple[str, str], dict[str, Any]] = {}

    def get(self, kind: type[Kind], identity: str) -> Kind | None:
        """Return a fact even if it is withdrawn."""
        return next(iter(self._select(kind, "id", identity)), None)

    def of_task(self, kind: type[Kind], task: str) -> list[Kind]:
        return [each for each in self._select(kind, "task", task) if not each.withdrawn]

    def of_machine(self, kind: type[Kind], machine: str) -> list[Kind]:
        return self._select(kind, "machine", machine)

    def store(self, fact: TeamFact, audience: str = "") -> None:
        """Store a fact, unless it is another person's or no later than the one that is there."""
        if len(body := msgspec.json.encode(fact.as_json())) > MAX_FACT:
            raise UnfitFact(f"it is over {MAX_FACT // 2**10} KB")
        key = (type(fact).__name__, fact.id)
        if key in self._pending and self._pending[key]["version"] >= fact.version:
            return
        self._pending[key] = {
            "project": self.project,
            "id": fact.id,
            "kind": type(fact).__name__,
            "person": fact.person,
            "machine": self.machine,
            "audience": audience,
            "task": fact.task if isinstance(fact, TaskTake | TaskOutcome) else None,
            "version": fact.version,
            "is_withdrawn": fact.withdrawn,
            "time": fact.time,
            "expires": self._expiry(fact),
            "body": body.decode(),
        }

    def put(self, fact: Kind, audience: str = "") -> Kind:
        """Store a fact of the hub's own making as a new version, and return that."""
        old = self.get(type(fact), fact.id)
        fact = fact.but(version=max(old.version + 1 if old else 0, int(self.now * 1000)))
        self.store(fact, audience)
        return fact

    def flush(self) -> None:
        rows, self._pending = self._pending, {}
        if not rows:
            return
        head, stored = appending.append(
            self.connection, self.project, self.machine, self.clock, [*rows.values()]
        )
        self.numbers = range(self.numbers.start or head - len(rows) + 1, head + 1)
        if stored < len(rows):
            found = self.connection.execute(
                _AUTHORS, {"project": self.project, "ids": [name for _, name in rows]}
            )
            authors = {(kind, name): person for kind, name, person in found}
            self.foreign |= {key for key in rows.keys() & authors if rows[key]["person"] != authors[key]}

    def _select(self, kind: type[Kind], column: str, value: str) -> list[Kind]:
        self.flush()
        values = {"project": self.project, "kind": kind.__name__, "value": value}
        return [kind(**msgspec.json.decode(body)) for body in self.connection.scalars(_BY[column], values)]

    def _expiry(self, fact: TeamFact) -> float:
        if self.retention is None or isinstance(fact, Teammate | RemoteBrake):
            return fact.expires()
        return min(fact.expires(), fact.time + self.retention)


@contextmanager
def within(
    database: HubDatabase, connection: Connection, project: str, machine: str = ""
) -> Iterator[ProjectLedger]:
    """Yield the ledger, which the connection's transaction has to itself from now on."""
    connection.execute(_LOCK, {"project": project})
    yield (ledger := ProjectLedger(connection, project, machine, database.settings.retention))
    ledger.flush()


@contextmanager
def opened(database: HubDatabase, project: str, machine: str = "") -> Iterator[ProjectLedger]:
    with database.writing() as connection, within(database, connection, project, machine) as ledger:
        yield ledger


@contextmanager
def only_to_store(database: HubDatabase, project: str, machine: str) -> Iterator[ProjectLedger]:
    """Yield a ledger for a writer that looks nothing up. PostgreSQL then needs no transaction."""
    with database.writing() if database.is_sqlite else database.reading() as connection:
        yield (ledger := ProjectLedger(connection, project, machine, database.settings.retention))
        ledger.flush()
