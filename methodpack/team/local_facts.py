"""The facts that never leave this machine. Those of no project have an empty one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from methodpack.team import DAY
from methodpack.team.facts import TeamFact


class LocalFact(TeamFact):
    SHARED = False

    project: str = ""
    person: str = ""


class Seat(LocalFact):
    """Where a conversation runs. It has the conversation's id."""

    KEPT_FOR = 14 * DAY

    session: str  # The host's own id.
    transcript: str = ""
    root: str = ""
    process: Sequence[str] = ()  # The host's, as `processes.identify` gives it.
    briefed: bool = False
    reply: str = ""  # The agent's last words, for its handoff.
    handed: float = 0  # The time of the last event that its handoff covers.

    def subjects(self) -> Sequence[str]:
        return (" ".join(self.process),)


class KnownWorktree(LocalFact):
    """A checkout, and how far the worker has got with it."""

    KEPT_FOR = 30 * DAY

    root: str
    repository: str = ""  # As at the last survey,
    main: str = ""  # and the checkout that outlasts this one.
    since: float = 0  # Earlier commits are not news,
    head: str = ""  # and nor is this one, which can be of the same second.
    commits: Sequence[str] = ()  # Those made here that have been read.
    refs: str = ""  # A digest of the repository's refs when statuses were last worked out.
    examined: Mapping[str, str] = {}  # The marks of the uncommitted files that have been parsed,
    examined_at: str = ""  # and the commit that they were compared with.
    sighted: str = ""  # A digest of all that its sightings came from.
    surveyed: float = 0


class Errand(LocalFact):
    """A worktree, whose id it has, waits for the worker."""

    KEPT_FOR = DAY

    root: str
    discover: bool = False  # Work that no fact tells of is to be shared,
    conversation: str = ""  # as this one's.


class Sighting(LocalFact):
    """How a touch or a change from elsewhere stands in one worktree."""

    worktree: str
    of: str
    mark: str  # The fact's, when it was looked at.
    arrived: bool
    dependents: Sequence[str] = ()
    basis: str = ""  # A digest of what they were worked out from.

    def subjects(self) -> Sequence[str]:
        return (*self.dependents, f"@{self.worktree}")


class Mention(LocalFact):
    """A conversation has been told something, and is not told again until then."""

    until: float

    def expires(self) -> float:
        return self.until


class Mute(LocalFact):
    """Its id is the project and the target."""

    KEPT_FOR = 3650 * DAY

    target: str  # An area, a path, a glob or @NAME.
    globs: Sequence[str] = ()
