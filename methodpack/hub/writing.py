"""What a person may add to a project's facts, and who may then see it."""

import secrets

from methodpack.hub import ledger
from methodpack.hub.access import Caller
from methodpack.hub.database import HubDatabase
from methodpack.hub.ledger import ProjectLedger
from methodpack.page import PAGE
from methodpack.team import wording
from methodpack.team.facts import (
    Presence,
    QueuedTask,
    ReadReceipt,
    TaskOutcome,
    TaskTake,
    TeamFact,
    TeamMessage,
)
from methodpack.team.identity import EVERYONE
from methodpack.team.link.checking import UnfitFact
from methodpack.team.rules import tasks


class Overruled(UnfitFact):
    """A take or an outcome came second. `holder` is the id of an earlier take that has not ended."""

    def __init__(self, cause: str, holder: str = "") -> None:
        super().__init__(cause)
        self.holder = holder


def needs_others(fact: TeamFact) -> bool:
    """Tell whether `accept` looks other facts up for this one."""
    return isinstance(fact, TaskTake | TaskOutcome | ReadReceipt)


def accept(facts: ProjectLedger, caller: Caller, fact: TeamFact) -> None:
    """Store a machine's fact unless it has expired, or raise `UnfitFact`."""
    if fact.person != caller.person:
        raise UnfitFact(f"this token speaks for {caller.person}, not for {fact.person}")
    if isinstance(fact, TaskTake | TaskOutcome):
        _judge(facts, fact)
    if fact.expires() > facts.now:
        facts.store(fact, _audience(facts, fact))


def post(
    database: HubDatabase,
    caller: Caller,
    to: str,
    text: str,
    kind: str = "fyi",
    to_conversation: str = "",
    to_name: str = "",
) -> TeamMessage:
    """Send a message from the page."""
    with ledger.opened(database, caller.project) as facts:
        message = TeamMessage(
            id=secrets.token_hex(4),
            project=caller.project,
            person=caller.person,
            time=facts.now,
            repository="",
            worktree=PAGE,
            name=PAGE,
            to=to,
            to_conversation=to_conversation,
            to_name=to_name,
            text=text,
            kind=kind,
        )
        return facts.put(message, _audience(facts, message))


def _audience(facts: ProjectLedger, fact: TeamFact) -> str:
    if isinstance(fact, TeamMessage):
        return "" if fact.to == EVERYONE else fact.to or fact.person
    if isinstance(fact, ReadReceipt):  # That of a change set concerns only its own author.
        message = facts.get(TeamMessage, fact.of)
        return message.person if message and message.to in (EVERYONE, fact.person) else fact.person
    return ""


def _judge(facts: ProjectLedger, fact: TaskTake | TaskOutcome) -> None:
    """Let a task have one holder at a time, and one take of each number."""
    if not fact.task.isalnum():
        raise UnfitFact("it names no task")
    if old := facts.get(type(fact), fact.id):
        if (old.task, vars(old).get("number")) != (fact.task, vars(fact).get("number")):
            raise UnfitFact("it was about another task or take")
        return
    takes = facts.of_task(TaskTake, fact.task)
    holder = tasks.holder(takes, lambda conversation: facts.get(Presence, conversation), facts.now)
    if isinstance(fact, TaskOutcome):
        if holder and holder.person != fact.person:
            raise Overruled(_taken(holder), holder.id)
        return
    if rivals := [each for each in takes if each.number == fact.number]:
        raise Overruled(_taken(rivals[0]))
    if holder and holder.number < fact.number:
        raise Overruled(_taken(holder), holder.id)
    # A take that is over can be history, from before its machine joined or the hub was restored.
    if not fact.returned and facts.of_task(TaskOutcome, fact.task):
        raise Overruled(f"task {fact.task} is closed")
    if (task := facts.get(QueuedTask, fact.task)) and task.to not in ("", EVERYONE, fact.person):
        raise Overruled(f"task {fact.task} is meant for {task.to}")


def _taken(take: TaskTake) -> str:
    return f"task {take.task} is taken by {wording.author(take)}"
