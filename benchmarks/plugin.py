"""A plugin with skills, commands and subagents, beside the one peer that converts all three."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from benchmarks.inputs import Pack, write
from benchmarks.results import JOBS, OURS, Series, Verdict
from benchmarks.tools import TOOLS
from benchmarks.workspace import Command, Failure, Workspace, workspace

PEER, COUNT = "rulesync", 10  # Of commands, and of subagents.
_GENERATE = (
    "generate --input-roots {source} -t claudecode,codexcli,opencode -f rules,skills,commands,subagents"
)
# Where Claude Code and OpenCode look. Codex has no commands in a project, and rulesync gives it none.
_PLACES = {"command": (".claude", ".opencode"), "subagent": (".claude", ".opencode", ".codex")}


def verdicts(scratch: Path, pack: Pack, runs: int) -> Iterator[Verdict]:
    found = {job: {OURS: Series(), PEER: Series()} for job in ("fresh", "no-op")}
    for name in (OURS, PEER) * runs:
        with workspace(scratch) as space:
            command = _lay_out(name, pack, space)
            for series in found.values():
                series[name].samples.append(space.run_all([command]))
                _prove(name, space)
    for job, series in found.items():
        yield Verdict(JOBS[job], series[OURS].seconds, PEER, series[PEER].seconds, None)


def _lay_out(name: str, pack: Pack, space: Workspace) -> Command:
    TOOLS[name].lay_out(pack, space)
    targets = "" if name == OURS else 'targets: ["*"]\n'
    for kind, folder in {
        "command": "commands",
        "subagent": "agents" if name == OURS else "subagents",
    }.items():
        for number in range(COUNT):
            head = f"---\nname: {kind}-{number}\ndescription: Does part {number}\n{targets}---\n\n"
            write(space.source / folder / f"{kind}-{number}.md", head + _text(kind, number))
    if name == OURS:
        write(space.source / ".claude-plugin/plugin.json", json.dumps({"name": "method"}))
        return TOOLS[OURS].commands("fresh", space)[0]
    return [TOOLS[PEER].program, *(word.format(source=space.source) for word in shlex.split(_GENERATE))]


def _text(kind: str, number: int) -> str:
    return f"Carry out the work of {kind} {number} with care."


def _prove(name: str, space: Workspace) -> None:
    for kind, folder in ((kind, each) for kind, folders in _PLACES.items() for each in folders):
        texts = "".join(path.read_text() for path in (space.project / folder).rglob("*") if path.is_file())
        if not all(_text(kind, number) in texts for number in range(COUNT)):
            raise Failure(f"{name} did not put every {kind} into {folder}:\n{space.output[-3000:]}")
