"""No flag is accepted and then ignored."""

import os
import pty
import subprocess
import sys

import pytest

from tests.machine import edit, read


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("sync --json", "--json"),
        (f"handoff trust ed25519:{'0' * 64} --json", "--json"),
        ("activation-mode --path AGENTS.md", "--path"),
        ("standalone status --path AGENTS.md", "--path"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(machine, command, flag):
    assert flag in machine.run(*command.split(), code=2).err
    assert machine.snapshot(ours=True) == {}


@pytest.mark.parametrize(("flags", "kept"), [([], True), (["--yes"], False)])
def test_giving_up_an_edit_asks_on_a_terminal(machine, flags, kept):
    machine.run("install", machine.pack(), "--host", "claude-code")
    (path,) = machine.home.glob(".claude/skills/*glue/SKILL.md")
    edit(path, "overnight", "for a week")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    command = [sys.executable, "-m", "methodpack", "resolve", path, "--take-new", *flags]
    subprocess.run(command, cwd=machine.project, env=machine.env, stdin=terminal, stdout=terminal, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert ("for a week" in read(path)) is kept
