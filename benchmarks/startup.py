"""The hooks and the short commands, each against the least that a program of its kind must do."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import Pack, write
from benchmarks.results import OURS, Sample, Series, Verdict
from benchmarks.tools import TOOLS
from benchmarks.workspace import Command, Failure, Workspace, workspace

SHELL, BARE, PYTHON, TYPER = (
    "sh -c true",
    "python -I -S -c pass",
    "python -c pass",
    "python -c 'import typer'",
)
GUARD = '[[hooks]]\nevent = "before-tool"\ncommand = ["sh", "-c", "exit 1"]\n'


class Case(NamedTuple):
    title: str
    floor: str
    bound: float | None
    command: Command
    stdin: str = ""
    says: str = ""  # Empty if it must say nothing.
    before: Callable[[], object] = lambda: None


def verdicts(scratch: Path, pack: Pack, runs: int) -> Iterator[Verdict]:
    tool, few = TOOLS[OURS], max(runs // 4, 1)
    with workspace(scratch) as space:
        tool.lay_out(pack, space)
        write(space.home / ".config/methodpack/config.toml", 'activation_mode = "auto"\n')
        (install,) = tool.commands("fresh", space)
        space.run(install)
        yield from _timed(
            space, [Case("Re-run of a small install", TYPER, 1.8, install, says="Nothing to")], few
        )
        for name in ("brake", "handoff"):
            add_pack(space, name)
        commands = [
            Case("`status`, three packs", TYPER, 2.2, [tool.program, "status"], says="handoff"),
            Case("`gate-check`", PYTHON, 3, [tool.program, "gate-check", "--status"], says="active"),
        ]
        yield from _timed(space, commands, few)
        yield from _timed(space, _hooks(space), runs)


def _hooks(space: Workspace) -> list[Case]:
    program, notes = TOOLS[OURS].program, space.home / ".local/share/methodpack/lib/methodpack/runtime"
    write(space.root / "guard/pack.toml", f'name = "guard"\n{GUARD}')
    add_pack(space, str(space.root / "guard"), "--mode=explicit", "--allow-hooks")
    call = space.payload(tool_name="Bash", tool_input={"command": "ls"})
    gate = space.hook("SessionStart", "method"), space.payload(source="startup"), "This is the skill at"
    brake = space.hook("PreToolUse", "brake"), call
    # A hook that fails is silent and quick, so show first that this one works.
    space.run([program, "brake", "on"])
    _run(space, Case("The brake", SHELL, None, *brake, "the brake is on"))
    space.run([program, "brake", "off"])
    return [
        Case("Gate, with a config file", BARE, 2.2, *gate),
        Case("Before-tool hook with no brake or budget", SHELL, 3, *brake),
        Case("Stop hook with no brake or budget", SHELL, 3, space.hook("Stop", "brake"), space.payload()),
        Case(
            "Prompt hook with no news",
            SHELL,
            3,
            space.hook("UserPromptSubmit", "method"),
            space.payload(prompt="Go on."),
        ),
        Case("Before-tool hook of a dormant pack", SHELL, 3, space.hook("PreToolUse", "guard"), call),
        Case("Handoff's record of a tool call", BARE, None, space.hook("PostToolUse", "handoff"), call),
        Case(
            "Gate, the first time after a change",
            BARE,
            None,
            *gate,
            lambda: shutil.rmtree(notes / "__pycache__/replays"),
        ),
    ]


def _timed(space: Workspace, cases: list[Case], runs: int) -> Iterator[Verdict]:
    python = TOOLS[OURS].program.with_name("python")
    base = (space.home / ".local/share/methodpack/interpreters").read_text().splitlines()[0]
    floors: dict[str, Command] = {
        SHELL: ["/bin/sh", "-c", "true"],
        BARE: [base, "-I", "-S", "-c", "pass"],
        PYTHON: [python, "-c", "pass"],
        TYPER: [python, "-c", "import typer"],
    }
    for case in cases:
        ours, floor = Series(), Series()
        _run(space, case)  # The first run compiles the modules.
        for _ in range(runs):
            ours.samples.append(_run(space, case))
            floor.samples.append(space.run(floors[case.floor], case.stdin))
        yield Verdict(case.title, ours.seconds, f"`{case.floor}`", floor.seconds, case.bound)


def _run(space: Workspace, case: Case) -> Sample:
    case.before()
    sample = space.run(case.command, case.stdin)
    if case.says not in space.output or bool(space.output) != bool(case.says):
        raise Failure(f"{case.title} answered {space.output!r}")
    return sample


def add_pack(space: Workspace, source: str, *flags: str) -> None:
    space.run([TOOLS[OURS].program, "install", source, "--scope", "project", "--host", "claude-code", *flags])
