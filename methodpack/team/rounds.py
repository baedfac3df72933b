"""Running the errands, for the worker and for a command that wants a fresh answer."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from methodpack.errors import Refusal
from methodpack.runtime import private
from methodpack.runtime.places import Places
from methodpack.team import arrivals, failures, following, handoffs, identity, roster
from methodpack.team.board import Board
from methodpack.team.errands import start_sender
from methodpack.team.facts import FileClaim, InterfaceChange, TaskTake, Touch
from methodpack.team.local_facts import Errand, KnownWorktree
from methodpack.team.store import FactStore
from methodpack.team.survey import Survey

STALE_AFTER = 20  # Seconds, after which the worker looks again at a worktree where no hook runs.
MAX_REFRESHED = 10


def alone(places: Places) -> AbstractContextManager[object]:
    """Wait for the round that is under way, and keep others from starting."""
    return private.locked(f"{places.state}/team/rounds.lock")


def run(store: FactStore, places: Places, stale_after: float = STALE_AFTER) -> list[Refusal]:
    """Run the errands that wait now, and return what went wrong. One worktree's fault stops no other."""
    problems: list[Refusal] = []

    @contextmanager
    def carrying_on() -> Iterator[None]:
        try:
            with failures.recorded(places.state, "the worker"):
                yield
        except Refusal as error:
            problems.append(error)
        except OSError as error:
            problems.append(Refusal(str(error), "Mend that and run again."))

    with alone(places):
        errands = store.all(Errand, "")[::-1]
        projects = {known.project for each in errands if (known := store.get(KnownWorktree, each.id))}
        try:
            # All are surveyed before any is compared with the others.
            for step, listed in (
                (_survey, [*_stale(store, projects, errands, stale_after), *errands]),
                (_compare, errands),
            ):
                for errand in listed:
                    with carrying_on():
                        step(store, places, errand)
        finally:  # An errand that fails is not to be tried for ever.
            with store:
                for errand in (each for each in errands if store.get(Errand, each.id) == each):
                    store.remove(errand)
        for project in projects:
            roster.sweep(store, places, project, time.time())
            for each in handoffs.due(store, places, project, time.time()):
                with carrying_on():
                    handoffs.seal_unasked(store, places, each)
    start_sender(store, places)
    return problems


def _stale(store: FactStore, projects: set[str], errands: list[Errand], age: float) -> list[Errand]:
    """Return errands for the other worktrees, where a person may have committed or reverted by hand."""
    asked, now = {each.id for each in errands}, time.time()
    known = (
        each for project in projects for each in store.all(KnownWorktree, project) if each.id not in asked
    )
    stale = sorted(
        (each for each in known if now - each.surveyed >= age and _may_be_outdated(store, each)),
        key=lambda each: each.surveyed,
    )
    return [Errand(id=each.id, time=now, root=each.root) for each in stale[:MAX_REFRESHED]]


def _may_be_outdated(store: FactStore, known: KnownWorktree) -> bool:
    subject = (known.project, f"@{known.id}", 1)
    return not os.path.isdir(known.root) or bool(
        store.about(Touch, *subject) or store.about(InterfaceChange, *subject)
    )


def _survey(store: FactStore, places: Places, errand: Errand) -> None:
    if (known := store.get(KnownWorktree, errand.id)) is None:
        return
    if not os.path.isdir(errand.root):
        _abandon(store, known)
        following.follow_removed(store, places.env, known, time.time())
    elif os.path.exists(f"{errand.root}/.git"):
        board = Board(store, identity.desk_at(places, errand.root), time.time())
        _save(store, Survey(board, places, errand, known).run().but(surveyed=board.now))


def _compare(store: FactStore, places: Places, errand: Errand) -> None:
    if (known := store.get(KnownWorktree, errand.id)) and os.path.exists(f"{errand.root}/.git"):
        _save(
            store,
            arrivals.look(Board(store, identity.desk_at(places, errand.root), time.time()), places, known),
        )


def _save(store: FactStore, known: KnownWorktree) -> None:
    """Keep the fields that hooks write, which may have changed meanwhile."""
    with store:
        latest = store.get(KnownWorktree, known.id) or known
        store.put(known.but(project=latest.project, time=latest.time, since=latest.since, head=latest.head))


def _abandon(store: FactStore, known: KnownWorktree) -> None:
    """A worktree that has been removed takes its uncommitted work, its claims and its tasks with it."""
    subject = (known.project, f"@{known.id}")
    with store:
        work: list[Touch | InterfaceChange] = [
            *store.about(Touch, *subject),
            *store.about(InterfaceChange, *subject),
        ]
        claims = (each for each in store.all(FileClaim, known.project) if each.worktree == known.id)
        for fact in (*(each for each in work if not each.commit), *claims):
            store.put(fact.but(withdrawn=True))
        for take in store.all(TaskTake, known.project):
            if take.worktree == known.id and not take.returned:
                roster.give_back(store, take)
