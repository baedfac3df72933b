"""What a handoff holds."""

import time
from typing import Annotated

from msgspec import Meta, Struct

from methodpack.runtime.audit import TIME_FORMAT

Time = Annotated[int, Meta(ge=0, lt=2**37)]  # Seconds since 1970.
Texts = tuple[str, ...]

# Why a handoff was sealed.
REASONS = {
    "command": "at the user's request",
    "agent": "by the agent",
    "quota": "as the quota ran low",
    "limit": "when the usage limit was reached",
    "idle": "while the conversation was idle",
    "end": "at the end of the conversation",
}


class WorkStep(Struct, frozen=True):
    text: str
    done: bool = False


Step = WorkStep  # The released name.


class ChangedFile(Struct, frozen=True):
    path: str  # From the project's folder.
    sha256: str  # Empty for a file that is gone, or too large to hash.
    size: int | None  # None for a file that is gone.


File = ChangedFile  # The released name.


class Work(Struct, frozen=True):
    """The part that is put into words, by the user, the agent or the journal."""

    goal: str = ""
    request: str = ""  # The user's latest message.
    reply: str = ""  # The agent's.
    plan: tuple[WorkStep, ...] = ()
    done: Texts = ()
    next: Texts = ()
    decisions: Texts = ()
    constraints: Texts = ()
    do_not_redo: Texts = ()
    interfaces: Texts = ()  # The exports and contracts that changed. The team pack fills these three.
    blockers: Texts = ()
    notes: Texts = ()  # To others.


class Quote(Struct, frozen=True):
    turn: int
    place: int  # Within the turn.
    by_user: bool
    text: str


class Excerpt(Struct, frozen=True):
    """Quotes that are shown together or not at all."""

    value: float
    quotes: tuple[Quote, ...]


class RanCommand(Struct, frozen=True):
    turn: int
    command: str
    error: str = ""  # Of its latest failure.
    failed: bool = False  # When it was last run.


class Account(Struct, frozen=True):
    """What was chosen from the conversation. A record of the first release has none."""

    stated: Work | None = None  # On purpose, with a tool or a flag, as against read from the messages.
    turns: int = 0
    earlier_turns: int = 0  # How many of them are those of conversations that this one took up.
    by_user: int = 0  # How many passages there were to choose from.
    by_agent: int = 0
    is_whole: bool = True  # False if the transcript was too long to read.
    excerpts: tuple[Excerpt, ...] = ()  # The most valuable first.
    failure: RanCommand | None = None
    commands: tuple[RanCommand, ...] = ()
    undone: Texts = ()
    diff: str = ""
    full_record: str = ""  # Its SHA-256.
    earlier_goal: str = ""  # Where the conversation seems to have turned to an unrelated task.


class Patch(Struct, frozen=True):
    """Uncommitted work, as `git diff --binary` gives it."""

    base: str  # The commit that it applies to.
    diff: bytes


class Record(Struct, frozen=True):
    id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{12}\Z")]
    created: Time
    expires: Time
    reason: str
    host: str
    conversation: str
    project: Texts  # Hashes, of which a checkout has to share one.
    branch: str
    commit: str
    files: tuple[ChangedFile, ...]
    more_files: int  # Changed too, but beyond what is listed.
    work: Work
    account: Account = Account()
    patch: Patch | None = None

    @property
    def stated(self) -> Work:
        return self.account.stated or self.work


def timestamp(seconds: int) -> str:
    return time.strftime(TIME_FORMAT, time.gmtime(seconds))
