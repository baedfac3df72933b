"""A workspace's stored handoffs, in the order of their arrival, and what has become of each."""

import os
import re
import time
from contextlib import suppress
from typing import NamedTuple

from methodpack.errors import Refusal
from methodpack.handoff import worktrees
from methodpack.runtime import private
from methodpack.runtime.places import Places

MAX_HANDOFFS = 50
DELIVERED = "delivered"
CHOSEN = "chosen"  # By the user, so that it outranks whatever was done before that.


class StoredHandoff(NamedTuple):
    """Nothing here comes from inside the file, which is not believed until it is verified."""

    path: str
    id: str

    @property
    def full_record(self) -> str:
        """The path of the whole conversation, which moves and goes with the handoff."""
        return f"{self.path}.txt"

    def belongings(self) -> list[str]:
        """Return the handoff's own path, then those of its marks and its full record."""
        where, own = os.path.split(self.path)
        return [f"{where}/{name}" for name in sorted(os.listdir(where)) if name.startswith(own)]

    def has_mark(self, mark: str) -> bool:
        return os.path.exists(f"{self.path}.{mark}")

    def claim(self, mark: str) -> bool:
        """Set a mark. Of any number of processes that try at once, one is told that it did."""
        try:
            os.close(os.open(f"{self.path}.{mark}", os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileExistsError:
            return False
        return True

    def release(self, mark: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(f"{self.path}.{mark}")


Stored = StoredHandoff  # The released name.


def folder(places: Places) -> str:
    return f"{places.state}/handoff/{places.workspace_key()}"


def trust_file(places: Places) -> str:
    return f"{places.config}/trusted-keys.json"


def stored(places: Places) -> list[StoredHandoff]:
    """Return the workspace's handoffs, newest first."""
    where = folder(places)
    names = sorted(os.listdir(where), reverse=True) if os.path.isdir(where) else []
    matches = (re.fullmatch(r"\d+-([0-9a-f]+)\.json", name) for name in names)
    return [StoredHandoff(f"{where}/{match[0]}", match[1]) for match in matches if match]


def waiting(places: Places) -> StoredHandoff | None:
    """Return the newest handoff unless it is delivered. An older one describes work that has moved on."""
    return next((each for each in stored(places)[:1] if not each.has_mark(DELIVERED)), None)


def in_repository(places: Places) -> list[tuple[Places, StoredHandoff]]:
    """Return the handoffs of this workspace and then of the other worktrees, each with its places."""
    elsewhere = [(other, each) for other in worktrees.others(places) for each in stored(other)]
    elsewhere.sort(key=lambda pair: os.path.basename(pair[1].path), reverse=True)
    return [(places, each) for each in stored(places)] + elsewhere


def find(places: Places, word: str | None) -> StoredHandoff:
    """Return the handoff whose id starts with `word`, or the newest if there is no word."""
    found = [each for _, each in in_repository(places) if each.id.startswith(word or "")]
    if not found and not word:
        raise Refusal("this workspace has no handoff", "Seal one with `methodpack handoff create`.")
    if word and len({each.id for each in found}) != 1:
        cause = f"{'several handoffs match' if found else 'no handoff here matches'} '{word}'"
        raise Refusal(cause, "`methodpack handoff list` gives their ids.")
    return found[0]


def next_place(places: Places, identity: str) -> StoredHandoff:
    """Return a place after all other handoffs, even if the clock has been set back."""
    newest = [int(os.path.basename(each.path).partition("-")[0]) + 1 for each in stored(places)[:1]]
    return place_at(places, identity, max([time.time_ns(), *newest]))


def place_at(places: Places, identity: str, nanoseconds: int) -> StoredHandoff:
    return StoredHandoff(f"{folder(places)}/{nanoseconds:020}-{identity}.json", identity)


def put(place: StoredHandoff, data: bytes, full_record: bytes = b"") -> None:
    """Write a handoff for a hook or the server, which leave no step in the history."""
    if full_record:
        private.replace(place.full_record, full_record)
    private.replace(place.path, data)


def remove(handoff: StoredHandoff) -> None:
    """Delete a handoff before its marks, so that it never looks undelivered."""
    for path in handoff.belongings():
        with suppress(FileNotFoundError):
            os.unlink(path)


def trim(places: Places) -> None:
    for handoff in stored(places)[MAX_HANDOFFS:]:
        remove(handoff)
