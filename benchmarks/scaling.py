"""methodpack alone, on inputs of two sizes."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import comparison, inputs, startup
from benchmarks.results import JOBS, OURS, Growth, Sample, Series
from benchmarks.tools import TOOLS
from benchmarks.workspace import Command, Failure, Workspace, workspace
from methodpack.hosts.catalog import load_catalog
from methodpack.runtime.places import locate

FACTOR = 10
_PROFILES = load_catalog(locate({"HOME": os.devnull}, os.curdir)).values()
# Those with a user scope, the most laborious first. Kimi Code's plugin fails beside a shared skill folder.
HOSTS = list(
    dict.fromkeys(
        [
            "claude-code",
            "codex",
            "opencode",
            *(each.host for each in _PROFILES if each.user.skills and not each.mode),
        ]
    )
)

Trial = Callable[[Workspace, int], dict[str, Sample]]  # One run of some jobs at a size.


def growths(scratch: Path, runs: int) -> Iterator[Growth]:
    trials: list[tuple[Trial, int, int, str]] = [
        (_many_files, 1000, 10_000, "files"),
        (_many_packs, 5, 50, "packs"),
        (_many_hosts, len(HOSTS) // FACTOR, len(HOSTS), "hosts"),
        (_large_config, 2, 20, "MB of host config"),
        (_long_transcript, 20, 200, "MB of transcript"),
    ]
    for trial, small, large, unit in trials:
        found: dict[str, tuple[Series, Series]] = {}
        for run in range(runs):
            for index, size in enumerate((small, large)):
                print(f"{size:,} {unit}: run {run + 1} of {runs}", file=sys.stderr)
                with workspace(scratch) as space:
                    for job, sample in trial(space, size).items():
                        found.setdefault(job, (Series(), Series()))[index].samples.append(sample)
        for job, series in found.items():
            yield Growth(job, f"{small:,} to {large:,} {unit}", series)


def _many_files(space: Workspace, files: int) -> dict[str, Sample]:
    pack = inputs.generate_pack(space.root, "generated", files // 5)
    found: comparison.Jobs = {job: {} for job in comparison.INSTALL_JOBS}
    TOOLS[OURS].lay_out(pack, space)
    comparison.take_jobs(TOOLS[OURS], pack, space, found)
    return {JOBS[job]: series[OURS].samples[0] for job, series in found.items()}


def _many_packs(space: Workspace, count: int) -> dict[str, Sample]:
    """Time commands in a home that has this many packs, each with five skills on three hosts."""
    program, hosts = TOOLS[OURS].program, [f"--host={each}" for each in HOSTS[:3]]
    for number in range(count):
        skills = inputs.generate_pack(space.root / f"pack-{number}", "skills", 5).skills
        install: Command = [program, "install", skills.parent, f"--prefix=p{number}", *hosts]
        last = space.run_all([install])
    samples = {"Installing the last": last, "Re-run of that": space.run_all([install])}
    samples["Check for drift"] = space.run([program, "sync", "--check", "--scope=user"])
    samples["`status`"] = space.run([program, "status", "--json"])
    if len(json.loads(space.output)["packs"]) != count:
        raise Failure(f"{OURS} does not list {count} packs")
    return samples


def _many_hosts(space: Workspace, count: int) -> dict[str, Sample]:
    """Time a small pack at user scope."""
    hosts = HOSTS[:count]
    program, skills = TOOLS[OURS].program, inputs.generate_pack(space.source, "skills", 14).skills
    install: Command = [program, "install", skills.parent, *(f"--host={each}" for each in hosts)]
    samples = {JOBS[job]: space.run_all([install]) for job in ("fresh", "no-op")}
    space.run([program, "status", "--json"])
    if len(json.loads(space.output)["packs"][0]["hosts"]) != len(hosts):
        raise Failure(f"{OURS} does not list {len(hosts)} hosts")
    return samples


def _large_config(space: Workspace, megabytes: int) -> dict[str, Sample]:
    path = space.project / ".claude/settings.json"
    inputs.write_host_config(path, megabytes)
    before = json.loads(path.read_bytes())
    samples = _many_files(space, 70)
    after = json.loads(path.read_bytes())
    if not after.pop("hooks", None) or after != before:
        raise Failure(f"{OURS} did not add its hook, and only that, to {path.name}")
    return samples


def _long_transcript(space: Workspace, megabytes: int) -> dict[str, Sample]:
    program = TOOLS[OURS].program
    startup.add_pack(space, "brake")
    space.run([program, "budget", "set", "100B", "--total"])
    space.run(space.hook("UserPromptSubmit", "brake"), space.payload(prompt="hello"))
    messages = inputs.write_transcript(space.root / "transcript.jsonl", megabytes)
    call = space.hook("PreToolUse", "brake"), space.payload(tool_name="Bash")

    samples = {"Before-tool hook with a budget, none of it read": space.run(*call)}
    for file in space.home.glob(".local/state/methodpack/brake/usage.*"):
        file.unlink()  # What the hook read would flatter the next job.
    samples["`budget show`, reading all of it"] = space.run([program, "budget", "show", "--json"])
    if json.loads(space.output)["budgets"][0]["used"] != messages * inputs.TOKENS_PER_MESSAGE:
        raise Failure(f"{OURS} miscounted {messages} messages: {space.output}")
    samples["Before-tool hook with a budget, all of it read"] = space.run(*call)
    if space.output:
        raise Failure(f"the hook answered: {space.output}")
    return samples
