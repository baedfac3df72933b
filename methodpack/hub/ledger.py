"""Writing a project's facts, one writer at a time.

A writer holds its project's row until it commits, so numbers become visible in their order, and a reader's
cursor cannot pass a fact that commits late. Projects do not wait for each other. A transaction that also
changes machines does that first, so no two can wait for each other.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from sqlalchemy import BigInteger, Column, ColumnElement, Connection, bindparam, case, select, text

from methodpack.hub.database import HubDatabase
from methodpack.hub.schema import facts, projects
from methodpack.team.facts import TaskOutcome, TaskTake, TeamFact
from methodpack.team.hub_facts import RemoteBrake, Teammate
from methodpack.team.link.checking import UnfitFact
from methodpack.team.link.wire import MAX_FACT

Kind = TypeVar("Kind", bound=TeamFact)

BLOCK = 256  # Numbers that a writer takes at once. One statement then both locks the row and moves the head.


def at_least_the_clock(column: Column[int]) -> ColumnElement[int]:
    """Return the greater of a column and the parameter `clock`. The two databases name that differently."""
    clock = bindparam("clock", type_=BigInteger)
    return case((column > clock, column), else_=clock)


# From the clock, so that numbers stay above every reader's cursor after a backup is restored.
_TAKE_BLOCK = (
    projects.update()
    .where(projects.c.name == bindparam("project"))
    .values(head=at_least_the_clock(projects.c.head) + BLOCK)
    .returning(projects.c.head)
)
_OF_KIND = select(facts.c.body).where(
    facts.c.project == bindparam("project"), facts.c.kind == bindparam("kind")
)
_BY = {name: _OF_KIND.where(facts.c[name] == bindparam("value")) for name in ("id", "task", "machine")}
_AUTHORS = select(facts.c.kind, facts.c.id, facts.c.person).where(
    facts.c.project == bindparam("project"), facts.c.id.in_(bindparam("ids", expanding=True))
)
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
        self.now = time.time()
        self.foreign: set[tuple[str, str]] = (
            set()
        )  # The kinds and ids that turned out to be another person's.
        self._pending: list[dict[str, Any]] = []
        self._take_block()
        self.former_head = self._last  # Every other writer's facts are committed, and lie at or below it.

    def get(self, kind: type[Kind], identity: str) -> Kind | None:
        """Return a fact even if it is withdrawn."""
        return next(iter(self._select(kind, "id", identity)), None)

    def of_task(self, kind: type[Kind], task: str) -> list[Kind]:
        return [each for each in self._select(kind, "task", task) if not each.withdrawn]

    def of_machine(self, kind: type[Kind], machine: str) -> list[Kind]:
        return self._select(kind, "machine", machine)

    def store(self, fact: TeamFact, machine: str = "", audience: str = "") -> None:
        """Store a fact, unless it is another person's or no later than the one that is there."""
        if len(body := msgspec.json.encode(fact.as_json())) > MAX_FACT:
            raise UnfitFact(f"it is over {MAX_FACT // 2**10} KB")
        if self._last == self.head:
            self._take_block()
        self._last += 1
        row = {
            "project": self.project,
            "id": fact.id,
            "kind": type(fact).__name__,
            "number": self._last,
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
        self._pending.append(row)

    def flush(self) -> None:
        """Write the stored facts, all in one round trip."""
        rows, self._pending = self._pending, []
        if rows and self.connection.execute(_UPSERT, rows).rowcount < len(rows):
            found = self.connection.execute(
                _AUTHORS, {"project": self.project, "ids": [row["id"] for row in rows]}
            )
            authors = {(kind, name): person for kind, name, person in found}
            keyed = (((row["kind"], row["id"]), row["person"]) for row in rows)
            self.foreign |= {key for key, person in keyed if authors.get(key, person) != person}

    def put(self, fact: Kind, audience: str = "") -> Kind:
        """Store a fact of the hub's own making as a new version, and return that."""
        old = self.get(type(fact), fact.id)
        fact = fact.but(version=max(old.version + 1 if old else 0, int(self.now * 1000)))
        self.store(fact, audience=audience)
        return fact

    def _take_block(self) -> None:
        values = {"project": self.project, "clock": int(self.now * 10**6)}
        self.head = int(self.connection.execute(_TAKE_BLOCK, values).scalar_one())
        self._last = self.head - BLOCK

    def _select(self, kind: type[Kind], column: str, value: str) -> list[Kind]:
        self.flush()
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
    ledger.flush()


@contextmanager
def opened(database: HubDatabase, project: str) -> Iterator[ProjectLedger]:
    with database.writing() as connection, within(database, connection, project) as ledger:
        yield ledger
