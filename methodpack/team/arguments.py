"""Reading what a person or an agent gives to a command or a tool."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

from methodpack.errors import Refusal, unknown
from methodpack.runtime.places import Places, slashed
from methodpack.runtime.redaction import excerpt
from methodpack.team import DAY, HOUR, MINUTE, globs, identity
from methodpack.team.board import Board
from methodpack.team.desk import Desk, storable
from methodpack.team.facts import Presence
from methodpack.team.hub_facts import Teammate
from methodpack.team.rules import presence

T = TypeVar("T")
MAX_TEXT = 1000
_LENGTH = r"(\d{1,6}(?:\.\d+)?) ?((?:second|sec|minute|min|hour|hr|day|week)s?|[smhdw]) ?"
_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


class FileTarget(NamedTuple):
    name: str
    globs: Sequence[str]


class Addressee(NamedTuple):
    to: str = ""
    to_conversation: str = ""
    to_name: str = ""

    def label(self) -> str:
        return self.to_name or self.to


def text(given: str, what: str, limit: int = MAX_TEXT, required: bool = True) -> str:
    """Return text to share, redacted. Too much of it is refused, where a cut would lose its end unseen."""
    if required and not given.strip():
        raise Refusal(f"the {what} is empty", f"Give the {what}.")
    if len(given.strip()) > limit:
        raise Refusal(f"the {what} is over {limit:,} characters", "Shorten it, and name a file for the rest.")
    return excerpt(given, limit)


def target(desk: Desk, places: Places, word: str) -> FileTarget:
    """Return an area, or a path or glob from here. One that exists only from the top is taken so."""
    word = text(word, "target", 300) and word.strip()
    if "\0" in word or storable(word) != word:
        raise Refusal(f"{ascii(word)} cannot be a path", "Name an area, or a path or glob in UTF-8.")
    if word in desk.settings.areas:
        return FileTarget(word, desk.settings.areas[word])
    stem = globs.stem(word)
    is_from_top = not os.path.exists(places.expand(stem)) and os.path.exists(os.path.join(desk.root, stem))
    path = slashed(os.path.realpath(os.path.join(desk.root, word) if is_from_top else places.expand(word)))
    if not (inner := "**" if path == desk.root else desk.relative(path)):
        raise Refusal(f"{word} is outside this worktree", "Name an area, or a path or glob inside it.")
    return FileTarget(inner, [inner])


def duration(word: str) -> float:
    """Return the seconds of a length such as 30m, 90 min, 2 days or 1h30m."""
    if not re.fullmatch(f"(?:{_LENGTH})+", text := word.strip().lower()):
        raise Refusal(f"'{word}' is no length of time", "Write it as 30m, 4h or 1d.")
    return sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_LENGTH, text))


def since(word: str, now: float) -> float:
    try:
        moment = datetime.fromisoformat(word.strip())
    except ValueError:
        return now - duration(word)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def addressee(board: Board, word: str) -> Addressee:
    """Return who is meant: everyone, a conversation by its name or id, or a person."""
    store, desk, now = board
    word = " ".join(word.split()).removeprefix("@")
    if (meant := identity.folded(word)) in (identity.EVERYONE, "me"):
        return Addressee(desk.person if meant == "me" else identity.EVERYONE)
    known = sorted(store.all(Presence, desk.project), key=lambda each: not presence.is_live(each, now))
    owners = (name for names in desk.settings.owners.values() for name in names)
    people = {desk.person, *owners, *(each.person for each in (*known, *store.all(Teammate, desk.project)))}
    if meant in people:
        return Addressee(meant)
    if named := [each for each in known if meant in (identity.folded(each.name), each.id)]:
        likely = [each for each in named if presence.is_live(each, now)] or named
        if len(ids := {each.person: each.id for each in reversed(likely)}) > 1:
            choices = ", ".join(f"{name} for {person}'s" for person, name in sorted(ids.items()))
            raise Refusal(f"several people have a conversation '{word}'", f"Give its id: {choices}.")
        return Addressee(named[0].person, named[0].id, named[0].name)
    names = [identity.EVERYONE, *people, *(each.name for each in known if presence.is_live(each, now))]
    raise unknown("person or conversation", word, names)


def by_id(found: dict[str, T], word: str, what: str, listing: str) -> T:
    """Return the one thing whose id starts with the word."""
    matches = [each for name, each in found.items() if word.strip() and name.startswith(word.strip())]
    if len(matches) != 1:
        cause = f"'{word}' matches several {what}s" if matches else f"there is no {what} '{word}'"
        raise Refusal(cause, f"`methodpack {listing}` gives their ids.")
    return matches[0]
