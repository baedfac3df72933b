"""Packages in apm's own layout: installing them, and importing them from apm."""

import json

import pytest
import yaml

from methodpack.packs.load import load
from methodpack.packs.model import Content
from methodpack.packs.tree import tree_of
from tests.foreman import write_json
from tests.machine import Machine, edit, read, skill_text, snapshot, write
from tests.other_tools import apm_install, online
from tests.test_importing import advice, left

GUARD = {"matcher": "Bash", "hooks": [{"type": "command", "command": "sh ./scripts/guard.sh ./elsewhere"}]}
KIT = {
    "apm.yml": "name: kit\nversion: 1.2.0\n",
    ".apm/skills/vise/SKILL.md": skill_text("vise", "Hold it."),
    ".apm/instructions/neat.instructions.md": "---\napplyTo: '**/*.py'\n---\nSee [it](../context/oak.md).\n",
    ".apm/instructions/sweep.instructions.md": "Sweep up.\n",
    ".apm/context/oak.md": "Oak is hard.\n",
    ".apm/prompts/check.prompt.md": "---\ninput: [board, flaw]\n---\nFind ${input:flaw} in ${input:board}.\n",
    ".apm/agents/grader.agent.md": "---\ndescription: Grades\ntools: {Read: true, Bash: false}\n---\nGo.",
    ".apm/hooks/guard.json": json.dumps({"hooks": {"PreToolUse": [GUARD]}}),
    ".apm/hooks/guard-cursor.json": json.dumps({"hooks": {"preToolUse": [{"command": "true"}]}}),
    ".apm/hooks/log.json": json.dumps(
        {"version": 1, "hooks": {"agentStop": [{"bash": "date", "timeoutSec": 5}]}}
    ),
    ".apm/hooks/scripts/guard.sh": "exit 2\n",
}
DEPLOYED = {
    ".claude/skills/vise/SKILL.md": ".apm/skills/vise/SKILL.md",
    ".claude/rules/sweep.md": ".apm/instructions/sweep.instructions.md",
    ".claude/agents/grader.md": ".apm/agents/grader.agent.md",
    ".claude/hooks/kit/scripts/guard.sh": ".apm/hooks/scripts/guard.sh",
    ".github/prompts/check.prompt.md": ".apm/prompts/check.prompt.md",
}
MERGED = {
    "matcher": "Bash",
    "hooks": [{"type": "command", "command": "sh .claude/hooks/kit/scripts/guard.sh"}],
}
MINE = {"hooks": [{"type": "command", "command": "date"}]}


@pytest.fixture
def machine(tmp_path):
    return online(Machine(tmp_path))


def loaded(files, **options):
    return load(tree_of({path: Content(text.encode()) for path, text in files.items()}), "folder", **options)


def installed_by_apm(machine):
    for path, text in KIT.items():
        write(machine.root / "kit" / path, text)
    write(machine.project / "apm.yml", "dependencies:\n  apm:\n    - mill/kit\n")
    apm_install(machine, "kit", DEPLOYED, name="kit", package_type="apm_package")
    write_json(machine.project / ".claude/settings.json", {"hooks": {"PreToolUse": [MINE, MERGED]}})
    write_json(
        machine.project / ".claude/apm-hooks.json", {"PreToolUse": [MERGED | {"_apm_source": "mill/kit"}]}
    )


def test_a_package_is_read_as_a_plugin():
    pack = loaded(KIT)
    parts = {each.key: each for each in pack.all_components}
    assert (pack.name, pack.version) == ("kit", "1.2.0")
    assert set(parts) == {"vise", "commands/check", "subagents/grader", "rules/neat", "rules/sweep"}
    assert "Find $ARGUMENTS[1] in $ARGUMENTS[0]." in parts["commands/check"].text
    assert [parts["subagents/grader"].fields[key] for key in ("tools", "disallowedTools")] == ["Read", "Bash"]
    assert [parts[f"rules/{each}"].fields["paths"] for each in ("neat", "sweep")] == [["**/*.py"], ["**"]]
    assert "(${CLAUDE_PLUGIN_ROOT}/.apm/context/oak.md)" in parts["rules/neat"].text
    assert [(each.event, *each.words) for each in pack.plugin_code.hooks] == [
        ("PreToolUse", 'sh "${CLAUDE_PLUGIN_ROOT}/.apm/hooks/scripts/guard.sh" ./elsewhere'),
        ("Stop", "date"),
    ]
    assert load(tree_of(pack.sources), "folder") == pack


def test_the_manifests_servers_come_too_and_what_cannot_is_named():
    needs = {"apm": ["mill/screws"], "mcp": ["io.example/far", {"name": "near", "command": "cat"}]}
    pack = loaded(KIT | {"apm.yml": yaml.safe_dump({"dependencies": needs})})
    assert [(each.name, each.command) for each in pack.all_servers] == [("near", ("cat",))]
    assert all(each in " ".join(pack.notes) for each in ("io.example/far", "other apm packages"))


@pytest.mark.parametrize("text", ["[]", "{", '{"hooks": 3}', '{"Stop": [3, {"hooks": 3}, {"hooks": [[]]}]}'])
def test_a_broken_file_of_hooks_costs_only_itself(text):
    assert len(loaded(KIT | {".apm/hooks/log.json": text}).plugin_code.hooks) == 1


@pytest.mark.parametrize("loader", [1, 2])
def test_an_older_pin_still_has_only_the_skills(loader):
    pack = loaded(KIT, loader=loader)
    assert (pack.name, list(pack.sources)) == ("folder", [".apm/skills/vise/SKILL.md"])


def test_a_plugins_own_manifest_decides():
    pack = loaded(KIT | {".claude-plugin/plugin.json": '{"name": "own"}'})
    assert (pack.name, pack.components, pack.plugin_code.hooks) == ("own", (), ())


def test_import_takes_every_part_from_apm_and_leaves_the_users_hook(machine):
    installed_by_apm(machine)
    before = snapshot(machine.project)
    fix = left(machine, "--scope", "project", "--host", "codex")["kit"]["fix"]
    [kit] = machine.run(*advice(fix), "--json").json["imported"]
    assert (kit["source"], kit["hosts"]) == (
        "https://github.com/mill/kit",
        ["claude-code", "codex", "copilot"],
    )
    assert not any((machine.project / each).exists() for each in (*DEPLOYED, ".claude/apm-hooks.json"))
    assert json.loads(read(machine.project / ".claude/settings.json"))["hooks"]["PreToolUse"] == [MINE]
    assert "Sweep up." in read(machine.project / ".claude/rules/kit-sweep.md")
    machine.run("sync", "--check")
    machine.run("undo")
    assert snapshot(machine.project) == before


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        (".claude/settings.json", '"Bash"', '"Edit"', "your edits of a hook"),
        (".claude/rules/sweep.md", "Sweep", "Mop", "your edits"),
        ("apm.lock.yaml", "deployments:", "mcp_config_provenance: {near: kit}\ndeployments:", "MCP servers"),
    ],
)
def test_a_package_that_would_lose_something_stays_with_apm(machine, path, old, new, reason):
    installed_by_apm(machine)
    edit(machine.project / path, old, new)
    before = snapshot(machine.project)
    assert reason in left(machine, "--scope", "project", "--allow-hooks")["kit"]["reason"]
    assert snapshot(machine.project) == before


def test_import_warns_that_a_projects_plugin_is_lost_in_subfolders(machine):
    installed_by_apm(machine)
    before, command = snapshot(machine.project), ("import", "--scope=project", "--no-hooks")
    flags = advice(left(machine, "--scope", "project")["kit"]["fix"])
    assert "--skip kit leaves it as it is" in machine.run(*flags, "--dry-run").out

    machine.run(*command, "--skip", "kit")
    assert snapshot(machine.project) == before
