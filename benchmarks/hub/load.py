"""Machines that exchange as the sender does: each time on a new connection, and again after a failure."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import msgspec

from methodpack.team.link.wire import MAX_BATCH, Admission, Offer, Parcel

CONVERSATIONS = 5  # Of each person.
PATIENCE = 5


class SeenFact(msgspec.Struct, gc=False):
    id: str


class SeenParcel(msgspec.Struct, gc=False):
    kind: str
    fact: SeenFact


class SeenNews(msgspec.Struct):
    """As much of a reply as the tally needs, so that reading it takes little from the hub's processor."""

    cursor: str
    wrote: str
    facts: list[SeenParcel]
    returned: list[object]
    has_more: bool
    has_forgotten: bool


class Timings(NamedTuple):
    seconds: list[float]  # From when each request was due, so that a queue counts.
    failures: int
    elapsed: float

    def percentile(self, share: float) -> float:
        return sorted(self.seconds)[min(int(len(self.seconds) * share), len(self.seconds) - 1)]


class SimulatedMachine:
    def __init__(self, port: int, project: str, admission: Admission) -> None:
        self.port, self.project, self.admission = port, project, admission
        self.cursor = self.wrote = "0"
        self.outbox: list[Parcel] = []
        self.written: list[str] = []  # The ids of its edits,
        self.seen: Counter[str] = Counter()  # and how often it was given each of anyone's.
        self.delivered, self.has_more = 0, False

    async def work(self) -> bool:
        """One of its conversations edits a file."""
        number, now = len(self.written), time.time()
        talk = f"{self.admission.machine}{number % CONVERSATIONS}"
        self.written.append(name := os.urandom(8).hex())
        path = f"apps/dashboard/src/views/invoice-{number}.tsx"
        shared = {"person": self.admission.person, "time": now, "version": number + 1, "conversation": talk}
        shared |= {
            "repository": "example.com/acme/shop",
            "worktree": talk,
            "name": "codex-1a2b",
            "branch": "main",
        }
        presence = {
            "host": "codex",
            "started": now,
            "asked": "Add currency support",
            "recent": [(path, now)] * 10,
        }
        self.outbox += [
            Parcel("Presence", {"id": talk, **presence, **shared}),
            Parcel("Touch", {"id": name, "path": path, "mark": "1234-0a1b2c3d", **shared}),
        ]
        return await self.exchange()

    async def exchange(self) -> bool:
        batch = self.outbox[:MAX_BATCH]
        offer = msgspec.json.encode(Offer(time.time(), self.cursor, self.wrote, batch))
        if (body := await self._request("POST /v1/exchange", offer)) is None:
            return False
        news = msgspec.json.decode(body, type=SeenNews)
        if news.returned or news.has_forgotten:
            raise AssertionError(f"the hub refused or forgot a fact: {body[:300]!r}")
        del self.outbox[: len(batch)]
        self.cursor, self.wrote, self.has_more = news.cursor, news.wrote, news.has_more
        self.seen.update(each.fact.id for each in news.facts if each.kind == "Touch")
        self.delivered += len(news.facts)
        return True

    async def ping(self) -> bool:
        return await self._request("GET /livez", b"") is not None

    async def catch_up(self) -> None:
        while not await self.exchange() or self.outbox or self.has_more:
            await asyncio.sleep(0.01)

    async def _request(self, line: str, body: bytes) -> bytes | None:
        head = f"{line} HTTP/1.1\r\nHost: hub\r\nConnection: close\r\nContent-Length: {len(body)}\r\n"
        try:
            async with asyncio.timeout(PATIENCE):
                reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
                try:
                    writer.write(
                        f"{head}Authorization: Bearer {self.admission.token}\r\n\r\n".encode() + body
                    )
                    reply = await reader.read()
                finally:
                    writer.close()
        except OSError:
            return None
        top, _, rest = reply.partition(b"\r\n\r\n")
        is_whole = b"content-length: %d\r\n" % len(rest) in top + b"\r\n"
        return rest if top.startswith(b"HTTP/1.1 200") and is_whole else None


Step = Callable[[SimulatedMachine], Awaitable[bool]]


async def drive(machines: Sequence[SimulatedMachine], step: Step, seconds: int) -> Timings:
    """Have each machine take the step once a second, spread evenly."""
    start, taken, failures = time.monotonic() + 0.1, list[float](), 0

    async def one(place: int, machine: SimulatedMachine) -> None:
        nonlocal failures
        for due in (start + place / len(machines) + second for second in range(seconds)):
            await asyncio.sleep(due - time.monotonic())
            # Under overload, what is far behind counts as failed, so that the run still ends in time.
            if time.monotonic() - due < PATIENCE and await step(machine):
                taken.append(time.monotonic() - due)
            else:
                failures += 1

    await asyncio.gather(*(one(*each) for each in enumerate(machines)))
    return Timings(taken, failures, time.monotonic() - start)


async def settle(machines: Sequence[SimulatedMachine]) -> None:
    """Send all that waits, and then fetch all."""
    async with asyncio.timeout(300):
        for machine in (*machines, *machines):
            await machine.catch_up()


def tally(machines: Sequence[SimulatedMachine]) -> tuple[int, int]:
    """Return how many deliveries of an edit to a teammate are missing, and how many happened twice."""
    missing = sum(
        name not in reader.seen
        for reader in machines
        for writer in machines
        if writer is not reader and writer.project == reader.project
        for name in writer.written
    )
    return missing, sum(count > 1 for each in machines for count in each.seen.values())
