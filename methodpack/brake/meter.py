"""Holding conversations to the budgets."""

import time
from collections.abc import Callable
from typing import TypeVar

from methodpack.brake import budgets, conversations, transcripts
from methodpack.brake.budgets import Budget, BudgetStanding
from methodpack.brake.ledger import Ledger, Share, copy_of_ledger, open_ledger
from methodpack.brake.records import record
from methodpack.errors import Refusal
from methodpack.runtime import audit, holders
from methodpack.runtime.pack_code import Event, warn
from methodpack.runtime.places import Places

READING_SECONDS = 0.25  # The most that a backlog may add to a hook.
T = TypeVar("T")


def measure(event: Event, places: Places) -> tuple[list[str], list[str]]:
    """Count what is new. Return the budgets that stop this conversation, and the warnings that are due."""
    covering = [
        each for each in budgets.read(places) if each.covers(places.cwd, event["session"], places.state)
    ]
    conversation, reported = conversations.of(event, places), transcripts.reported(event["payload"])
    if not (covering or reported):
        return [], []

    def count(ledger: Ledger) -> tuple[list[BudgetStanding], list[BudgetStanding]]:
        ledger.add(conversation, reported)
        ledger.count(conversation, time.monotonic() + READING_SECONDS)
        standings = [_standing(ledger, places, budget) for budget in covering]
        return standings, [each for each in standings if each.mark and ledger.first_at_mark(each)]

    standings, crossed = _come_what_may(places, count)
    for each in crossed:
        record(event, places, "budget", each.description, mark=str(each.mark))
    spent = [each.description for each in standings if each.stops]
    return spent, [f"methodpack: {each.description}." for each in crossed]


def survey(places: Places, catch_up: bool) -> list[BudgetStanding]:
    """Return how every budget stands. `catch_up` first reads the recent transcripts to their ends."""
    if not (found := budgets.read(places)):
        return []
    with open_ledger(places) as ledger:
        if catch_up:
            _catch_up(ledger, places)
        return [_standing(ledger, places, budget) for budget in found]


def stopping(places: Places) -> list[BudgetStanding]:
    """Return the budgets that stop agents now, as the hooks would find them."""
    if not (found := [each for each in budgets.read(places) if each.stop]):
        return []

    def look(ledger: Ledger) -> list[BudgetStanding]:
        # On a full disk, hooks count in copies of their own, and the file falls behind.
        _catch_up(ledger, places, time.monotonic() + 4 * READING_SECONDS)
        return [_standing(ledger, places, budget) for budget in found]

    return [each for each in _come_what_may(places, look) if each.stops]


def shares(places: Places, by: str, since: str) -> list[Share]:
    with open_ledger(places) as ledger:
        _catch_up(ledger, places)
        return ledger.shares(by, since)


def daily_shares(places: Places, since: str) -> list[Share]:
    with open_ledger(places) as ledger:
        _catch_up(ledger, places, time.monotonic() + 4 * READING_SECONDS)
        return ledger.daily_shares(since)


def _standing(ledger: Ledger, places: Places, budget: Budget) -> BudgetStanding:
    if budget.task:
        return ledger.standing_over(holders.tenures(places.state, budget.task), budget, audit.now())
    return ledger.standing(budget, audit.now())


def _catch_up(ledger: Ledger, places: Places, deadline: float = float("inf")) -> None:
    for conversation in conversations.recent(places):
        if time.monotonic() < deadline:
            ledger.count(conversation, deadline)


def _come_what_may(places: Places, work: Callable[[Ledger], T]) -> T:
    """Work on the ledger, or on a copy in memory if it is locked, damaged or on a full disk."""
    try:
        with open_ledger(places) as ledger:
            return work(ledger)
    except (Refusal, OSError) as error:
        warn(f"methodpack: {error}. Counting goes on in memory. {getattr(error, 'hint', '')}".strip())
    with copy_of_ledger(places) as ledger:
        return work(ledger)
