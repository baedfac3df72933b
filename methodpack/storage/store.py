"""The journal, the history and the content that they and the receipts refer to: one SQLite file."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Literal, NamedTuple

import msgspec

from methodpack.errors import Refusal, too_new
from methodpack.runtime.places import Places
from methodpack.storage.steps import Entry, Step, digest

FORMAT = 1
HISTORY_LENGTH = 50
SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    BEGIN;
    CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, home TEXT, command TEXT, state TEXT, steps BLOB
    );
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""

# An abandoned change was rolled back, and lists only what it made and the user had edited by then.
State = Literal["pending", "done", "undone", "undo", "abandoned"]
Reference = tuple[str, int] | None  # An entry's digest and mode.
StoredStep = tuple[str, Reference, Reference]


class Change(NamedTuple):
    id: int
    time: float
    home: str
    command: str
    state: State
    steps: list[StoredStep]


class DamagedStore(Refusal):
    def __init__(self, cause: str, path: str) -> None:
        hint = "Run `methodpack doctor --fix`, which sets it aside and rebuilds it. The history starts anew."
        super().__init__(f"the journal is damaged ({cause})", hint, path=path)


class Store:
    """The SQLite file. Reading creates nothing, and the methods that write are for the holder of the lock."""

    def __init__(self, places: Places) -> None:
        self.path = f"{places.state}/store.db"
        self._home = places.home
        self._connection: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn what SQLite says of a damaged file into a refusal with the way out."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            # A full disk or a lock has a code of its own. A missing table has the plain one.
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise
            raise DamagedStore(str(error), self.path) from None

    def verify(self) -> None:
        """Read all of the file, and refuse if any of it is damaged."""
        with self.explaining():
            if (found := self._query("PRAGMA quick_check(1)")) and found[0][0] != "ok":
                raise DamagedStore(found[0][0].splitlines()[-1], self.path)
            for change in self.changes():
                if change.state == "pending":
                    self.steps(change)
            self.head()
            self.check({row[0]: row[1] for row in self._query("SELECT digest, data FROM blobs")})

    def check(self, blobs: Mapping[str, bytes]) -> None:
        """Refuse content that is not what its digest says, which SQLite's own checks cannot see."""
        if any(not isinstance(data, bytes) or digest(data) != name for name, data in blobs.items()):
            raise DamagedStore("a stored file has changed", self.path)

    def set_aside(self) -> str:
        """Rename the file, so that the next write starts a new one, and return its new name."""
        self.close()
        aside = f"{self.path}.damaged-{time.strftime('%Y%m%d-%H%M%S')}"
        os.rename(self.path, aside)
        with suppress(FileNotFoundError):
            os.rename(f"{self.path}-journal", f"{aside}-journal")
        return aside

    def blobs(self, digests: Iterable[str]) -> dict[str, bytes]:
        """Return the content of those of these digests that the store has."""
        sql = "SELECT digest, data FROM blobs WHERE digest IN (SELECT value FROM json_each(?))"
        return {row[0]: row[1] for row in self._query(sql, msgspec.json.encode(list(digests)).decode())}

    def head(self) -> tuple[int, bool]:
        """Return how many changes were ever begun, and whether one is unfinished."""
        rows = self._query(
            "SELECT seq, EXISTS(SELECT 1 FROM changes WHERE state = 'pending') FROM sqlite_sequence"
        )
        return (rows[0][0], bool(rows[0][1])) if rows else (0, False)

    def changes(self, state: str = "%") -> list[Change]:
        """Return the history, or its changes in one state, newest first."""
        sql = "SELECT id, time, home, command, state, steps FROM changes WHERE state LIKE ? ORDER BY id DESC"
        try:
            rows = self._query(sql, state)
            return [
                Change._make([*row[:5], msgspec.json.decode(row[5], type=list[StoredStep])]) for row in rows
            ]
        except (msgspec.DecodeError, TypeError) as error:
            raise DamagedStore(str(error), self.path) from None

    def steps(self, change: Change) -> list[Step]:
        blobs = self.blobs(side[0] for _, *sides in change.steps for side in sides if side)
        self.check(blobs)

        def entry(reference: Reference) -> Entry | None:
            if reference is None:
                return None
            data = blobs.get(reference[0])
            if data is None:
                raise DamagedStore("part of the history is missing", self.path)
            return Entry(data, reference[1])

        return [Step(path, entry(before), entry(after)) for path, before, after in change.steps]

    def add(self, blobs: Mapping[str, bytes]) -> None:
        with self._writer() as db:
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())

    def begin(self, command: str, steps: Sequence[StoredStep], blobs: Mapping[str, bytes]) -> None:
        with self._writer() as db:
            db.executemany("INSERT OR IGNORE INTO blobs VALUES (?, ?)", blobs.items())
            row = (time.time(), self._home, command, msgspec.json.encode(steps))
            db.execute(
                "INSERT INTO changes (time, home, command, state, steps) VALUES (?, ?, ?, 'pending', ?)", row
            )

    def finish(self, undoes: int | None) -> None:
        with self._writer() as db:
            db.execute(
                "UPDATE changes SET state = ? WHERE state = 'pending'", ("undo" if undoes else "done",)
            )
            db.execute("UPDATE changes SET state = 'undone' WHERE id >= ? AND state = 'done'", (undoes,))
            newest = "SELECT id FROM changes ORDER BY id DESC LIMIT ?"
            db.execute(f"DELETE FROM changes WHERE id NOT IN ({newest})", (HISTORY_LENGTH,))

    def abandon(self, left: Sequence[StoredStep]) -> None:
        """End the unfinished change, remembering the steps that could not be taken back."""
        with self._writer() as db:
            if left:
                sql = "UPDATE changes SET state = 'abandoned', steps = ? WHERE state = 'pending'"
                db.execute(sql, (msgspec.json.encode(left),))
            db.execute("DELETE FROM changes WHERE state = 'pending'")

    def collect(self, receipts: Iterable[bytes], receipt_folder: str) -> None:
        """Drop content that neither the history nor a receipt, present or past, refers to."""
        steps = [step for change in self.changes() for step in change.steps]
        live = {side[0] for _, *sides in steps for side in sides if side}
        past = {before[0] for path, before, _ in steps if before and path.startswith(receipt_folder)}
        for receipt in (*receipts, *self.blobs(past).values()):
            live.update(re.findall(r"[0-9a-f]{64}", receipt.decode(errors="replace")))
        dead = [row for row in self._query("SELECT digest FROM blobs") if row[0] not in live]
        with self._writer() as db:
            db.executemany("DELETE FROM blobs WHERE digest = ?", dead)

    def _query(self, sql: str, *arguments: object) -> list[sqlite3.Row]:
        if not self._connection and not os.path.exists(self.path):
            return []
        return self._connect().execute(sql, arguments).fetchall() if self._format() else []

    def _writer(self) -> sqlite3.Connection:
        if not self._connection:
            os.close(os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600))
        if not self._format():
            self._connect().executescript(SCHEMA)
        return self._connect()

    def _format(self) -> int:
        (found,) = self._connect().execute("PRAGMA user_version").fetchone()
        if found > FORMAT:
            raise too_new(self.path)
        return int(found)

    def _connect(self) -> sqlite3.Connection:
        if not self._connection:
            self._connection = sqlite3.connect(self.path, timeout=120)
        return self._connection
