"""Switching packs off for good, in any scope, and a project's hooks in its subfolders."""

import json
import subprocess

import pytest

from tests.lathe import lathe
from tests.machine import BOOTSTRAP, edit, read, skill_text, write

HOSTS = [f"--host={each}" for each in ("claude-code", "codex", "gemini", "opencode", "copilot")]
SCOPES = ("user", "project", "local")
CALL = {"session_id": "one", "tool_name": "Bash", "tool_input": {"command": "ls"}}


def settings(machine):
    files = [machine.home / ".claude/settings.json", *sorted(machine.project.glob(".claude/settings*.json"))]
    merged = {}
    for document in (json.loads(read(each)) for each in files if each.exists()):
        for key in ("skillOverrides", "enabledPlugins"):
            merged |= document.get(key, {})
    return merged


@pytest.mark.parametrize("installed", SCOPES)
@pytest.mark.parametrize("switched", SCOPES)
def test_a_pack_of_any_scope_goes_off_and_on_in_any_scope(machine, installed, switched):
    machine.git("init")
    for source in (machine.pack(), lathe(machine.root)):
        machine.run("install", source, *HOSTS, "--scope", installed)
    machine.commit()
    before = machine.snapshot()
    for pack in ("joinery", "lathe"):
        machine.run("disable", pack, "--scope", switched)
    assert (settings(machine)["glue"], settings(machine)["lathe@skills-dir"]) == ("off", False)
    assert BOOTSTRAP not in machine.gate(JOINERY_ACTIVATION_MODE="auto") + machine.run("attach").out
    assert switched == "project" or installed == switched or machine.git("diff", "--name-only") == ""
    assert switched != "local" or machine.git("status", "--porcelain") == ""
    assert [each["mode"] for each in machine.run("list", "--json").json["packs"]] == ["disabled"] * 2
    assert not [each for each in machine.findings() if each["severity"] == "error"]
    machine.run("sync", "--check")
    for pack in ("joinery", "lathe"):
        machine.run("enable", pack)
    assert machine.snapshot() == before


def test_a_project_can_have_a_pack_that_is_off_elsewhere(machine):
    machine.run("install", machine.pack(), *HOSTS)
    machine.run("disable", "joinery")
    assert machine.gate() == ""
    assert "gemini: Not enforced: listing" in machine.run("enable", "joinery", "--scope=local").out
    assert (settings(machine)["glue"], machine.gate().count(BOOTSTRAP)) == ("on", 1)
    assert "disable-model" not in read(machine.home / ".claude/skills/glue/SKILL.md")


def test_a_teammates_sync_switches_their_own_copy_and_uninstall_takes_that_away(machine):
    machine.run("install", machine.pack(), *HOSTS)
    write(machine.project / "methodpack.toml", "[packs.joinery]\nenabled = false\n")
    write(machine.project / ".gemini/settings.json", "{}")
    machine.commit()
    assert "git tracks it" in machine.run("sync").out
    assert (settings(machine)["glue"], machine.git("status", "--porcelain")) == ("off", "")
    assert "codex: Not enforced: hiding" in machine.run("status").out
    machine.run("uninstall", "joinery")
    assert sorted(each.name for each in machine.project.iterdir()) == [".gemini", ".git", "methodpack.toml"]


def test_only_the_users_own_command_takes_their_brake_off(machine):
    machine.run("install", "brake", "--host=claude-code")
    machine.run("brake", "on")
    for name in ("methodpack.toml", "methodpack.local.toml"):
        write(machine.project / name, "enabled = false\n")
    machine.run("sync")
    assert machine.hooks("PreToolUse", CALL)
    machine.run("disable", "brake", "--scope=local")
    assert not machine.hooks("PreToolUse", CALL)
    machine.run("enable", "brake")
    assert machine.hooks("PreToolUse", CALL)


def test_a_disabled_packs_server_starts_and_has_no_tools(machine):
    machine.run("install", "handoff", "--host=claude-code")
    machine.run("disable", "handoff", "--scope=local")
    (server,) = json.loads(read(machine.home / ".claude.json"))["mcpServers"].values()
    requests = [
        {"id": 1, "method": "initialize", "params": {"protocolVersion": "x"}},
        {"method": "ready"},
        {"id": 2},
    ]
    replies = subprocess.check_output(
        [server["command"], *server["args"]],
        input="\n".join(map(json.dumps, requests)),
        env=machine.env,
        cwd=machine.project,
        text=True,
    )
    first, second = (json.loads(each)["result"] for each in replies.splitlines())
    assert (first["protocolVersion"], second) == ("x", {"tools": []})


def test_several_parts_and_globs_go_at_once_and_an_edit_comes_back(machine):
    machine.run("install", lathe(machine.root), "--host=claude-code", "--host=gemini")
    edit(machine.home / ".gemini/skills/sharpen/SKILL.md", "Hone", "Strop")
    machine.run("skill", "disable", "sharpen", "lathe:subagents/*er", "rough")
    folder = machine.home / ".claude/skills/lathe"
    assert sorted(each.stem for each in folder.glob("*/*.md")) == ["inspector", "speed"]
    assert not list(machine.home.glob(".*/skills/**/sharpen"))
    assert "no skill" not in machine.run("skill", "enable", "*").text
    assert "Strop" in read(machine.home / ".gemini/skills/sharpen/SKILL.md")
    assert "unknown skill" in machine.run("skill", "disable", "sharpen", "x*", code=1).err


def test_a_narrower_scope_hides_a_skill_and_leaves_its_files(machine):
    machine.commit()
    machine.run("install", machine.pack(), *HOSTS)
    before = machine.snapshot()
    machine.run("skill", "disable", "gl*", "--scope=local")
    assert (settings(machine), machine.git("status", "--porcelain")) == ({"glue": "off"}, "")
    assert "disable-model-invocation" in read(machine.project / ".github/skills/glue/SKILL.md")
    costliest = machine.run("status", "--json").json["totals"][0]["costliest"]
    assert ("joinery glue" in costliest, "joinery measure" in costliest) == (False, True)
    machine.run("skill", "enable", "glue")
    assert machine.snapshot() == before


def in_subfolder(machine, event):
    """What Claude Code runs of the project's hooks when it is started there."""
    (folder := machine.project / "web").mkdir(exist_ok=True)
    groups = json.loads(read(machine.project / ".claude/settings.local.json"))["hooks"][event]
    return "".join(
        subprocess.check_output(
            ["sh", "-c", hook["command"]], input=json.dumps(CALL), env=machine.env, cwd=folder, text=True
        )
        for group in groups
        for hook in group["hooks"]
    )


def test_a_synced_project_has_its_gate_and_brake_in_subfolders(machine):
    machine.commit()
    for source in (machine.pack(), "brake"):
        machine.run("install", source, "--host=claude-code", "--scope=project")
    machine.commit()
    assert ".local." not in machine.git("ls-files")
    (machine.project / ".claude/settings.local.json").unlink()
    machine.run("sync", "--check")
    assert "has not been synced" in " ".join(machine.run("status").out.split())
    assert "subfolder" in machine.run("brake", "status").text
    machine.run("sync")
    machine.run("brake", "on")
    assert (in_subfolder(machine, "SessionStart").count(BOOTSTRAP), machine.gate().count(BOOTSTRAP)) == (1, 1)
    assert "deny" in in_subfolder(machine, "PreToolUse")
    assert (machine.findings(), machine.git("status", "--porcelain")) == ([], "")
    machine.run("uninstall", "--all")
    assert not (machine.project / ".claude").exists()
    assert "methodpack" not in read(machine.project / ".git/info/exclude")


def test_a_moved_checkout_still_knows_its_switches(machine):
    machine.commit()
    for source in (machine.pack(), lathe(machine.root)):
        machine.run("install", source, *HOSTS)
        machine.run("disable", source.name, "--scope=local")
    machine.project = machine.project.rename(machine.root / "moved")
    for pack in ("joinery", "lathe"):
        machine.run("enable", pack)
    assert [each for each in machine.project.rglob("*") if each.is_file() and ".git" not in each.parts] == []


def test_a_projects_own_skill_of_the_same_name_stays_listed(machine):
    machine.run("install", machine.pack(), "--host=opencode", "--host=copilot")
    write(machine.project / ".opencode/skills/glue/SKILL.md", skill_text("glue", "Ours."))
    assert "has a skill of that name" in machine.run("disable", "joinery", "--scope=local").out
    assert '"glue"' not in read(machine.project / ".opencode/opencode.json")
    assert not [each for each in machine.findings() if each["host"] == "copilot"]


def test_switches_follow_an_upgrade_and_an_uninstall_names_the_other_projects(machine):
    machine.commit()
    machine.run("install", machine.pack(), "--host=claude-code")
    write(
        machine.project / "methodpack.local.toml",
        '[packs.joinery]\ndisabled-skills = ["joinery:s*", "nope"]\n',
    )
    machine.pack(saw="Teeth.")
    machine.run("upgrade")
    assert settings(machine) == {"saw": "off"}
    assert ["'nope'" in each["detail"] for each in machine.findings()] == [True]
    machine.run("disable", "joinery", cwd=machine.home)
    assert "shop still has switches" in machine.run("uninstall", "joinery@stall", cwd=machine.home).out
    machine.run("sync")
    assert settings(machine) == {}
    assert "disabled" not in machine.run("install", machine.pack(), "--host=claude-code").out


@pytest.mark.parametrize("deleted", ["glue/SKILL.md", "glue", "using-joinery/SKILL.md"])
def test_a_skill_whose_files_were_deleted_can_be_disabled(machine, deleted):
    source = machine.pack()
    write(source / "skills/glue/notes.md", "Hide glue.")
    machine.run("install", source, *HOSTS)
    (machine.home / ".claude/skills" / deleted).rename(machine.root / "bin")
    name = deleted.partition("/")[0]
    machine.run("skill", "disable", name)
    assert not list(machine.home.glob(f".*/skills/{name}"))


def test_disabling_a_skill_blames_no_edit_for_another_fault(machine):
    machine.run("install", machine.pack(), "--host=claude-code")
    write(machine.home / ".claude/settings.json", "{")
    error = machine.run("skill", "disable", "glue", code=1).err
    assert "invalid JSON" in error and "edits" not in error


def test_a_pack_that_cannot_be_had_keeps_its_personal_hooks_out_of_git(machine):
    machine.commit()
    machine.run("install", machine.pack(), "--host=claude-code", "--scope=project")
    edit(machine.project / "methodpack.toml", '"claude-code"', '"claude-coed"')
    machine.run("install", "brake", "--host=codex", "--scope=project", code=None)
    assert "joinery" in read(machine.project / ".claude/settings.local.json")
    assert ".local." not in machine.git("status", "--porcelain", "-uall")


def test_a_removed_worktree_stops_hiding_files_from_git(machine):
    machine.commit()
    machine.run("install", machine.pack(), "--host=codex")
    for name in ("gone", "Kept.2"):
        machine.git("worktree", "add", machine.root / name)
        machine.run("disable", "joinery", "--scope=local", cwd=machine.root / name)
    exclude = machine.project / ".git/info/exclude"
    edit(exclude, "# methodpack:local-gone:end", "/mine\n# methodpack:local-gone:end")
    machine.git("worktree", "remove", machine.root / "gone")
    machine.run("sync", "--check")
    exclude.chmod(0o444)  # Tidying is no reason for a sync to fail.
    machine.run("sync")
    exclude.chmod(0o644)
    machine.run("sync")
    assert "gone" not in read(exclude) and "/mine\n" in read(exclude)
    assert machine.git("status", "--porcelain", cwd=machine.root / "Kept.2") == ""
    machine.run("enable", "joinery", cwd=machine.root / "Kept.2")
    assert "methodpack" not in read(exclude)


def test_an_uninstall_names_no_project_that_is_gone(machine):
    machine.run("install", machine.pack(), "--host=claude-code")
    machine.run("disable", "joinery", "--scope=local")
    machine.project.rename(machine.root / "bin")
    assert "switches" not in machine.run("uninstall", "joinery", cwd=machine.home).out


def test_the_switches_of_a_host_go_when_the_pack_leaves_it(machine):
    machine.run("install", machine.pack(), "--host=claude-code", "--host=opencode")
    machine.run("disable", "joinery", "--scope=local")
    machine.run("uninstall", "joinery", "--host=opencode")
    assert (settings(machine)["glue"], (machine.project / ".opencode").exists()) == ("off", False)
