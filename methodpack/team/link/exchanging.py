"""Sending what waits and fetching what is new. Several processes may do so at once, and none holds a lock."""

import random
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from methodpack.errors import Refusal
from methodpack.runtime.pack_code import warn
from methodpack.runtime.places import Places
from methodpack.team import MINUTE, contact, errands, joins, lapses
from methodpack.team.facts import TaskTake, TeamFact
from methodpack.team.hub_facts import SENT_KINDS, Teammate
from methodpack.team.joins import Join
from methodpack.team.link import client, consequences, intake, outbox, tokens
from methodpack.team.link.wire import MAX_FACT, HubRefusal, News, Offer, Returned
from methodpack.team.store import FactStore

MAX_REQUESTS = 50  # In one go. The sender does the rest.
PAUSES = (2, MINUTE, 2 * MINUTE, 4 * MINUTE, 5 * MINUTE)  # After each failure in a row.
SHUT_OUT_FOR = 10 * MINUTE
HASTE = 1  # Seconds that a command gives a hub which the sender has given up on.


class HubExchange:
    def __init__(
        self, store: FactStore, places: Places, join: Join, patience: float = client.PATIENCE
    ) -> None:
        self.store, self.places, self.join, self.patience = store, places, join, patience
        self.problems: list[str] = []  # With single facts.
        self._departed: set[str] = set()  # The people of whom a machine has gone.

    @property
    def standing(self) -> contact.HubContact:
        return contact.of(self.store, self.join.project, self.join.machine)

    def note(self, **changes: object) -> None:
        with self.store:
            if self._as_saved():
                contact.note(self.store, self.join.project, self.join.machine, time.time(), **changes)

    def has_waiting(self) -> bool:
        return any(outbox.waiting(self.store, self.join, self.standing.sent))

    def run(self) -> None:
        """Exchange until both sides have everything. A failure is noted and raised."""
        began = time.time()
        lapses.remember(self.store, self.places, self.join)
        self._queue_postponed()
        try:
            for _ in range(MAX_REQUESTS):
                has_more, news = self._send_batch()
                if not has_more:
                    consequences.part_with(self.store, self.join, self._departed)
                    break
            consequences.settle(self.store, self.places, self.join)
            if news.wants_rotation:
                self.join = tokens.rotate(self.places, self.join)
        except Refusal as error:
            status = error.status if isinstance(error, HubRefusal) else 0
            self.note(tried=began, status=status, error=str(error), fix=error.hint)
            raise
        self.note(tried=began, heard=began, failures=0, retry_at=0, status=0, error="", fix="")
        if has_more:
            self.note(asked=time.time())

    def back_off(self) -> None:
        """Keep the sender and the hooks from the hub for a while. Each machine comes back at its own time."""
        with self.store:
            old = self.standing
            failures = max(old.failures + 1, contact.BREAKER * old.is_shut_out())
            pause = SHUT_OUT_FOR if old.is_shut_out() else PAUSES[min(failures, len(PAUSES)) - 1]
            self.note(failures=failures, retry_at=time.time() + pause * random.uniform(0.8, 1))

    def propose(self, take: TaskTake) -> str:
        """Ask the hub for a task. Return why not, or nothing if it is the caller's."""
        news = self._request([take])
        if news.has_forgotten:
            raise Refusal("the hub has just been restored from a backup", "Try again.")
        return "".join(each.cause for each in news.returned)

    def _send_batch(self) -> tuple[bool, News]:
        batch = outbox.next_batch(self.store, self.join, after := self.standing.sent)
        news = self._request(batch.facts)
        with self.store:
            # Meanwhile another process may have sent more, or have been told to start over.
            if not news.has_forgotten and after <= self.standing.sent < batch.end:
                self.note(sent=batch.end)
            for fact in batch.too_large:
                self._complain(f"{_named(fact)} was not sent: it is over {MAX_FACT // 2**10} KB")
            for each in (one for one in news.returned if 0 <= one.place < len(batch.facts)):
                self._take_returned(batch.facts[each.place], each)
        return batch.has_more or news.has_more or news.has_forgotten, news

    def _take_returned(self, fact: TeamFact, returned: Returned) -> None:
        # A restored hub does not know that a take has ended until the holder's machine says so again.
        if (holder := self.store.get(TaskTake, returned.holder)) and holder.returned:
            self.note(postponed=[*self.standing.postponed, (type(fact).__name__, fact.id)])
            return
        self._complain(f"the hub refused {_named(fact)}: {returned.cause}")
        if returned.is_overruled:
            consequences.take_back(self.store, fact)

    def _queue_postponed(self) -> None:
        if self.standing.postponed:
            with self.store:
                for kind, name in self.standing.postponed:
                    if fact := self.store.get(SENT_KINDS[kind], name):
                        self.store.put(fact)
                self.note(postponed=())

    def _request(self, facts: Sequence[TeamFact]) -> News:
        """Offer facts, and store the hub's news together with its cursor."""
        old = self.standing
        offer = Offer(time.time(), old.cursor, old.wrote, [outbox.parcel(self.join, each) for each in facts])
        try:
            news = client.call(self.join, "POST", "/v1/exchange", offer, News, self.patience)
        except HubRefusal as refusal:
            if refusal.status != 401 or not (latest := self._as_saved()) or latest.token == self.join.token:
                raise
            self.join = latest  # Another process has rotated the token.
            return self._request(facts)
        now = time.time()
        with self.store:
            if not self._as_saved():
                raise Refusal("this machine has left the hub meanwhile", "Run the command again.")
            fresh, problems = intake.merge(self.store, self.join, news, now)
            consequences.welcome(self.store, self.join, fresh)
            self._departed |= {each.person for each in fresh if isinstance(each, Teammate) and each.withdrawn}
            for each in problems:
                self._complain(each)
            if news.has_forgotten:
                self.note(sent=0, wrote=news.wrote)
            elif (news.cursor, news.wrote) != (old.cursor, old.wrote):
                # If this reply has overtaken a later one, some facts come twice, which does no harm.
                self.note(cursor=news.cursor, wrote=news.wrote)
        return news

    def _as_saved(self) -> Join | None:
        """Return the join as it is now, or None if the user has left or joined anew."""
        saved = joins.of_project(self.places, self.join.project)
        return saved if saved and saved.machine == self.join.machine else None

    def _complain(self, problem: str) -> None:
        self.problems.append(problem)
        self.note(returned=problem, returned_at=time.time())


@contextmanager
def around(store: FactStore, places: Places, join: Join) -> Iterator[None]:
    """Fetch before a command and send after it. Without the hub it goes on, and says so."""
    exchange = HubExchange(store, places, join)
    if exchange.standing.failures >= contact.BREAKER:
        exchange.patience = HASTE
    is_reached = _attempt(exchange)
    yield
    lapses.remember(store, places, join)  # The command may be the first in its checkout.
    if is_reached and exchange.has_waiting():
        _attempt(exchange)
    for each in exchange.problems:
        warn(f"methodpack: {each}.")
    errands.start_worker(store, places)


def _attempt(exchange: HubExchange) -> bool:
    try:
        exchange.run()
    except Refusal as error:
        warn(f"methodpack: {error}. News may be missing, and yours waits in the outbox. {error.hint}")
        return False
    return True


def _named(fact: TeamFact) -> str:
    return f"the {type(fact).__name__} {fact.id}"
