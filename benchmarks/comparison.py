"""The programs in turn on one pack."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from benchmarks import proof
from benchmarks.inputs import Pack
from benchmarks.results import OURS, Series
from benchmarks.tools import Tool
from benchmarks.workspace import Failure, Workspace, workspace

INSTALL_JOBS = ("fresh", "no-op", "check")

Jobs = dict[str, dict[str, Series]]


def installs(scratch: Path, pack: Pack, tools: Sequence[Tool], jobs: Collection[str], runs: int) -> Jobs:
    found: Jobs = {job: {} for job in INSTALL_JOBS if job in jobs}
    for run in range(runs if found else 0):
        first = run % len(tools)  # Each goes first in turn.
        for tool in (*tools[first:], *tools[:first]):
            print(f"{pack.name}: {tool.name}, run {run + 1} of {runs}", file=sys.stderr)
            with workspace(scratch) as space:
                tool.lay_out(pack, space)
                take_jobs(tool, pack, space, found)
                if run == 0 and "check" in jobs and "check" in tool.jobs:
                    proof.finds_drift(tool, pack, space)
    return found


def take_jobs(tool: Tool, pack: Pack, space: Workspace, found: Jobs) -> None:
    """Add one run to each job in `found`. The fresh install happens in any case, as the others need it."""
    for job in (each for each in tool.jobs if each in ("fresh", *found)):
        sample = space.run_all(tool.commands(job, space))
        proof.installed(tool, pack, space)
        if tool.name == OURS and job != "fresh" and sample.written:
            raise Failure(f"{OURS} wrote {sample.written} files in the job '{job}'")
        if job in found:
            found[job].setdefault(tool.name, Series()).samples.append(sample)
