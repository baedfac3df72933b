"""The measurements on PostgreSQL: steady load, a long history, and crashes."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import uvloop

from benchmarks.hub import load
from benchmarks.hub.load import SimulatedMachine
from benchmarks.hub.server import ServedHub, processor_seconds
from tests.hub.postgres import Cluster

PROJECTS = 10
COLUMNS = (
    *("Load", "Requests a second", "Facts in a reply", "Median", "99th percentile", "Failed"),
    "Processor time for one, hub + PostgreSQL",
)


class CrashOutcome(NamedTuple):
    edits: int
    failures: int
    missing: int
    doubled: int


def crowd(hub: ServedHub, people: int, projects: int, name: str = "project") -> list[SimulatedMachine]:
    names = [f"{name}-{number % projects}" for number in range(people)]
    machines = [SimulatedMachine(hub.port, *each) for each in zip(names, hub.admit(names), strict=True)]
    uvloop.run(load.settle(machines))
    uvloop.run(load.drive(machines, SimulatedMachine.work, 2))  # Connections and plans are made here.
    return machines


def steady(hub: ServedHub, cluster: Cluster, people: int, seconds: int, history: int) -> Iterator[str]:
    """Yield the lines of a table."""
    postmaster = int(Path(cluster.folder, "data/postmaster.pid").read_text().split()[0])

    def row(label: str, machines: Sequence[SimulatedMachine], step: load.Step) -> str:
        def totals() -> list[float]:
            delivered = sum(each.delivered for each in machines)
            return [delivered, processor_seconds(hub.process.pid), processor_seconds(postmaster)]

        before, timings = totals(), uvloop.run(load.drive(machines, step, seconds))
        facts, ours, theirs = (
            (new - old) / len(timings.seconds) for old, new in zip(before, totals(), strict=True)
        )
        cells = [
            *(label, f"{len(timings.seconds) / max(timings.elapsed, seconds):.0f}", f"{facts:.0f}"),
            *(f"{timings.percentile(share) * 1000:.0f} ms" for share in (0.5, 0.99)),
            *(str(timings.failures), f"{ours * 1000:.1f} + {theirs * 1000:.1f} ms"),
        ]
        return f"| {' | '.join(cells)} |"

    yield f"| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}"
    machines = crowd(hub, people, PROJECTS)
    yield row("The empty route, `/livez`", machines, SimulatedMachine.ping)
    yield row(f"{people} people in {PROJECTS} projects", machines, SimulatedMachine.work)
    hub.add_history(history, PROJECTS)
    uvloop.run(load.settle(machines))
    yield row(f"The same with {history:,} more facts stored", machines, SimulatedMachine.work)
    yield row(f"{people} people in one project", crowd(hub, people, 1, "whole"), SimulatedMachine.work)


def crashes(hub: ServedHub, cluster: Cluster, people: int, seconds: int) -> CrashOutcome:
    """Kill the hub after a quarter of the time, and PostgreSQL after as long again. Each is started anew."""
    machines = crowd(hub, people, PROJECTS, "crash")

    def havoc() -> None:
        for stop, start in ((hub.kill, hub.start), (cluster.stop, cluster.start)):
            time.sleep(seconds / 4)
            stop()
            start()

    async def story() -> int:
        breaking, failures = asyncio.create_task(asyncio.to_thread(havoc)), 0
        while not breaking.done():
            failures += (await load.drive(machines, SimulatedMachine.work, seconds)).failures
        await breaking
        await load.settle(machines)
        return failures

    failures = uvloop.run(story())
    return CrashOutcome(sum(len(each.written) for each in machines), failures, *load.tally(machines))
