"""A project that the release installed a pack into, cloned onto a machine with an empty home."""

import json

import pytest

from tests.machine import BOOTSTRAP, edit, read, snapshot, write
from tests.released.samples import unpack


@pytest.fixture
def clone(tmp_path):
    machine = unpack("project", tmp_path)
    machine.commit()
    return machine


def changes(machine):
    """Return what differs from the commit, ignored and untracked files included."""
    lines = machine.git("status", "--porcelain", "--ignored", "--untracked-files=all").splitlines()
    return [each for each in lines if each != "!! .claude/settings.local.json"]  # The hooks for subfolders.


def denials(machine):
    replies = machine.hooks("PreToolUse", {"tool_name": "Saw"})
    return [reply["hookSpecificOutput"]["permissionDecisionReason"] for reply in replies]


@pytest.mark.parametrize("flags", [[], ["--frozen"]])
def test_the_check_passes_and_writes_nothing(clone, flags):
    assert clone.run("sync", "--check", "--json", *flags).json["drift"] == []
    assert (changes(clone), snapshot(clone.home)) == ([], {})


@pytest.mark.parametrize("flags", [[], ["--frozen"]])
def test_sync_leaves_every_committed_file_and_brings_the_hooks_to_life(clone, flags):
    assert (denials(clone), clone.gate()) == ([], "")
    clone.run("sync", *flags, code=1)
    clone.run("sync", "--allow-hooks", *flags)
    assert changes(clone) == []
    assert (denials(clone), clone.gate().count(BOOTSTRAP)) == (["No saws."], 1)
    (pack,) = clone.run("status", "--json").json["packs"]
    assert (pack["name"], pack["version"][:5], len(pack["skills"])) == ("joinery", "1.0.0", 3)
    clone.run("doctor")
    clone.run("sync", "--check", "--frozen")


def test_an_upgrade_merges_an_edit(clone):
    clone.run("sync", "--frozen", "--allow-hooks")
    skill = clone.project / ".claude/skills/measure/SKILL.md"
    edit(skill, "Step 1.", "Mine.")
    edit(clone.project / "packs/joinery/skills/measure/SKILL.md", "Step 6.", "Theirs.")
    clone.run("upgrade", "--allow-hooks")
    assert "Mine." in read(skill) and "Theirs." in read(skill)
    assert denials(clone) == ["No saws."]


def test_uninstall_leaves_only_the_teams_own_files(clone):
    source = snapshot(clone.project / "packs")
    clone.run("sync", "--frozen", "--allow-hooks")
    clone.run("uninstall", "joinery")
    assert {path.name for path in clone.project.iterdir()} == {".git", "CLAUDE.md", "packs"}
    assert read(clone.project / "CLAUDE.md") == "The team's rules.\n"
    assert snapshot(clone.project / "packs") == source


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("aegis", "516850b654766ce35716ae607e0dc48a0ab3b750b950578699e04af4b213c9f5"),
        ("brake", "15bfc3495a20a17f9602e139fe40bc66646e74d5f732f2bb5a778023e2df144f"),
        ("handoff", "e27249ee14ad5fde4310637d2437395b33716acd46bdbbe224300910d28b5ca8"),
    ],
)
def test_a_new_machine_has_each_bundled_pack_as_the_release_pinned_it(machine, name, content):
    write(
        machine.project / "methodpack.toml", f'[packs.{name}]\nsource = "{name}"\nhosts = ["claude-code"]\n'
    )
    pin = {"hash": f"sha256:{content}", "source": name, "version": "1.0.0"}
    lock = write(machine.project / "methodpack.lock", text := json.dumps({"format": 1, "packs": {name: pin}}))

    for command in (["sync", "--frozen"], ["sync"], ["sync", "--check"]):
        machine.run(*command)
    assert read(lock) == text
