"""The facts of every project on this machine, in one SQLite file. It is also the spool for a hub."""

from __future__ import annotations

import os
import time
from _sqlite3 import Connection  # The package around it would load `datetime`.

from methodpack.runtime.quick_json import parse, spell
from methodpack.team.facts import TeamFact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TypeVar

    Kind = TypeVar("Kind", bound=TeamFact)

VERSION = 1
MAX_FACTS = 200_000
SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE facts (
    number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, id TEXT NOT NULL, project TEXT NOT NULL,
    expires REAL NOT NULL, withdrawn INTEGER NOT NULL, outgoing INTEGER NOT NULL, body TEXT NOT NULL,
    UNIQUE (kind, id)
);
CREATE INDEX by_kind ON facts (project, kind, withdrawn, expires);
CREATE INDEX by_expiry ON facts (expires);
CREATE TABLE subjects (
    project TEXT, kind TEXT, subject TEXT, number INTEGER, PRIMARY KEY (project, kind, subject, number)
) WITHOUT ROWID;
CREATE INDEX by_number ON subjects (number);
CREATE TRIGGER forget AFTER DELETE ON facts BEGIN DELETE FROM subjects WHERE number = old.number; END;
PRAGMA user_version = {VERSION};
COMMIT;
"""


def store_file(state: str) -> str:
    return f"{state}/team/facts.sqlite"


class FactStore:
    """`with store:` is a transaction that has the store to itself. One may stand inside another."""

    def __init__(self, state: str, patience: float, uri: str = "") -> None:
        self.state = state
        if not os.path.isfile(path := store_file(state)):  # SQLite would make one that everyone can read.
            raise FileNotFoundError(path)
        self.database = Connection(uri or path, timeout=patience, isolation_level=None, uri=bool(uri))
        self._depth = 0

    def version(self) -> int:
        try:  # The first statement reads the schema.
            self.database.execute("PRAGMA synchronous = NORMAL")  # A power cut loses only the last facts.
        except UnicodeDecodeError:  # SQLite's complaint quotes the damaged bytes.
            raise self.database.DatabaseError("its schema is garbled") from None
        return int(self.database.execute("PRAGMA user_version").fetchone()[0])

    def __enter__(self) -> None:
        if not self._depth:
            self.database.execute("BEGIN IMMEDIATE")
        self._depth += 1

    def __exit__(self, failure: object, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            (self.database.rollback if failure else self.database.commit)()

    def get(self, kind: type[Kind], identity: str) -> Kind | None:
        """Return a fact even if it is withdrawn."""
        return next(iter(self._select(kind, "WHERE kind = ? AND id = ?", kind.__name__, identity)), None)

    def all(self, kind: type[Kind], project: str, since: float = 0, limit: int = 1000) -> list[Kind]:
        """Return the facts that stand, the latest first."""
        query = "WHERE project = ? AND kind = ? AND withdrawn = 0 AND expires > ?"
        earliest = max(time.time(), since and since + kind.KEPT_FOR)
        order = "ORDER BY expires DESC LIMIT ?"
        return self._select(kind, f"{query} {order}", project, kind.__name__, earliest, limit)

    def about(self, kind: type[Kind], project: str, subject: str, limit: int = 1000) -> list[Kind]:
        """Return the facts that stand and have this subject, the last written first."""
        query = """JOIN subjects AS s USING (number) WHERE s.project = ? AND s.kind = ? AND subject = ?
            AND expires > ? ORDER BY s.number DESC LIMIT ?"""
        return self._select(kind, query, project, kind.__name__, subject, time.time(), limit)

    def put(self, fact: Kind) -> Kind:
        """Store a fact of this machine's as a new version, and return that."""
        with self:
            old = self.get(type(fact), fact.id)
            # From the clock, so that versions go on rising after a damaged store has been set aside.
            fact = fact.but(version=max(old.version + 1 if old else 0, time.time_ns() // 10**6))
            self._write(fact, outgoing=fact.SHARED)
        return fact

    def revise(self, fact: TeamFact, **changes: object) -> bool:
        """Change a fact, unless someone else has done so since it was read."""
        with self:
            stored = self.get(type(fact), fact.id)
            if is_current := stored is not None and stored.version == fact.version:
                self.put(fact.but(**changes))
        return is_current

    def merge(self, fact: TeamFact) -> bool:
        """Store a copy from elsewhere as it is. A repeat, an older version or another author's is ignored."""
        with self:
            old = self.get(type(fact), fact.id)
            is_news = old is None or (
                (old.person, old.project) == (fact.person, fact.project) and old.version < fact.version
            )
            if is_news:
                self._write(fact, outgoing=False)
        return is_news

    def outgoing(
        self, kinds: Iterable[type[TeamFact]], project: str, after: int = 0, limit: int = -1
    ) -> list[tuple[int, TeamFact]]:
        """Return what this machine has written for others, in order, each with a number to go on after."""
        known = {kind.__name__: kind for kind in kinds}
        query = f"""SELECT number, kind, body FROM facts WHERE number > ? AND +project = ? AND outgoing
            AND +kind IN ({", ".join("?" * len(known))}) ORDER BY 1 LIMIT ?"""
        rows = self.database.execute(query, (after, project, *known, limit))
        return [(number, self._fact(known[kind], body)) for number, kind, body in rows]

    def last_number(self) -> int:
        return int(self.database.execute("SELECT coalesce(max(number), 0) FROM facts").fetchone()[0])

    def remove(self, fact: TeamFact) -> None:
        """Forget a local fact. A shared one is withdrawn instead."""
        self.database.execute("DELETE FROM facts WHERE kind = ? AND id = ?", (type(fact).__name__, fact.id))

    def remove_merged(self, kinds: Iterable[type[TeamFact]], project: str) -> None:
        """Forget the copies that came from elsewhere."""
        query = "DELETE FROM facts WHERE project = ? AND kind = ? AND NOT outgoing"
        self.database.executemany(query, ((project, kind.__name__) for kind in kinds))

    def projects(self) -> list[str]:
        return [row[0] for row in self.database.execute("SELECT DISTINCT project FROM facts")]

    def count(self) -> int:
        return int(self.database.execute("SELECT count(*) FROM facts").fetchone()[0])

    def trim(self) -> None:
        """Drop what has expired, and beyond the limit what would expire first."""
        with self:
            self.database.execute("DELETE FROM facts WHERE expires <= ?", (time.time(),))
            first = "SELECT number FROM facts ORDER BY expires LIMIT ?"
            excess = max(0, self.count() - MAX_FACTS)
            self.database.execute(f"DELETE FROM facts WHERE number IN ({first})", (excess,))

    def flush(self) -> None:
        """Write the log back, as the last connection would on closing, but without shutting readers out."""
        self.database.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def _write(self, fact: TeamFact, outgoing: bool) -> None:
        kind = type(fact).__name__
        self.remove(fact)
        row = (kind, fact.id, fact.project, fact.expires(), fact.withdrawn, outgoing, spell(fact))
        number = self.database.execute("INSERT INTO facts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        subjects = ((fact.project, kind, each, number) for each in fact.subjects() if not fact.withdrawn)
        self.database.executemany("INSERT OR IGNORE INTO subjects VALUES (?, ?, ?, ?)", subjects)

    def _select(self, kind: type[Kind], query: str, *values: object) -> list[Kind]:
        rows = self.database.execute(f"SELECT body FROM facts {query}", values).fetchall()
        return [self._fact(kind, body) for (body,) in rows]

    def _fact(self, kind: type[Kind], body: str) -> Kind:
        """Check the text, since SQLite notices no damage inside one."""
        try:
            fact = kind(**parse(body))
        except (ValueError, TypeError):
            raise self.database.DatabaseError("a fact is not a JSON object") from None
        if not vars(fact).keys() >= kind.REQUIRED:
            raise self.database.DatabaseError("a fact lacks a field")
        return fact
