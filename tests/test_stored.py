"""What released versions stored must open whole. Each folder in tests/stored is one such state."""

import json
import subprocess
from pathlib import Path

import pytest

from methodpack.runtime import activation, gate, pack_code, start_context
from methodpack.runtime.places import locate
from tests.machine import BOOTSTRAP, edit, numbered, read, write
from tests.released.samples import unpack

SAMPLES = Path(__file__).with_name("stored")
CALL = {"session_id": "one", "tool_name": "Bash", "tool_input": {"command": "ls"}}


@pytest.fixture
def stored(tmp_path):
    return unpack("1", tmp_path, SAMPLES)


@pytest.fixture
def plugins(tmp_path):
    """The sample has no launcher, which a sync puts back without asking about any code."""
    machine = unpack("plugins", tmp_path, SAMPLES)
    stall = (machine.home / "stall").rename(tmp_path / "away")
    machine.run("sync", "--scope=user", "--frozen")
    stall.rename(machine.home / "stall")
    return machine


def test_config_locks_snapshots_and_the_marker_open_without_the_source(stored):
    status = stored.run("status", "--json").json
    assert [(each["scope"], each["version"][:5], len(each["skills"])) for each in status["packs"]] == [
        ("user", "1.0.0", 2),
        ("project", "1.0.0", 2),
    ]
    assert (status["label"], status["packs"][0]["reason"]) == ("review", "auto from attach marker")


def test_cards_and_allowed_code_open_in_todays_runtime(stored):
    places = locate(stored.env, str(stored.project))
    cards = gate.read_cards(places, "joinery")
    text = gate.due(places, cards, "user", "claude-code")
    assert (list(cards), text.count(BOOTSTRAP)) == (["user", "project"], 1)
    assert text.endswith("joinery mode: auto; wood: oak")
    assert pack_code.manifest(places, cards["user"])["hooks"][0]["event"] == "before-tool"


def test_the_history_can_be_undone(stored):
    assert "methodpack attach review" in stored.run("undo").out
    stored.run("gate-check", code=1)


def test_receipts_still_merge_and_uninstall(stored):
    skill = stored.home / ".claude/skills/measure/SKILL.md"
    edit(skill, "Step 1.", "Mine.")
    stored.pack(measure=numbered(13))
    stored.run("upgrade")
    assert "Mine." in read(skill) and "Step 12." in read(skill)
    for scope in ("user", "project"):
        stored.run("uninstall", "joinery", "--scope", scope)
    assert read(stored.home / ".claude/CLAUDE.md") == "Mine.\n"
    assert read(stored.home / ".claude/settings.json") == '{ "model": "x" }\n'
    assert list(stored.project.iterdir()) == []


@pytest.mark.parametrize(
    "name", [".config/methodpack/packs.lock", ".local/state/methodpack/receipts/user.json"]
)
def test_a_newer_format_is_refused(stored, name):
    write(stored.home / name, '{"format": 2}')
    assert "newer methodpack" in stored.run("sync", "--scope", "user", code=1).err


def test_a_plugins_committed_files_stay_as_they_are(plugins):
    committed = plugins.snapshot()
    plugins.run("sync", "--scope=project", "--frozen", "--allow-hooks")
    assert plugins.snapshot() == committed


def test_a_plugins_receipt_and_pins_still_merge_and_uninstall(plugins):
    command = plugins.home / ".gemini/commands/kiln/fire.toml"
    edit(command, "Step 1.", "Mine.")
    edit(plugins.home / "stall/kiln/commands/fire.md", "Step 6.", "Theirs.")
    plugins.run("upgrade", "kiln")
    assert "Mine." in read(command) and "Theirs." in read(command)
    assert "needed by kiln" in plugins.run("uninstall", "fan", code=1).err
    plugins.run("resolve", command, "--take-new")
    plugins.run("uninstall", "--all")
    assert read(plugins.home / ".claude/CLAUDE.md") == "Mine.\n"
    assert read(plugins.home / ".claude/settings.json") == '{ "model": "x" }\n'
    assert not [*plugins.home.glob(".gemini"), *plugins.project.glob(".*")]


def test_a_plugins_card_finds_its_files_without_the_receipt_and_the_source(plugins):
    for receipt in plugins.home.glob(".local/state/methodpack/receipts/*-project.json"):
        receipt.unlink()
    (plugins.project / "saw").rename(plugins.root / "away")
    plugins.run("uninstall", "saw")
    assert not [*plugins.project.rglob("*saw*")]


def answer(machine, scope, pack, event, payload):
    """Return what one of a plugin's own hooks prints when Claude Code starts it."""
    top = machine.home if scope == "user" else machine.project
    (group,) = json.loads(read(top / f".claude/skills/{pack}/hooks/hooks.json"))["hooks"][event]
    command = ["sh", "-c", group["hooks"][0]["command"]]
    options = {"input": json.dumps(payload), "env": machine.env, "cwd": machine.project, "text": True}
    return subprocess.check_output(command, **options)


def test_a_plugins_allowed_code_runs(plugins):
    plugins.run("attach")
    assert "The kiln is hot." in answer(plugins, "user", "kiln", "PreToolUse", CALL)


def test_a_conversation_is_not_told_again_of_code_that_awaits_consent(plugins):
    assert answer(plugins, "project", "saw", "PreToolUse", CALL) == ""
    assert "not allowed" in answer(plugins, "project", "saw", "PreToolUse", CALL | {"session_id": "two"})


def test_only_the_conversation_that_was_told_of_an_attach_hears_of_its_end(plugins):
    first, second = (str(plugins.hooks("UserPromptSubmit", {"session_id": each})) for each in ("one", "two"))
    assert "kiln mode: explicit" in first and "kiln" not in second


def test_the_marker_shows_that_the_user_disabled_a_pack(plugins):
    places = locate(plugins.env, str(plugins.project))
    assert activation.silences(places, "fan", "user")
    next(plugins.home.glob(".local/state/methodpack/disabled/*")).unlink()
    assert not activation.silences(places, "fan", "user")


def test_what_a_start_hook_said_before_an_upgrade_of_methodpack_still_arrives(machine):
    places = locate(machine.env, str(machine.project))
    write(Path(places.state, "start-context/ee4c360592eb93a390f83c720938e469"), "The kiln is hot.")
    event = {"event": "prompt", "pack": "kiln", "host": "kimi-code", "session": "one", "cwd": "/shop"}

    assert start_context.relayed(places, event, []) == [{"context": "The kiln is hot."}]
