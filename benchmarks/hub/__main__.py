"""`make bench-hub`: print the hub's figures as Markdown."""

import argparse
import gc
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.hub import load, messages, scenarios
from benchmarks.hub.server import served
from tests.hub import postgres

PARTS = ("load", "crashes", "messages")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hub", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--people", type=int, default=200, help="each exchanges once a second")
    parser.add_argument("--seconds", type=int, default=30, help="of each load")
    parser.add_argument("--history", type=int, default=1_000_000, help="stored facts")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--agent-mail", type=Path, metavar="PYTHON", help="one that has mcp-agent-mail")
    options = parser.parse_args()
    gc.disable()  # Or the pauses of this process would count as the hub's.
    parts, people, seconds = options.only or PARTS, options.people, options.seconds
    print(f"{os.cpu_count()} processors, with a load average of {os.getloadavg()[0]:.1f} at the start.\n")
    with TemporaryDirectory() as scratch:
        if "messages" in parts:
            print(*messages.table(Path(scratch), options.agent_mail), "", sep="\n", flush=True)
        if "load" in parts:
            print(f"{people * load.CONVERSATIONS:,} conversations, {options.workers} workers.\n")
            with postgres.running() as cluster, served(Path(scratch), cluster.url, options.workers) as hub:
                for line in scenarios.steady(hub, cluster, people, seconds, options.history):
                    print(line, flush=True)
        if "crashes" in parts:
            with postgres.running() as cluster, served(Path(scratch), cluster.url, options.workers) as hub:
                found = scenarios.crashes(hub, cluster, people, seconds)
            print(f"\nThe hub and then PostgreSQL were killed, and {found.failures:,} requests failed.")
            print(f"Edits: {found.edits:,}. Deliveries lost: {found.missing}. Made twice: {found.doubled}.")
            sys.exit(bool(found.missing or found.doubled))


main()
