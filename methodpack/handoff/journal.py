"""What hooks remember of each conversation.

A journal is three bounded logs. Turns come fast and the old ones drop out; notes are few and have to last.
The words of both sides have a larger log, which only sealing reads.
"""

import hashlib
import os
import time
from contextlib import suppress
from typing import Any, NamedTuple

from methodpack.runtime import logs, private
from methodpack.runtime.places import Places
from methodpack.runtime.shapes import fits

FORMAT = 1
MAX_BYTES = 256 * 2**10  # For the notes, and for the turns.
MAX_WORDS_BYTES = 2 * 2**20
MAX_CONVERSATIONS = 100  # In all workspaces together.
NOTES, TURNS, WORDS = "notes", "turns", "words"

Entry = dict[str, Any]
_STEP = {"text": str, "done": bool, "dropped": bool}
_RUN = {"command": str, "failed": bool, "error": str}
# The fields of each kind of entry, besides its format, time and kind.
_FIELDS: dict[str, dict[str, Any]] = {
    "opened": {"host": str, "session": str, "transcript": str, "started": int | float},
    "prompt": {"text?": str},
    "reply": {"text?": str},
    "decision": {"text": str},
    "tool": {"paths?": [str], "plan?": [_STEP], "task?": {"id": str, **_STEP}, "run?": _RUN},
    "sealed": {"id": str, "reason": str, "covers": int | float},
    "received": {"id": str},
    "declined": {"id": str},
}


class TrackedConversation(NamedTuple):
    host: str
    session: str
    transcript: str = ""
    started: float = 0  # Unknown, for work that no host told us of.

    @property
    def key(self) -> str:
        return hashlib.sha256(ascii((self.host, self.session)).encode()).hexdigest()[:16]


Conversation = TrackedConversation  # The released name.


class Journal(NamedTuple):
    places: Places
    conversation: TrackedConversation

    def path(self, log: str) -> str:
        return f"{_folder(self.places)}/{self.places.workspace_key()}-{self.conversation.key}.{log}.jsonl"

    def add(self, log: str, kind: str, **fields: object) -> None:
        """Add an entry. Any text among its fields must be redacted already."""
        self.begin()
        logs.append(self.path(log), _entry(kind, fields), MAX_WORDS_BYTES if log == WORDS else MAX_BYTES)

    def say(self, kind: str, text: str) -> None:
        """Add a prompt or a reply."""
        self.add(WORDS, kind, text=text)
        self.add(TURNS, kind)

    def tally(self, name: str) -> int:
        """Count one more of something and return the count, which no two callers share."""
        with private.locked(self._counter(name)) as file:
            return file.seek(0, os.SEEK_END) + file.write(b".")

    def count(self, name: str) -> int:
        return os.path.getsize(path) if os.path.exists(path := self._counter(name)) else 0

    def _counter(self, name: str) -> str:
        return self.path(name).removesuffix("jsonl") + "count"

    def ids(self, kind: str) -> set[str]:
        """Return the handoffs that the conversation has "received", or has "declined" since."""
        return {entry["id"] for entry in self.entries(NOTES, kind)}

    def held(self) -> set[str]:
        """Return the handoffs that it has received and not given back."""
        return self.ids("received") - self.ids("declined")

    def begin(self) -> None:
        if not os.path.exists(self.path(NOTES)):
            logs.append(self.path(NOTES), _entry("opened", self.conversation._asdict()), MAX_BYTES)
            _forget_oldest(_folder(self.places))

    def entries(self, log: str, *kinds: str) -> list[Entry]:
        return _read(self.path(log), *kinds)

    def damaged(self) -> list[str]:
        """Return the logs that have an entry without its fields."""
        return [
            path for path in map(self.path, (NOTES, TURNS, WORDS)) if not all(map(_is_whole, logs.read(path)))
        ]

    def as_opened(self) -> "Journal":
        """Return the journal with its conversation as it was first seen, which is when it started."""
        return _opened(self.places, self.path(NOTES)) or self

    def unsealed(self) -> set[str]:
        """Return the kinds of thing that happened after the last handoff was drawn up."""
        turns = self.entries(TURNS, "prompt", "tool", "reply", "sealed")
        covered = max((entry["covers"] for entry in turns if entry["kind"] == "sealed"), default=0)
        return {entry["kind"] for entry in turns if entry["time"] > covered} - {"sealed"}

    def last_active(self) -> float:
        return max((entry["time"] for entry in self.entries(TURNS, "prompt", "tool", "reply")), default=0)


def of_event(event: dict[str, Any], places: Places) -> Journal:
    session, transcript = str(event["session"]), str(event["transcript"])
    return Journal(places, TrackedConversation(event["host"], session or transcript, transcript, time.time()))


def latest(places: Places) -> Journal | None:
    """Return the journal of this workspace's conversation in which something last happened."""
    # Sealing touches a log too, so the newest few are asked.
    return max(recent(places, 3), key=Journal.last_active, default=None)


def recent(places: Places, count: int = MAX_CONVERSATIONS, log: str = TURNS) -> list[Journal]:
    """Return this workspace's journals that have the given log, those last written first."""
    folder, prefix, suffix = _folder(places), places.workspace_key(), f".{log}.jsonl"
    names = os.listdir(folder) if os.path.isdir(folder) else []
    paths = [f"{folder}/{name}" for name in names if name.startswith(prefix) and name.endswith(suffix)]
    found = (
        _opened(places, f"{path.removesuffix(suffix)}.{NOTES}.jsonl")
        for path in sorted(paths, key=modified, reverse=True)[:count]
    )
    return list(filter(None, found))


def modified(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except OSError:
        return 0


def _folder(places: Places) -> str:
    return f"{places.state}/handoff/journals"


def _entry(kind: str, fields: dict[str, Any]) -> Entry:
    return {"format": FORMAT, "time": time.time(), "kind": kind, **fields}


def _read(path: str, *kinds: str) -> list[Entry]:
    """Return a log's entries of the given kinds. One that is damaged drops out, as a torn line does."""
    return [each for each in logs.read(path) if each.get("kind") in kinds and _is_whole(each)]


def _is_whole(entry: Entry) -> bool:
    is_ours = entry.get("format") == FORMAT and isinstance(entry.get("kind"), str)
    return is_ours and fits(entry, {"time": int | float, **_FIELDS.get(entry["kind"], {})})


def _opened(places: Places, notes: str) -> Journal | None:
    for entry in _read(notes, "opened"):
        return Journal(places, TrackedConversation(*(entry[field] for field in TrackedConversation._fields)))
    return None


def _forget_oldest(folder: str) -> None:
    files: dict[str, list[str]] = {}
    for name in os.listdir(folder):
        files.setdefault(name.partition(".")[0], []).append(f"{folder}/{name}")
    if len(files) > MAX_CONVERSATIONS:
        for paths in sorted(files.values(), key=lambda paths: max(map(modified, paths)))[:-MAX_CONVERSATIONS]:
            for path in paths:
                with suppress(FileNotFoundError):  # Another hook got there first.
                    os.unlink(path)
