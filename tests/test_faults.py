"""Failures at every step of a transaction, brought about from outside the product."""

import errno
import itertools
import os
import re
import shutil
import signal
import sqlite3
from unittest import mock

import pytest

from tests.machine import Machine, edit, numbered, read, write

BOTH = ("--host", "claude-code", "--host", "codex")
WRITES = ("replace", "unlink", "mkdir", "rmdir", "chmod")
UNWATCHED = r"share/methodpack/lib|state(/methodpack(/lock)?)?$"  # More of the same, and the lock.


def failing_at(step, fail):
    """Let `step` calls that change the disk succeed, and have the next one `fail`."""
    calls = itertools.count()

    def watched(real):
        def call(path, *arguments, **options):
            if (
                "høme" in os.fspath(path)
                and not re.search(UNWATCHED, os.fspath(path))
                and next(calls) == step
            ):
                fail()
            return real(path, *arguments, **options)

        return call

    return mock.patch.multiple(os, **{name: watched(getattr(os, name)) for name in WRITES})


def prepare(machine, command):
    machine.move_in()
    pack = machine.pack()
    if command != "install":
        machine.run("install", pack, *BOTH)
        edit(machine.home / ".claude/skills/measure/SKILL.md", "Step 1.", "Mine.")
        machine.pack(measure=numbered(13), glue=None, saw="Teeth.")
    return {
        "install": ("install", pack, *BOTH),
        "upgrade": ("upgrade",),
        "uninstall": ("uninstall", "joinery"),
    }[command]


def killed(machine, step, arguments):
    if not (child := os.fork()):
        try:
            with failing_at(step, lambda: os.kill(os.getpid(), signal.SIGKILL)):
                machine.run(*arguments)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("command", ["install", "upgrade", "uninstall"])
def test_after_a_kill_at_any_step_the_next_command_finds_the_old_state(machine, command):
    arguments = prepare(machine, command)
    before = machine.snapshot()
    for step in itertools.count():
        if not killed(machine, step, arguments):
            break
        machine.run("history")
        assert machine.snapshot() == before
    assert step > 10
    assert machine.snapshot() != before
    assert not list(machine.home.rglob("*staged*"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_recovery_survives_a_second_kill_and_keeps_a_later_edit(machine):
    arguments = prepare(machine, "uninstall")
    assert killed(machine, 8, arguments)
    agents = write(machine.home / ".codex/AGENTS.md", "Rewritten since.")
    assert [each["name"] for each in machine.findings()] == ["journal"]
    assert killed(machine, 9, ["history"])
    machine.run("doctor", "--fix")
    assert read(agents).startswith("Rewritten since.\n<!--")
    assert [each["severity"] for each in machine.findings()] == ["warning"]


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_at_any_step_changes_nothing(machine, fault):
    arguments = prepare(machine, "upgrade")
    before = machine.snapshot()
    for step in itertools.count():
        with failing_at(step, mock.Mock(side_effect=fault)):
            result = machine.run(*arguments, code=None)
        if result.code == 0:
            break
        assert machine.snapshot() == before
    assert step > 10


def test_a_journal_that_cannot_be_written_changes_nothing(machine):
    with mock.patch("sqlite3.connect", side_effect=sqlite3.OperationalError("database or disk is full")):
        assert "disk is full" in machine.run("install", *BOTH, code=1).err
    assert machine.snapshot() == {}
    machine.run("install", *BOTH)


def test_a_read_only_or_hard_linked_file_is_refused(machine):
    path = write(machine.home / ".codex/AGENTS.md", "Mine.")
    path.chmod(0o444)
    assert "read-only" in machine.run("install", *BOTH, code=1).err
    path.chmod(0o644)
    os.link(path, machine.home / "twin")
    assert "hard links" in machine.run("install", *BOTH, code=1).err
    assert not (machine.home / ".claude").exists()


def test_a_host_that_rewrites_its_settings_meanwhile_loses_nothing(machine):
    settings = write(machine.home / ".claude/settings.json", "{}")
    with failing_at(6, lambda: write(settings, '{"theme": "dark"}')):
        machine.run("install", *BOTH)
    assert '"theme": "dark"' in read(settings)
    assert len(machine.hook_commands()) == 1


def test_racing_runs_give_the_result_of_running_in_turn(machine):
    packs = [machine.pack(name, measure=None, glue=None) for name in ("ash", "elm", "oak")]
    runs = [machine.start("install", pack, *BOTH) for pack in (*packs, packs[0])]
    assert [(run.communicate()[0].count("Installed"), run.returncode) for run in runs] == [(1, 0)] * 4
    assert (len(machine.hook_commands()), machine.findings()) == (3, [])
    for pack in packs:
        machine.run("uninstall", pack.name)
    assert machine.snapshot() == {}


def test_lost_state_is_rebuilt_from_the_lock(machine):
    machine.move_in()
    before = machine.snapshot()
    machine.run("install", *BOTH)
    shutil.rmtree(machine.home / ".local/state/methodpack")
    Machine(machine.root).run("uninstall", "aegis")
    assert before.items() <= machine.snapshot().items()
    assert not list(machine.home.rglob("SKILL.md"))[1:]
