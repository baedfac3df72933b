"""One project's facts as one caller sees them: the store's rows, put through the rules."""

from typing import NamedTuple

from methodpack.team import DAY, guard, identity, lookup, roster
from methodpack.team.desk import Desk
from methodpack.team.facts import (
    FileClaim,
    InterfaceChange,
    Presence,
    QueuedTask,
    ReadReceipt,
    SharedHandoff,
    TaskOutcome,
    TaskTake,
    TeamDecision,
    TeamMessage,
    Touch,
)
from methodpack.team.local_facts import Mute
from methodpack.team.rules import collisions, digest, messages, routing, tasks
from methodpack.team.rules.routing import Impact
from methodpack.team.rules.tasks import TaskStanding
from methodpack.team.store import FactStore

MAX_CHANGES = MAX_MESSAGES = 300
MAX_TASKS = MAX_DECISIONS = 10_000
MAX_HANDOFFS = 200


class Board(NamedTuple):
    store: FactStore
    desk: Desk
    now: float

    def live(self) -> list[Presence]:
        return roster.live(self.store, self.desk.project, self.now)

    def others(self) -> list[Presence]:
        return [each for each in self.live() if each.id != self.desk.conversation]

    def claims(self) -> list[FileClaim]:
        found = self.store.all(FileClaim, self.desk.project)
        presences = lookup.presences_of(self.store, found)
        return [each for each in found if collisions.stands(each, presences, self.now)]

    def changes(self) -> list[InterfaceChange]:
        return self.store.all(InterfaceChange, self.desk.project, limit=MAX_CHANGES)

    def impacts(self, only_untold: bool = False) -> list[Impact]:
        store, desk, now = self
        found = lookup.outstanding(store, desk, self.changes(), now)
        if not (found := self.untold(found) if only_untold else found):
            return []
        own = store.about(Touch, desk.project, f"@{desk.worktree}", 300)
        touches = {each.id: each for each in (*own, *store.all(Touch, desk.project))}
        return routing.routed(desk, found, list(touches.values()), self.live(), now)

    def untold(self, impacts: list[Impact]) -> list[Impact]:
        told = (
            all(guard.is_told(self.store, self.desk, key, self.now) for key in each.told_as())
            for each in impacts
        )
        return [each for each, is_told in zip(impacts, told, strict=True) if not is_told]

    def receipts(self, message: TeamMessage) -> list[ReadReceipt]:
        return self.store.about(ReadReceipt, self.desk.project, message.id)

    def inbox(self) -> list[TeamMessage]:
        """Return the messages to the caller, the oldest first."""
        store, desk, _ = self
        found = (
            each
            for to in (desk.person, identity.EVERYONE)
            for each in store.about(TeamMessage, desk.project, to, MAX_MESSAGES)
        )
        mine = (each for each in found if messages.is_for(each, desk))
        return sorted(
            (each for each in mine if each.conversation != desk.conversation or not desk.conversation),
            key=lambda each: each.time,
        )

    def unread(self) -> list[TeamMessage]:
        return [each for each in self.inbox() if self.state_of(each) != "read"]

    def state_of(self, message: TeamMessage) -> str:
        """Return how far a message has got with the caller's person."""
        return messages.state([each for each in self.receipts(message) if each.person == self.desk.person])

    def due(self, only_urgent: bool = False) -> list[TeamMessage]:
        """Return the messages that the conversation is still to be given, the urgent ones first."""
        mutes = self.store.all(Mute, self.desk.project)
        heard = (each for each in self.inbox() if not collisions.is_muted(mutes, "", each))
        wanted = (each for each in heard if messages.is_urgent(each) or not only_urgent)
        due = (each for each in wanted if messages.is_due(each, self.receipts(each), self.desk, self.now))
        return sorted(due, key=lambda each: not messages.is_urgent(each))

    def confirm(self, of: str, state: str) -> None:
        """Record that a message is delivered or read, or that a change set is read."""
        name = identity.digest(of, self.desk.conversation or self.desk.worktree)
        self.store.put(ReadReceipt(id=name, of=of, state=state, **self.desk.signed(self.now)))

    def decisions(self, since: float = 0, limit: int = MAX_DECISIONS) -> list[TeamDecision]:
        return digest.current(self.store.all(TeamDecision, self.desk.project, since, limit))

    def handoffs(self, since: float = 0, limit: int = MAX_HANDOFFS) -> list[SharedHandoff]:
        return self.store.all(SharedHandoff, self.desk.project, since, limit)

    def tasks(self, limit: int = MAX_TASKS) -> list[TaskStanding]:
        """Return the tasks that were added last, in the order of the queue."""
        store, desk, now = self
        queued = store.all(QueuedTask, desk.project, limit=limit)
        since = min((each.time for each in queued), default=now) - DAY  # Clocks may differ.
        takes = store.all(TaskTake, desk.project, since, MAX_TASKS)
        return tasks.standings(
            queued,
            takes,
            store.all(TaskOutcome, desk.project, since, MAX_TASKS),
            lookup.presences_of(store, (each for each in takes if not each.returned)),
            now,
        )
