"""What each file says about a name: parsed when first asked for, and kept by the file's content."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, lru_cache

import msgspec

from methodpack import __version__
from methodpack.impact import syntax
from methodpack.impact.languages import language_of
from methodpack.impact.names import IMPORTS, STARS, Binding, Mentions, Use
from methodpack.impact.worktree import Worktree
from methodpack.runtime.private import make_private

FILE = "impact-2.db"  # The number is that of the format.
MAX_ROWS = 100_000
_TREES = 64  # Kept in memory, where a tree takes some thirty times the size of its file.
_SCHEMA = "CREATE TABLE IF NOT EXISTS mentions (key BLOB UNIQUE, value BLOB)"
_DECODER = msgspec.msgpack.Decoder(Mentions)


class Index:
    def __init__(self, worktree: Worktree, database: sqlite3.Connection) -> None:
        self.worktree = worktree
        self.fresh: dict[bytes, bytes] = {}
        self._database = database
        self._known: dict[tuple[str, str], Mentions] = {}
        self._parse = lru_cache(_TREES)(syntax.parse)
        self._digest = cache(_digest)

    def mentions(self, path: str, name: str) -> Mentions:
        if (path, name) not in self._known:
            self._known[path, name] = self._find(path, name)
        return self._known[path, name]

    def _find(self, path: str, name: str) -> Mentions:
        code = self.worktree.text(path)
        if not code or not (language := language_of(path)):
            return Mentions()
        if name == STARS and not language.stars.search(code):
            return Mentions()
        if name not in (STARS, IMPORTS, "default") and name.encode(errors="replace") not in code:
            return Mentions()
        grammar = language.grammar(path)
        key = _digest(ascii((__version__, grammar, name)).encode() + self._digest(code))
        if key in self.fresh:  # A copy of another file.
            return _DECODER.decode(self.fresh[key])
        for (value,) in self._database.execute("SELECT value FROM mentions WHERE key = ?", (key,)):
            return _DECODER.decode(value)
        try:
            found = dict.fromkeys(language.mentions(self._parse(grammar, code), code, name))
        except RecursionError:  # Nested hundreds deep, so no person wrote it.
            found = {}
        mentions = Mentions(
            tuple(each for each in found if isinstance(each, Binding)),
            tuple(each for each in found if isinstance(each, Use)),
        )
        self.fresh[key] = msgspec.msgpack.encode(mentions)
        return mentions


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


DAMAGE = (OSError, sqlite3.Error, msgspec.DecodeError)


@contextmanager
def opened(worktree: Worktree, folder: str | None) -> Iterator[Index]:
    """Open the index in a folder, or in memory. Raises one of `DAMAGE` if the stored one is of no use."""
    path = ":memory:"
    if folder is not None:
        make_private(folder)
        os.close(os.open(path := os.path.join(folder, FILE), os.O_CREAT | os.O_RDWR, 0o600))
    with closing(sqlite3.connect(path, timeout=1)) as database:
        database.execute("PRAGMA synchronous = OFF")  # All of it can be worked out again.
        database.execute(_SCHEMA)
        yield (index := Index(worktree, database))
        with suppress(sqlite3.OperationalError), database:  # Busy, or the disk is full: the answer stands.
            database.executemany("INSERT OR REPLACE INTO mentions VALUES (?, ?)", index.fresh.items())
            newest = "SELECT max(rowid) FROM mentions"
            database.execute(f"DELETE FROM mentions WHERE rowid <= ({newest}) - ?", (MAX_ROWS,))


def discard(folder: str) -> None:
    with suppress(OSError):
        os.remove(os.path.join(folder, FILE))
