"""The programs in turn on one pack."""

import sys
from collections.abc import Collection, Sequence
from pathlib import Path

from benchmarks import proof
from benchmarks.inputs import Pack, write
from benchmarks.results import FLOOR, OURS, Series
from benchmarks.tools import TOOLS, Tool
from benchmarks.workspace import Failure, Workspace, workspace

INSTALL_JOBS = ("fresh", "no-op", "check")
FLOOR_CODE = "import tomllib, json, hashlib"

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


def hooks(scratch: Path, pack: Pack, jobs: Collection[str], runs: int) -> Jobs:
    """Each against a bare start of the interpreter that runs it."""
    found: Jobs = {job: {OURS: Series(), FLOOR: Series()} for job in ("gate", "hook") if job in jobs}
    if not found:
        return found
    tool = TOOLS[OURS]
    with workspace(scratch) as space:
        tool.lay_out(pack, space)
        write(space.home / ".config/methodpack/config.toml", 'activation_mode = "auto"\n')
        space.run_all(tool.commands("fresh", space))
        install_brake(space)
        python = (space.home / ".local/share/methodpack/interpreters").read_text().splitlines()[0]
        gate = space.hook("SessionStart", "method"), space.payload(source="startup")
        hook = (
            space.hook("PreToolUse", "brake"),
            space.payload(tool_name="Bash", tool_input={"command": "ls"}),
        )

        # A hook that fails is silent and quick, so show first that these work.
        space.run([tool.program, "brake", "on"])
        _expect(space, hook, "the brake is on")
        space.run([tool.program, "brake", "off"])
        _expect(space, gate, "This is the skill at" if pack.entry else "method mode")
        for _ in range(runs):
            for job, series in found.items():
                series[OURS].samples.append(space.run(*(gate if job == "gate" else hook)))
                if ("method mode: auto" not in space.output) if job == "gate" else space.output:
                    raise Failure(f"the {job} answered: {space.output}")
                series[FLOOR].samples.append(space.run([python, "-I", "-S", "-c", FLOOR_CODE]))
    return found


def install_brake(space: Workspace) -> None:
    space.run([TOOLS[OURS].program, "install", "brake", "--scope", "project", "--host", "claude-code"])


def _expect(space: Workspace, call: tuple[Sequence[str | Path], str], text: str) -> None:
    space.run(*call)
    if text not in space.output:
        raise Failure(f"a hook did not say '{text}': {space.output}")
