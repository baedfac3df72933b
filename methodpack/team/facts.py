"""What conversations know of each other. These are the facts that a hub may carry.

A fact has one author, who alone revises it, and each revision has a higher version. So copies can arrive
twice or out of order: the highest version wins. Whatever another person has to say about a fact, such as
that they have read it, is a fact of their own. Every text is redacted, and every path is relative.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from methodpack.team import DAY
from methodpack.team.values import TeamValue


class TeamFact(TeamValue):
    KEPT_FOR = 7 * DAY
    SHARED = True
    remote = False  # Set on a copy from another machine. It is no field, so it is never sent.

    id: str  # No other fact of its kind has it.
    project: str
    person: str
    time: float
    version: int = 0  # Set by the store.
    withdrawn: bool = False  # It stands in place of a deletion, which could not be sent.

    def expires(self) -> float:
        return self.time + self.KEPT_FOR

    def subjects(self) -> Sequence[str]:
        """Return the words by which the store finds it."""
        return ()


class WorktreeFact(TeamFact):
    """A fact that comes from one checkout, and from a conversation there if one is known."""

    repository: str
    worktree: str  # An id. Only its own machine knows the folder.
    folder: str = ""  # The folder's last name.
    conversation: str = ""
    name: str = ""  # The conversation's, at the time.
    branch: str = ""


class Presence(WorktreeFact):
    """A conversation, whose id it has. Its time is that of the last event."""

    KEPT_FOR = 14 * DAY

    host: str
    started: float
    turn_since: float = 0  # When the prompt came that has had no answer yet.
    ended: str = ""  # "end" or "crash".
    task: str = ""  # The title of the task that it has taken,
    step: str = ""  # the open item of the host's own to-do list,
    asked: str = ""  # and what its prompts came to.
    asked_at: float = 0
    calls_since: int = 0  # Tool calls after that.
    area: str = ""
    recent: Sequence[tuple[str, float]] = ()  # Its last edits, the latest first.
    prompts: int = 0
    edits: int = 0


class Touch(WorktreeFact):
    """A conversation's work on one file. Its time is that of the last edit."""

    KEPT_FOR = 14 * DAY

    path: str
    mark: str  # A checksum of the file as it was left.
    commit: str = ""
    subject: str = ""  # Of the commit.
    edits: int = 1
    inferred: bool = False  # From git, where no hook saw the edit.

    def subjects(self) -> Sequence[str]:
        return (self.path, f"@{self.worktree}", f"@{self.person}")


class FileClaim(WorktreeFact):
    """It belongs to its conversation, or without one to its worktree."""

    target: str  # An area, a path or a glob.
    globs: Sequence[str]  # What that stood for.
    until: float
    hard: bool = False
    note: str = ""

    def expires(self) -> float:
        return self.time + DAY  # The longest claim, so that no release is forgotten before its claim.


class InterfaceChange(WorktreeFact):
    """A change to what one file offers to others. Its time is when it took its present form."""

    set: str  # The change set, which is the unit of notice.
    path: str
    status: str  # uncommitted, committed, pushed or merged.
    revision: str  # A digest of what has changed.
    symbols: Sequence[
        Mapping[str, str]
    ] = ()  # As `impact.ExportChange`, less the path. Empty for the whole file.
    diff: str = ""  # Of a contract file.
    mark: str = ""  # A checksum of the file after the change.
    base: str = ""  # Git's id of the file before it.
    commit: str = ""
    dependents: Sequence[str] = ()  # In the author's worktree.

    def subjects(self) -> Sequence[str]:
        return (*self.dependents, f"@{self.worktree}")


class TeamMessage(WorktreeFact):
    to: str  # A person, or "all".
    to_conversation: str = ""  # Only this one of the person's,
    to_name: str = ""  # or a later one that takes over this name.
    text: str
    kind: str = "fyi"  # fyi, ask or blocker.
    ref: str = ""

    def subjects(self) -> Sequence[str]:
        return (self.to, f"@{self.person}")


class ReadReceipt(WorktreeFact):
    """Its author has been given a message, or has read a message or a change set."""

    of: str
    state: str  # delivered or read.

    def subjects(self) -> Sequence[str]:
        return (self.of, f"@{self.conversation}")


class TeamDecision(WorktreeFact):
    KEPT_FOR = 365 * DAY

    text: str
    topic: str = ""
    area: str = ""
    supersedes: str = ""


class SharedHandoff(WorktreeFact):
    """A conversation's handoff without its quoted prompts and its patch, signed again in that form."""

    KEPT_FOR = 30 * DAY

    record: Mapping[str, object]  # A `handoff.record.Record`, which with these two makes up its envelope.
    key: str
    signature: str


class QueuedTask(WorktreeFact):
    KEPT_FOR = 365 * DAY

    title: str
    priority: int  # The lowest number is the most urgent.
    to: str = ""  # As in a message. Empty for anyone.
    to_conversation: str = ""
    to_name: str = ""


class TaskTake(WorktreeFact):
    """Of a task's takes, only the last counts."""

    KEPT_FOR = 365 * DAY

    task: str
    number: int  # One more than that of the take before.
    steps: Sequence[tuple[str, bool]] = ()
    returned: bool = False

    def subjects(self) -> Sequence[str]:
        return (self.task,)


class TaskOutcome(WorktreeFact):
    KEPT_FOR = 365 * DAY

    task: str
    outcome: str  # done or dropped.
    link: str = ""


KINDS: Mapping[str, type[TeamFact]] = {
    kind.__name__: kind
    for kind in (
        *(Presence, Touch, FileClaim, InterfaceChange, TeamMessage, ReadReceipt),
        *(TeamDecision, SharedHandoff, QueuedTask, TaskTake, TaskOutcome),
    )
}
