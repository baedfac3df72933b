"""The detached process that talks to the hubs. It ends by itself, and holds its lock as standard input.

It is apart from the worker so that a slow hub delays no survey, and a long survey no brake.
"""

import os
import sys
import time
from contextlib import suppress

from methodpack.errors import Refusal
from methodpack.runtime.places import Places, locate
from methodpack.team import MINUTE, errands, failures, joins, processes
from methodpack.team.facts import Presence
from methodpack.team.link.exchanging import HubExchange
from methodpack.team.local_facts import Seat
from methodpack.team.opening import opened
from methodpack.team.rules import presence
from methodpack.team.store import FactStore, store_file

LINGER, LIFETIME, PAUSE = 5, 300, 0.05  # Seconds.
GAP = 1  # Between two exchanges that nobody waits for.
POLL = 2  # While an agent is in mid-turn, so that a brake or an urgent message reaches it.


def work(places: Places) -> None:
    started = last_busy = time.monotonic()
    with opened(places.state) as store:
        inode = os.stat(path := store_file(places.state)).st_ino
        while time.monotonic() < min(last_busy + LINGER, started + LIFETIME):
            if (
                not (joined := joins.read(places))
                or not os.path.exists(path)
                or os.stat(path).st_ino != inode
            ):
                return
            for join in joined:
                if _serve(HubExchange(store, places, join)):
                    last_busy = time.monotonic()
            time.sleep(PAUSE)
        for join in joins.read(places):  # Or a conversation's last minute would wait for the next one.
            _gather(HubExchange(store, places, join))
        # A hook may have written just now, and have found the lock taken.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        errands.start_sender(store, places, at_any_rate=time.monotonic() < last_busy + LINGER)


def _serve(exchange: HubExchange) -> bool:
    """Exchange if that is due, and return whether there is a reason to stay."""
    standing, now = exchange.standing, time.time()
    quiet = abs(now - standing.tried)
    if not (standing.is_asked(now) and standing.may_try(now)):
        if quiet < GAP:
            return False
        is_working = _is_anyone_working(exchange.store, exchange.join.project, now)
        if not (standing.may_try(now) and (exchange.has_waiting() or (is_working and quiet >= POLL))):
            return is_working and not standing.is_shut_out()
    try:
        exchange.run()
    except Refusal:
        exchange.back_off()
        return True
    if abs(now - standing.recorded) >= MINUTE:
        _gather(exchange)
    errands.start_worker(exchange.store, exchange.places)
    return True


def _gather(exchange: HubExchange) -> None:
    if exchange.join.share:
        from methodpack.team.link import records  # With the brake pack's ledger.

        exchange.note(recorded=time.time())
        with suppress(Refusal), failures.recorded(exchange.places.state, "gathering usage and audit"):
            records.gather(exchange.store, exchange.places, exchange.join)


def _is_anyone_working(store: FactStore, project: str, now: float) -> bool:
    seated = ((seat, store.get(Presence, seat.id)) for seat in store.all(Seat, "", now - presence.SILENCE))
    return any(
        each and each.project == project and each.turn_since and not processes.has_died(seat.process)
        for seat, each in seated
    )


def main() -> None:
    places = locate(os.environ, os.getcwd())._replace(data=sys.argv[1])
    with failures.recorded(places.state, "the sender"):
        work(places)


if __name__ == "__main__":
    main()
