"""Opening the store: making it, refusing a newer one, and setting a damaged one aside."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from methodpack.errors import Refusal, too_new
from methodpack.runtime import private
from methodpack.team.store import SCHEMA, VERSION, FactStore, store_file

PATIENCE = 5  # Seconds to wait for another writer.
_SIGNS_OF_DAMAGE = ("no such", "decode to UTF-8", "unsupported file format")  # In operational errors.


class DamagedFacts(Refusal):
    pass


def damaged_file(state: str) -> str:
    return f"{store_file(state)}.damaged"


@contextmanager
def opened(state: str, patience: float = PATIENCE) -> Iterator[FactStore]:
    path = store_file(state)
    if not os.path.exists(path):
        _create(path)
    identity, store = os.stat(path).st_ino, FactStore(state, patience)
    try:
        with closing(store.database):
            if (version := store.version()) > VERSION:
                raise too_new(path)
            if version < VERSION:
                raise sqlite3.DatabaseError("it is empty, or another program's")
            yield store
    except sqlite3.Error as error:
        if not is_damage(error):
            hint = "Check the disk's space and the file's permissions, and try again."
            raise Refusal(f"cannot use the team's store: {error}", hint, path=path) from None
        set_aside(state, identity)
        cause = f"the team's store was damaged ({error}), so it is now {damaged_file(state)}"
        raise DamagedFacts(cause, "A new one has started. Make any claims and tasks again.") from None


def is_damage(error: sqlite3.Error) -> bool:
    return type(error) is sqlite3.DatabaseError or any(each in str(error) for each in _SIGNS_OF_DAMAGE)


def set_aside(state: str, identity: int) -> None:
    """Move the file that has this inode. Another process may have replaced it already."""
    path = store_file(state)
    with private.locked(f"{path}.lock"), suppress(FileNotFoundError):
        if os.stat(path).st_ino == identity:
            os.replace(path, damaged_file(state))


def _create(path: str) -> None:
    """Build it aside, so that nobody finds it without its tables."""
    with private.locked(f"{path}.lock"):
        if os.path.exists(path):
            return
        for leftover in (f"{path}-wal", f"{path}-shm", f"{path}.new", f"{path}.new-wal"):
            with suppress(FileNotFoundError):
                os.unlink(leftover)
        os.close(os.open(f"{path}.new", os.O_CREAT | os.O_RDONLY, 0o600))
        try:
            with closing(sqlite3.connect(f"{path}.new")) as database:
                database.executescript(SCHEMA)
        except sqlite3.Error as error:
            raise Refusal(
                f"cannot make the team's store: {error}", "Check the disk's space.", path=path
            ) from None
        os.replace(f"{path}.new", path)
