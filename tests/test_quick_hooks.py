"""The hooks that answer without the runtime, or without Python, give what the slow way gives."""

import json
import random
import shutil
import subprocess
import sys

import pytest

from methodpack.brake.hooks import SIGNS
from methodpack.runtime import news_records
from methodpack.runtime.places import locate
from tests.machine import BOOTSTRAP, edit, read, write

GUARD = """
[settings.pace]
default = "slow"
values = ["slow", "fast"]

[[hooks]]
event = "before-tool"
command = ["sh", "-c", "echo '{\\"deny\\": \\"Not now.\\"}'"]
"""
# Stands in for Python, and tells which modules a hook has loaded.
WITNESS = f"""#!/bin/sh
echo started >"$HOME/witness"
exec {sys._base_executable} -X importtime "$@" 2>>"$HOME/witness"
"""


@pytest.fixture
def data(machine):
    return machine.home / ".local/share/methodpack"


def loaded_by(machine, event, payload=None, env=None):
    """Run the hooks. Return their replies, and what Python loaded, which is None if it was not started."""
    interpreters, witness = machine.home / ".local/share/methodpack/interpreters", machine.home / "witness"
    write(machine.root / "python", WITNESS).chmod(0o755)
    write(interpreters, f"{machine.root / 'python'}\n{sys.executable}\n")
    witness.unlink(missing_ok=True)
    replies = machine.hooks(event, payload, env)
    if not witness.exists():
        return replies, None
    return replies, {line.rpartition("|")[2].strip() for line in read(witness).splitlines()}


def test_a_second_start_is_replayed_without_the_slow_modules_and_still_gets_news(machine):
    machine.run("install", machine.pack(), "--host=claude-code", "--mode=explicit")
    first, slow = loaded_by(machine, "SessionStart", {"session_id": "one"})
    second, quick = loaded_by(machine, "SessionStart", {"session_id": "twö"})
    assert first == second
    assert {"typing", "re", "json"} <= slow
    assert not {"typing", "re", "json", "collections"} & quick
    told = machine.home / ".local/state/methodpack/told"
    one, two = (news_records.read(f"{told}/{each}/claude-code.user.joinery") for each in ("one", "tw_"))
    assert one == two
    assert one.process
    machine.run("attach")
    assert BOOTSTRAP in str(machine.hooks("UserPromptSubmit", {"session_id": "twö"}))


def test_a_replay_never_differs_from_a_fresh_answer(machine, data):
    pack = machine.pack()
    write(pack / "pack.toml", f'name = "joinery"\n{GUARD}')
    machine.run("install", pack, "--host=claude-code", "--allow-hooks")
    chance, env, below = random.Random(16), {}, machine.project / "below"
    below.mkdir()
    configs = [
        machine.home / ".config/methodpack/config.toml",
        machine.root / "other/methodpack/config.toml",
        machine.project / "methodpack.toml",
        machine.project / "methodpack.local.toml",
    ]
    lines = [
        'activation_mode = "explicit"',
        'activation_mode = "auto"    ',
        'pace = "fast"',
        "enabled = false",
    ]
    variables = {
        "JOINERY_ACTIVATION_MODE": "explicit",
        "METHODPACK_AUTO_CONNECT": "0",
        "JOINERY_PACE": "fast",
        "XDG_CONFIG_HOME": str(machine.root / "other"),
    }
    entry, git = machine.home / ".claude/skills/using-joinery/SKILL.md", machine.project / ".git"
    changes = [
        lambda: write(chance.choice(configs), f"[packs.joinery]\n{chance.choice(lines)}\n"),
        lambda: write(chance.choice(configs), f"[packs.joinery]\n{lines[0]}\n"),
        lambda: chance.choice(configs).unlink(missing_ok=True),
        lambda: (
            env.pop(name)
            if (name := chance.choice([*variables])) in env
            else env.update({name: variables[name]})
        ),
        lambda: machine.run(chance.choice(["attach", "detach"]), cwd=below, code=None),
        lambda: write(entry, read(entry) + "More."),
        lambda: git.rmdir() if git.exists() else git.mkdir(),
    ]

    def answers():
        payload = {"session_id": "one", "cwd": str(below), "tool_name": "Bash"}
        return [machine.hooks(event, payload, env) for event in ("SessionStart", "PreToolUse")]

    seen = set()
    for _ in range(40):
        chance.choice(changes)()
        replayed = answers()
        shutil.rmtree(data / "lib/methodpack/runtime/__pycache__/replays", ignore_errors=True)
        assert replayed == answers()
        seen.add(json.dumps(replayed))
    assert len(seen) >= 5


def test_the_guard_of_a_dormant_pack_is_skipped_quickly_and_returns_with_the_mode(machine):
    pack = machine.pack()
    write(pack / "pack.toml", f'name = "joinery"\n{GUARD}')
    machine.run("install", pack, "--host=claude-code", "--allow-hooks", "--mode=explicit")
    machine.hooks("PreToolUse", {"tool_name": "Bash"})
    replies, loaded = loaded_by(machine, "PreToolUse", {"tool_name": "Bash"})
    assert replies == []
    assert "typing" not in loaded
    edit(machine.home / ".config/methodpack/config.toml", "explicit", "auto")
    assert "Not now." in str(machine.hooks("PreToolUse", {"tool_name": "Bash"}))


def test_a_damaged_note_is_passed_over(machine, data):
    machine.run("install", machine.pack(), "--host=claude-code")
    first = machine.hooks(payload={"session_id": "one"})
    (note,) = data.glob("lib/**/replays/*/*")
    write(note, note.read_bytes()[:50])
    assert machine.hooks(payload={"session_id": "two"}) == first != []


def test_a_note_holds_no_copy_of_a_file(machine, data):
    machine.run("install", machine.pack(), "--host=claude-code", "--scope=project")
    write(machine.project / "methodpack.local.toml", "# https://me:hunter2@example.com/private.git\n")
    entry = machine.project / ".claude/skills/using-joinery/SKILL.md"
    entry.unlink()
    entry.symlink_to(write(machine.home / "passwords.txt", "hunter2"))
    machine.hooks(payload={"session_id": "one"})
    (note,) = data.glob("lib/**/replays/*/*")
    assert b"hunter2" not in note.read_bytes()


def test_a_copy_of_the_data_folder_does_not_replay_the_original(machine, data):
    machine.run("install", machine.pack(), "--host=claude-code")
    assert machine.hooks(payload={"session_id": "one"})
    moved = shutil.copytree(data, machine.root / "moved/methodpack")
    (moved / "cards/joinery.json").unlink()
    command = ["sh", moved / "hook", "start", "claude-code", "user", "joinery"]
    given = {"input": '{"session_id": "two"}', "cwd": machine.project, "env": machine.env}
    assert subprocess.check_output(command, text=True, **given) == ""


@pytest.mark.parametrize("scope", ["user", "project"])
def test_the_brake_starts_python_only_while_something_is_set(machine, scope):
    machine.run("install", "brake", "--host=claude-code", f"--scope={scope}")
    call = {"session_id": "one", "tool_name": "Write", "tool_input": {"content": "x" * 2**20}}
    assert loaded_by(machine, "PreToolUse", call) == loaded_by(machine, "Stop") == ([], None)
    assert loaded_by(machine, "Stop", env={"METHODPACK_USAGE": "1"})[1]
    assert loaded_by(machine, "PreToolUse", env={"METHODPACK_STATE_DIR": "~/elsewhere"})[1]
    places = locate(machine.env, str(machine.project))
    for sign in SIGNS:
        path = write(machine.root / sign(places), "")
        assert loaded_by(machine, "PreToolUse")[1]
        path.unlink()
    machine.run("brake", "on")
    assert "the brake is on" in str(machine.hooks("PreToolUse", call))
    machine.run("brake", "off")
    assert loaded_by(machine, "PreToolUse", call) == ([], None)


def test_another_pack_under_the_brakes_name_keeps_its_guard(machine):
    machine.run("install", "brake", "--host=codex")
    pack = machine.pack("brake")
    write(pack / "pack.toml", f'name = "brake"\n{GUARD}')
    machine.run("install", pack, "--host=claude-code", "--allow-hooks", "--scope=project")
    assert "Not now." in str(machine.hooks("PreToolUse", {"tool_name": "Bash"}))


@pytest.mark.parametrize(
    "words", [[], ["--why"], ["--json", "--pack", "other"], ["--pack", "Bad Name", "--status"], ["--pack"]]
)
def test_gate_check_answers_the_same_without_typer(machine, words):
    machine.run("install", machine.pack(), "--host=claude-code", "--mode=explicit")
    command = [sys.executable, "-X", "importtime", "-m", "methodpack", "gate-check", *words]
    quick = subprocess.run(command, cwd=machine.project, env=machine.env, capture_output=True, text=True)
    slow = machine.run("gate-check", *words, code=None)
    assert (quick.returncode, quick.stdout) == (slow.code, slow.out)
    assert ("typer" in quick.stderr) == (words == ["--pack"])


def test_gate_check_gives_its_reason_on_a_console_that_cannot_show_it(machine):
    write(machine.project / "methodpack.toml", 'activation_mode = "自动"')
    machine.env |= {"LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = machine.start("gate-check", "--why")
    assert process.communicate()[0].startswith("active - ")
    assert process.returncode == 0
