"""The facts that exist only where a project has joined a hub."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from methodpack.team import DAY
from methodpack.team.facts import KINDS, FileClaim, Presence, TaskTake, TeamFact


class Teammate(TeamFact):
    """A machine, whose id it has, with which a person has joined. The hub writes it."""

    KEPT_FOR = 3650 * DAY

    key: str  # The public key that signs its handoffs.

    def subjects(self) -> Sequence[str]:
        return (self.person,)


class RemoteBrake(TeamFact):
    """Its person is the one whose agents are to stop, or "all". The hub writes it."""

    KEPT_FOR = 365 * DAY

    conversation: str = ""  # Only this one.
    by: str
    by_admin: bool = False
    reason: str = ""

    def covers(self, person: str, conversation: str) -> bool:
        return self.person in (person, "all") and self.conversation in ("", conversation)


class BrakeAnswer(TeamFact):
    """A machine has applied a brake."""

    of: str
    of_version: int
    problem: str = ""  # Why it may not stop every call.


class SharedUsage(TeamFact):
    """The tokens that one conversation used on one day."""

    KEPT_FOR = 90 * DAY

    day: str
    host: str = ""
    conversation: str = ""
    tokens: int
    requests: int


class SharedAudit(TeamFact):
    """An entry of a machine's audit."""

    KEPT_FOR = 90 * DAY

    kind: str
    host: str = ""
    conversation: str = ""
    tool: str = ""
    detail: str


SENT_KINDS: Mapping[str, type[TeamFact]] = {
    **KINDS,
    **{kind.__name__: kind for kind in (BrakeAnswer, SharedUsage, SharedAudit)},
}
CARRIED_KINDS: Mapping[str, type[TeamFact]] = {
    **SENT_KINDS,
    **{kind.__name__: kind for kind in (Teammate, RemoteBrake)},
}
# How the facts of a machine that is gone are ended, so that it holds nothing.
ENDINGS: dict[type[TeamFact], dict[str, object]] = {
    FileClaim: {"withdrawn": True},
    TaskTake: {"returned": True},
    Presence: {"ended": "end", "turn_since": 0},
}
