"""The messages counted so far. SQLite, so that knowing every id costs a hook no memory."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from methodpack.brake import transcripts
from methodpack.brake.budgets import Budget, BudgetStanding
from methodpack.brake.conversations import RecentConversation
from methodpack.brake.transcripts import Cursor, Message
from methodpack.errors import Refusal
from methodpack.runtime import private, repositories
from methodpack.runtime.holders import Tenure
from methodpack.runtime.places import Places

VERSION = 1
WAIT_SECONDS = 2  # For another writer.
# Hooks of the first version go on using the file until an upgrade, so its three tables stay as they are.
# Without cursors, the transcripts are read once more, which fills in the two later tables.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS messages (
    id TEXT PRIMARY KEY, time TEXT, project BLOB, tokens INTEGER
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_time ON messages (time, project, tokens);
CREATE TABLE IF NOT EXISTS cursors (
    path BLOB PRIMARY KEY, inode TEXT, bytes INTEGER, thread TEXT, itemised INTEGER
);
CREATE TABLE IF NOT EXISTS marks (mark TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS origins (id TEXT PRIMARY KEY, host TEXT, session TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS checkouts (project BLOB PRIMARY KEY, main BLOB);
DELETE FROM cursors;
PRAGMA user_version = {VERSION};
COMMIT;
"""
GROUPS = {"conversation": "session", "day": "substr(time, 1, 10)", "host": "host", "project": "project"}
# Claude Code writes a message once for each of its parts, and only the last has the full count.
_COUNT = """
INSERT INTO messages VALUES (?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET tokens = excluded.tokens WHERE excluded.tokens > tokens
"""


class Share(NamedTuple):
    """The usage of one conversation, day, host or project."""

    name: str  # Empty where an earlier version counted a message whose transcript is gone.
    tokens: int
    requests: int
    last: str


class Ledger:
    def __init__(self, database: sqlite3.Connection, is_copy: bool = False) -> None:
        self._database = database
        self._is_copy = is_copy  # Nothing that it counts is kept.

    def add(self, conversation: RecentConversation, messages: Sequence[Message]) -> None:
        project, origin = _key(conversation.project), (conversation.host, ascii(conversation.session)[1:-1])
        if counted := [each for each in messages if each.tokens]:
            with self._database as database:
                database.executemany(_COUNT, ((each.id, each.time, project, each.tokens) for each in counted))
                database.executemany(
                    "INSERT OR IGNORE INTO origins VALUES (?, ?, ?)", ((each.id, *origin) for each in counted)
                )
                # So that a worktree's tokens still count for its repository once it has been removed.
                if (main := repositories.main_of(conversation.project)) != conversation.project:
                    database.execute("REPLACE INTO checkouts VALUES (?, ?)", (project, _key(main)))

    def count(self, conversation: RecentConversation, deadline: float = float("inf")) -> None:
        """Read what is new in its transcripts. What is left at the deadline waits for the next call."""
        for path in transcripts.files_of(conversation.transcript, conversation.session):
            while self._count_batch(path, conversation, deadline):
                pass

    def standing(self, budget: Budget, now: str) -> BudgetStanding:
        folders = {_key(budget.project)} if budget.project else set()
        if budget.worktrees:
            past = self._database.execute("SELECT project FROM checkouts WHERE main = ?", (*folders,))
            folders |= {*map(_key, repositories.checkouts(budget.project)), *(each for (each,) in past)}
        among = " OR ".join(["instr(project, ?) = 1"] * len(folders)) or "TRUE"
        query = f"SELECT total(tokens) FROM messages WHERE time >= ? AND ({among})"
        (used,) = self._database.execute(query, (budget.start(now), *folders)).fetchone()
        return BudgetStanding(budget, budget.period(now), int(used))

    def standing_over(self, tenures: Sequence[Tenure], budget: Budget, now: str) -> BudgetStanding:
        """Return how a task's budget stands: what its holders used while they held it."""
        used = 0
        for each in tenures:
            whose = "session = ?" if each.session else "instr(project, ?) = 1"
            (tokens,) = self._database.execute(
                "SELECT total(tokens) FROM messages LEFT JOIN origins USING (id)"
                f" WHERE time >= ? AND time < ? AND {whose}",
                (
                    max(each.start, budget.start(now)),
                    each.end or "9999-",
                    ascii(each.session)[1:-1] or _key(each.root),
                ),
            ).fetchone()
            used += int(tokens)
        return BudgetStanding(budget, budget.period(now), used)

    def shares(self, by: str, since: str) -> list[Share]:
        """Return the usage in groups: days from the latest on, and the others from the largest."""
        rows = self._database.execute(
            f"SELECT {GROUPS[by]}, sum(tokens), count(*), max(time)"
            " FROM messages LEFT JOIN origins USING (id) WHERE time >= ?"
            f" GROUP BY 1 ORDER BY {1 if by == 'day' else 2} DESC",
            (since,),
        )
        return [Share(os.fsdecode(name or "").removesuffix("/"), *figures) for name, *figures in rows]

    def daily_shares(self, since: str) -> list[Share]:
        """Return each conversation's usage on each day."""
        rows = self._database.execute(
            "SELECT session, sum(tokens), count(*), max(time) FROM messages JOIN origins USING (id)"
            f" WHERE time >= ? GROUP BY session, {GROUPS['day']}",
            (since,),
        )
        return list(map(Share._make, rows))

    def first_at_mark(self, standing: BudgetStanding) -> bool:
        """Return True to one caller in each period, and again once the budget has been changed."""
        if self._is_copy:
            return False  # It could not remember having warned.
        budget = standing.budget
        mark = ascii(
            (budget.task or budget.project, budget.tokens, budget.count_from, standing.period, standing.mark)
        )
        with self._database:
            return bool(self._database.execute("INSERT OR IGNORE INTO marks VALUES (?)", (mark,)).rowcount)

    def _count_batch(self, path: str, conversation: RecentConversation, deadline: float) -> bool:
        """Count a batch and return whether there was one. Counting a message twice changes nothing."""
        key = os.fsencode(path)
        try:
            with open(path, "rb") as file:
                status = os.fstat(file.fileno())
                query = (
                    "SELECT bytes, thread, itemised FROM cursors WHERE path = ? AND inode = ? AND bytes <= ?"
                )
                row = self._database.execute(query, (key, str(status.st_ino), status.st_size)).fetchone()
                old = Cursor(*row or ())  # A file that was replaced or cut is read from its start.
                messages, new = transcripts.read_batch(file, old, deadline)
        except OSError:
            return False  # Hosts delete their old transcripts.
        if new.offset == old.offset:
            return False
        self.add(conversation, messages)
        with self._database:
            self._database.execute(
                "REPLACE INTO cursors VALUES (?, ?, ?, ?, ?)", (key, str(status.st_ino), *new)
            )
        return True


def ledger_file(places: Places) -> str:
    return f"{places.state}/brake/usage.sqlite"


@contextmanager
def open_ledger(places: Places) -> Iterator[Ledger]:
    path = ledger_file(places)
    private.make_private(os.path.dirname(path))
    os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))  # SQLite would let everyone read a new file.
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level="IMMEDIATE")) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise Refusal("written by a newer methodpack", "Upgrade methodpack.", path=path)
            _complete(database)
            yield Ledger(database)
    except sqlite3.Error as error:
        hint = (
            "Check the disk's space. If the file is damaged, delete it: recent transcripts are counted again."
        )
        raise Refusal(f"cannot use the token count: {error}", hint, path=path) from None


@contextmanager
def copy_of_ledger(places: Places) -> Iterator[Ledger]:
    """Yield a ledger in memory, with what can be read of the file whoever has it locked."""
    with closing(sqlite3.connect(":memory:", uri=True)) as database:
        _complete(database)
        with suppress(sqlite3.Error), database:
            database.execute("ATTACH ? AS file", (f"{Path(ledger_file(places)).as_uri()}?immutable=1",))
            for table in ("messages", "cursors"):
                database.execute(f"INSERT INTO main.{table} SELECT * FROM file.{table}")
        with suppress(sqlite3.Error):
            for table in ("checkouts", "origins"):
                database.execute(f"INSERT INTO main.{table} SELECT * FROM file.{table}")
        yield Ledger(database, is_copy=True)


def _complete(database: sqlite3.Connection) -> None:
    if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'checkouts'").fetchone():
        database.executescript(_SCHEMA)


def _key(project: str) -> bytes:
    return os.fsencode(f"{project.rstrip('/')}/")
