"""No file of a project crashes, stalls or switches off a gate, a guard or a brake of the user's."""

import json
import os
import re
import shutil
import subprocess

import pytest

from methodpack.errors import Refusal
from methodpack.runtime.files import parse_toml
from tests.machine import BOOTSTRAP, Machine, read, write
from tests.terminal import in_terminal

PACKS = ("brake", "joinery")
CONFIGS = ("methodpack.toml", "methodpack.local.toml")
CARDS = [f".methodpack/{pack}{kind}.json" for pack in PACKS for kind in ("", ".local")]


def huge(path):
    write(path, "")
    os.truncate(path, 2**27)


ODD_FILES = {
    "huge": huge,
    "folder": lambda path: path.mkdir(),
    "pipe": os.mkfifo,
    "loop": lambda path: path.symlink_to(path.name),
    "dangling": lambda path: path.symlink_to("nowhere"),
    "link-to-pipe": lambda path: (os.mkfifo(f"{path}.pipe"), path.symlink_to(f"{path.name}.pipe")),
    "binary": lambda path: write(path, b"\xff\0\xfe"),
}
ODD_CARDS = {
    "brackets": "[" * 2000,
    "objects": '{"hosts":' * 2000,
    "null": "null",
    "digits": '{"format": ' + "1" * 5000 + "}",
    "no-hosts": '{"format": 1, "hosts": {}}',
    "empty-host": '{"format": 1, "hosts": {"claude-code": {}, "codex": {}}}',
    "null-host": '{"format": 1, "hosts": {"claude-code": null}}',
    "empty-hooks": '{"format": 1, "hosts": {"claude-code": {"block": [], "hooks": {}}}}',
    "conflict": "<<<<<<< ours\n{}\n=======\n",
}
DEEP_TOML = {
    "array": "a = " + "[" * 600 + "]" * 600,
    "array-that-parses": "a = " + "[" * 200 + "]" * 200,
    "table": "a = " + "{a = " * 600 + "1" + "}" * 600,
    "key": "activation_mode" + ".a" * 50_000 + " = 1",
    "quoted-key": "a = {" + '"a" . ' * 30_000 + "a = 1}",
    "header": "\ufeff[" + "a." * 50_000 + "a]",
}
ODD_CONFIGS = {
    **DEEP_TOML,
    "long": "".join(f"key{number} = 1\n" for number in range(100_000)),
    "digits": "activation_mode = " + "1" * 5000,
    "hex": "activation_mode = 0x" + "f" * 5000,
    "own-brake": '[packs.brake]\nsource = "brake"\nhosts = ["claude-code"]',
    "types": "activation_mode = [1]\npacks = 3",
}


@pytest.fixture(scope="module")
def braked_home(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("braked"))
    pack = machine.pack()
    hook = """[[hooks]]\nevent = "before-tool"\ncommand = ["sh", "-c", 'echo "{\\"deny\\": \\"No.\\"}"']\n"""
    write(pack / "pack.toml", hook)
    for source in (pack, "brake"):
        machine.run("install", source, "--host", "claude-code", "--allow-hooks")
    machine.run("brake", "on")
    return machine.home


@pytest.fixture
def clone(tmp_path, braked_home):
    machine = Machine(tmp_path, home=braked_home)
    (machine.project / ".methodpack").mkdir()
    return machine


def denials(machine):
    replies = machine.hooks("PreToolUse", {"tool_name": "Bash"})
    return sorted(reply["hookSpecificOutput"]["permissionDecisionReason"][:7] for reply in replies)


def assert_all_hold(machine):
    assert denials(machine) == ["No.", "Stopped"]
    assert machine.gate().count(BOOTSTRAP) == 1
    assert machine.run("brake", "status", "--json").json["hosts"] == ["claude-code"]
    assert "Hosts that obey: claude-code." in machine.run("brake", "on").out


@pytest.mark.parametrize("names", [CARDS, CONFIGS], ids=["cards", "configs"])
@pytest.mark.parametrize("kind", ODD_FILES)
def test_a_file_of_any_type(clone, names, kind):
    for name in names:
        ODD_FILES[kind](clone.project / name)
    assert_all_hold(clone)


@pytest.mark.parametrize("kind", ODD_CARDS)
def test_a_card_of_any_shape(clone, kind):
    for name in CARDS:
        write(clone.project / name, ODD_CARDS[kind])
    assert_all_hold(clone)
    assert ".methodpack/brake.json: the card is damaged" in clone.run("brake", "status").out


@pytest.mark.parametrize("kind", ODD_CONFIGS)
def test_a_config_of_any_shape(clone, kind):
    for name in CONFIGS:
        write(clone.project / name, ODD_CONFIGS[kind])
    assert_all_hold(clone)


def test_a_whole_card_that_has_no_events_and_no_code(clone):
    for pack in PACKS:
        card = json.loads(read(clone.home / f".local/share/methodpack/cards/{pack}.json"))
        card["hosts"]["claude-code"]["hooks"]["events"] = {}
        write(clone.project / f".methodpack/{pack}.json", json.dumps(card | {"code": ""}))
    assert_all_hold(clone)


def test_the_hosts_own_switch_in_a_project_is_reported(clone):
    write(clone.project / ".claude/settings.json", '{"disableAllHooks": true}')
    assert "claude-code may not stop" in clone.run("brake", "on", code=1).out


def test_a_file_in_place_of_the_folder_of_cards(clone):
    shutil.rmtree(clone.project / ".methodpack")
    write(clone.project / ".methodpack", "")
    assert_all_hold(clone)


@pytest.mark.parametrize("name", CONFIGS)
def test_a_valid_mode_still_counts_but_never_for_the_brake(clone, name):
    (clone.project / name).symlink_to(write(clone.root / "shared.toml", 'activation_mode = "explicit"\n'))
    assert (denials(clone), BOOTSTRAP in clone.gate()) == (["Stopped"], False)


@pytest.mark.parametrize(
    "change",
    [{"pack": "sawing"}, {}, {"pack": "sawing", "code": "sawing-0/../{code}"}],
    ids=["own-name", "other-name", "path"],
)
def test_a_card_cannot_run_the_code_of_another_pack(clone, change):
    data = clone.home / ".local/share/methodpack"
    card = json.loads(read(data / "cards/joinery.json"))
    card |= {key: value.format(code=card["code"]) for key, value in change.items()}
    write(clone.project / ".methodpack/sawing.json", json.dumps(card))
    command = ["/bin/sh", data / "hook", "before-tool", "claude-code", "project", "sawing"]
    done = subprocess.run(command, input=b"{}", cwd=clone.project, env=clone.env, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"sawing.json: the card names another pack" in done.stderr


@pytest.mark.parametrize("kind", DEEP_TOML)
def test_deep_toml_is_refused_by_the_files_name(machine, kind):
    write(machine.project / "methodpack.toml", DEEP_TOML[kind])
    assert re.search(r"methodpack.toml(:1)?: nested too deeply", machine.run("sync", code=1).err)
    write(machine.pack() / "pack.toml", DEEP_TOML[kind])
    (problem,) = machine.run("pack", "check", machine.pack(), "--json", code=1).json["problems"]
    assert "pack.toml" in str(problem) and "nested too deeply" in str(problem)


def test_toml_up_to_the_limit_and_text_full_of_dots_are_read():
    prose = "One. Two words. " * 200
    assert parse_toml(f'a = "{prose}"\nb = [{"1.5, " * 200}]\n' + "c." * 99 + "c = 1")["a"] == prose
    with pytest.raises(Refusal, match="100 levels"):
        parse_toml("c." * 100 + "c = 1")


@pytest.mark.parametrize("command", ["doctor", "activation-mode", "gate-check --why", "pack check"])
def test_a_repository_cannot_drive_the_terminal(machine, command):
    write(machine.project / "methodpack.toml", r'activation_mode = "\u001b]0;title\u0007"')
    write(machine.project / "pack.toml", r'skills = ["\u001b]0;title\u0007"]')
    (screen,) = in_terminal(machine, command.split())[1]
    assert "]0;title" in screen
    assert "\x1b]" not in screen
