"""`import`, and noticing a pack that a host has installed by itself."""

import json
import os
import re
import shlex
import shutil

import pytest
import yaml

from methodpack.importing.history import has_hash
from methodpack.packs.model import Content
from tests.interruptions import at_write, killed
from tests.machine import Machine, edit, read, skill_text, snapshot, write
from tests.other_tools import (
    apm_install,
    by_hand,
    claude_install,
    lived_in,
    merge_json,
    online,
    publish,
    shelf,
    skills_add,
    timber,
)
from tests.terminal import in_terminal

CODEX = ("--host", "codex")
PROJECT = ("--scope", "project")


@pytest.fixture
def machine(tmp_path):
    return online(Machine(tmp_path))


def skills(top, host=".codex"):
    return sorted(path.parent.name for path in top.glob(f"{host}/skills/**/SKILL.md"))


def switches(machine):
    return json.loads(read(machine.home / ".claude/settings.json"))["enabledPlugins"]


def left(machine, *arguments):
    return {each["name"]: each for each in machine.run("import", "--json", *arguments, code=1).json["left"]}


def advice(text):
    return shlex.split(re.search("`methodpack ([^`]+)`", text)[1])


def test_everything_moves_over_once_and_one_undo_puts_it_back(machine):
    before = lived_in(machine).snapshot()
    planned = machine.run("import", *CODEX, "--dry-run", "--json").json
    assert "skills saw, drill" in machine.run("import", *CODEX, "--dry-run").out
    assert machine.snapshot(ours=True) == before
    done = machine.run("import", *CODEX, "--json").json
    assert done == planned | {"dry_run": False}
    assert {each["name"]: (each["pack"], each["source"], each["edits"]) for each in done["imported"]} == {
        "timber": ("", "https://github.com/mill/timber", []),
        "oak": ("oak", "https://github.com/mill/timber", ["skills/season/SKILL.md"]),
        "joinery": ("joinery", "https://github.com/mill/timber", []),
        "saw": ("tools", "https://github.com/mill/tools", ["skills/saw/SKILL.md"]),
        "drill": ("tools", "https://github.com/mill/tools", []),
        "sanding": ("my-skills", "~/.config/methodpack/my-skills", []),
    }
    assert skills(machine.home, ".claude") == ["drill", "sanding", "saw", "season", "using-joinery"]
    assert skills(machine.home) == ["drill", "oak-fell", "sanding", "saw", "season", "using-joinery"]
    assert skills(machine.home, ".agents") == []
    assert all(
        "My own step." in read(machine.home / f".codex/skills/{each}/SKILL.md") for each in ("saw", "season")
    )
    assert os.access(machine.home / ".codex/skills/sanding/scripts/grit.sh", os.X_OK)
    assert switches(machine) == {}
    assert json.loads(read(machine.home / ".agents/.skill-lock.json")) == {"version": 3, "skills": {}}
    assert machine.findings() == []
    after = machine.snapshot(ours=True)
    assert "nothing to import" in machine.run("import").out
    assert "Nothing to change" in machine.run("sync").out
    assert machine.snapshot(ours=True) == after
    machine.run("undo")
    assert machine.snapshot() == before
    assert not (machine.home / ".config/methodpack").exists()


def test_a_second_home_is_rebuilt_from_the_config_folder(machine):
    lived_in(machine).run("import", *CODEX)
    second = online(Machine(machine.root, home=machine.root / "laptop"))
    shutil.copytree(machine.home / ".config/methodpack", second.home / ".config/methodpack")
    config = snapshot(second.home / ".config")
    machine.home.rename(machine.root / "gone")
    second.run("sync", "--frozen")
    assert snapshot(second.home / ".config") == config
    for host in (".claude/skills", ".codex/skills"):
        first, again = (
            {path.relative_to(home): entry for path, entry in snapshot(home / host).items()}
            for home in (machine.root / "gone", second.home)
        )
        assert first == again


def test_a_plugin_stays_at_its_version_and_its_edit_merges_on_upgrade(machine):
    lived_in(machine)
    edit(machine.root / "timber/oak/skills/season/SKILL.md", "Step 9.", "Theirs.")
    publish(machine, machine.root / "timber")
    machine.run("import", "oak")
    season = machine.home / ".claude/skills/oak/skills/season/SKILL.md"
    assert ("My own step." in read(season), "Theirs." in read(season)) == (True, False)
    assert switches(machine) == {"joinery@timber": True}
    machine.run("upgrade")
    assert ("My own step." in read(season), "Theirs." in read(season)) == (True, True)


def test_a_plugin_of_another_repository_is_pinned_there_and_a_deleted_part_stays_away(machine):
    shutil.copytree(timber(machine) / "oak", own := machine.root / "oak")
    edit(
        machine.root / "timber/.claude-plugin/marketplace.json",
        '"./oak"',
        '{"source": "github", "repo": "mill/oak"}',
    )
    (claude_install(machine, "oak", own) / "commands/fell.md").unlink()
    edit(own / "agents/grader.md", "knots", "rings")
    publish(machine, own)
    machine.run("import")
    assert "knots" in read(machine.home / ".claude/skills/oak/agents/grader.md")
    assert not (machine.home / ".claude/skills/oak/commands/fell.md").exists()


@pytest.mark.parametrize("commit", ["", "0" * 40])
def test_without_its_commit_only_files_written_since_count_as_edits(machine, commit):
    top = timber(machine)
    cache = claude_install(machine, "oak", gitCommitSha=commit)
    for path in cache.rglob("*"):
        os.utime(path, (0, 0))
    edit(cache / "commands/fell.md", "Shout", "Whistle")
    edit(top / "oak/agents/grader.md", "knots", "rings")
    publish(machine, top)
    assert "nothing tells which version" in machine.run("import").out
    assert "rings" in read(machine.home / ".claude/skills/oak/agents/grader.md")
    assert "Whistle" in read(machine.home / ".claude/skills/oak/commands/fell.md")


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_skill_that_changed_at_its_source_keeps_only_what_the_user_changed(machine, scope):
    top, source = machine.home if scope == "user" else machine.project, shelf(machine)
    if scope == "user":
        write(source / "skills/saw/metadata.json", "{}")
    for name, step in {"saw": "Step 1.", "drill": "", "rasp": "Step 9."}.items():
        copy = skills_add(machine, name, scope=scope)
        if step:
            edit(copy / "SKILL.md", step, "Mine.")
        edit(source / f"skills/{name}/SKILL.md", "Step 9.", "Theirs.")
    write(top / ".agents/skills/saw/notes.md", "Teeth.")
    publish(machine, source)
    done = machine.run("import", "--scope", scope, "--json").json
    texts = {name: read(top / f".claude/skills/{name}/SKILL.md") for name in ("saw", "drill", "rasp")}
    assert {name: ("Mine." in text, "Theirs." in text) for name, text in texts.items()} == {
        "saw": (True, True),
        "drill": (False, True),
        "rasp": (True, False),
    }
    assert read(top / ".claude/skills/saw/notes.md") == "Teeth."
    [conflict] = done["conflicts"]
    machine.run("resolve", conflict, "--take-new")
    assert "Theirs." in read(top / ".claude/skills/rasp/SKILL.md")


def test_the_hash_of_a_real_lock_file_is_reproduced():
    text = b"---\nname: saw\ndescription: Use for saw\n---\n\nOne.\nTwo.\nThree.\n"
    files = {"SKILL.md": text, "metadata.json": b"{}\n", "refs/a-b.md": b"a\n", "refs/a_b.md": b"a\n"}
    recorded = "2e7ed570cc7871bb3102db346cbc3094c7f24819b6f58c8cae43c2417a7685b2"  # By skills 1.7.4.
    assert has_hash({name: Content(data) for name, data in files.items()}, recorded)


def test_loose_skills_of_a_plugin_keep_their_names_and_bring_no_more(machine):
    source = shelf(machine)
    write(source / ".claude-plugin/plugin.json", '{"name": "tools"}')
    write(source / "commands/oil.md", "Oil it.")
    skills_add(machine, "saw")
    machine.run("import")
    skills_add(machine, "drill")
    machine.run("import")
    machine.run("upgrade")
    assert sorted(os.listdir(machine.home / ".claude/skills")) == ["drill", "saw"]


def test_a_repository_with_a_vague_or_taken_name_is_named_after_its_owner(machine):
    machine.run("install", machine.pack("bench"), "--name", "tools", "--host", "claude-code")
    for repository, name in {"skills": "awl", "tools": "saw"}.items():
        shelf(machine, repository, [name])
        skills_add(machine, name, repository)
    imported = machine.run("import", "--json").json["imported"]
    assert [each["pack"] for each in imported] == ["mill-skills", "mill-tools"]


def test_every_agent_that_had_a_skill_still_has_it(machine):
    shelf(machine)
    skills_add(machine, "saw")
    (unknown := machine.home / ".newagent/skills").mkdir(parents=True)
    (unknown / "saw").symlink_to("../../.agents/skills/saw")
    machine.run("import", "--host", "hermes")
    assert all(
        (machine.home / each / "skills/saw/SKILL.md").exists() for each in (".newagent", ".claude", ".hermes")
    )


def test_hand_made_skills_gather_in_one_pack_and_a_linked_one_keeps_its_folder(machine):
    by_hand(machine, "sanding")
    by_hand(machine, "sanding", ".codex/skills")
    write(machine.home / ".codex/skills/.system/own/SKILL.md", skill_text("own", "The host's."))
    kept = by_hand(machine, "waxing", "dotfiles/skills")
    (machine.home / ".claude/skills/waxing").symlink_to(kept)
    machine.run("import")
    write(by_hand(machine, "oiling") / "__pycache__/x.pyc", "")
    machine.run("import")
    assert skills(machine.home) == ["oiling", "own", "sanding", "waxing"]
    assert 'source = "~/dotfiles/skills"' in read(machine.home / ".config/methodpack/packs.toml")
    for path in (kept, machine.home / ".config/methodpack/my-skills/skills/oiling"):
        edit(path / "SKILL.md", "grain", "cloth")
    machine.run("upgrade")
    assert all(
        "cloth" in read(machine.home / f".codex/skills/{each}/SKILL.md") for each in ("oiling", "waxing")
    )


def test_what_cannot_move_is_named_and_untouched_and_the_rest_moves(machine):
    lived_in(machine)
    write(machine.home / ".claude/plugins/cache/timber/joinery/1.0.0/hooks/mine.sh", "true")
    write(by_hand(machine, "cloned") / ".git/HEAD", "ref")
    write(by_hand(machine, "keyed") / ".env", "KEY=1")
    (by_hand(machine, "linking") / "data").symlink_to(machine.root)
    edit(by_hand(machine, "twofold") / "SKILL.md", "grain", "knots")
    by_hand(machine, "twofold", ".codex/skills")
    write(by_hand(machine, "hiding") / "SKILL.md", skill_text("hiding", "Text \u202e reversed."))
    edit(by_hand(machine, "second") / "SKILL.md", "name: second", "name: sanding")
    by_hand(machine, "inner", ".claude/skills/bundle/skills")
    shelf(machine, "gone", ["awl"])
    skills_add(machine, "awl", "gone")
    shutil.rmtree(machine.root / "gone")
    before = machine.snapshot()
    found = left(machine)
    reasons = {
        "joinery": "hooks/mine.sh",
        "cloned": ".git",
        "keyed": "secrets",
        "linking": "is a link",
        "twofold": "differ",
        "hiding": "hiding/SKILL.md",
        "second": "sanding",
        "bundle": "whole pack",
        "awl": "mill/gone",
    }
    assert {name: reasons.get(name, "?") in each["reason"] for name, each in found.items()} == dict.fromkeys(
        reasons, True
    )
    after = machine.snapshot()
    assert all(after.get(path) == entry for path, entry in before.items() if reasons.keys() & path.parts)
    assert switches(machine) == {"joinery@timber": True}
    assert {"saw", "drill", "season"} <= set(skills(machine.home))
    assert "Not imported: cloned" in machine.run("import", code=1).out
    (machine.home / ".claude/skills/cloned").rename(machine.root / "cloned")
    machine.run("install", machine.root / "cloned")


@pytest.mark.parametrize("flag", ["--allow-hooks", "--no-hooks"])
def test_code_needs_consent_and_holds_back_only_its_plugin_and_what_that_needs(machine, flag):
    top = timber(machine)
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo done"}]}]}}
    write(top / "oak/hooks/hooks.json", json.dumps(hooks))
    merge_json(top / "oak/.claude-plugin/plugin.json", "", dependencies=["joinery"])
    claude_install(machine, "oak")
    claude_install(machine, "joinery")
    by_hand(machine, "sanding")
    assert {name: "--allow-hooks" in each["fix"] for name, each in left(machine).items()} == {
        "oak": True,
        "joinery": True,
    }
    assert skills(machine.home, ".claude") == ["sanding"]
    assert "echo done" in machine.run("import", "--allow-hooks", "--dry-run").out
    machine.run("import", flag)
    assert not any(switches(machine).values())
    assert (machine.home / ".claude/skills/oak/hooks/hooks.json").exists() == (flag == "--allow-hooks")


@pytest.mark.parametrize("text", ["{", "[1]", '{"skills": {"saw": {"source": 1}}}'])
def test_a_broken_lock_file_does_not_make_its_skills_pass_for_hand_made(machine, text):
    write(lived_in(machine).home / ".agents/.skill-lock.json", text)
    assert list(left(machine)) == [".skill-lock.json"]
    assert (skills(machine.home, ".agents"), any(switches(machine).values())) == (["drill", "saw"], False)


def test_files_as_editors_save_them_keep_their_form(machine):
    lived_in(machine)
    paths = [machine.home / each for each in (".claude/settings.json", ".agents/.skill-lock.json")]
    for path in (*paths, machine.home / ".agents/skills/drill/SKILL.md"):
        write(path, "\ufeff" * (path in paths) + read(path).replace("\n", "\r\n"))
    imported = machine.run("import", "--json").json["imported"]
    assert [each["name"] for each in imported if each["edits"]] == ["saw", "oak"]
    assert all(
        read(path).startswith("\ufeff") and "\n" not in read(path).replace("\r\n", "") for path in paths
    )


def test_names_choose_and_skip(machine):
    lived_in(machine)
    assert "Did you mean 'sanding'" in machine.run("import", "sandin", code=1).err
    assert "unknown host" in machine.run("import", "--host", "codx", code=1).err
    machine.run("import", *CODEX, "--skip", "saw", "--skip", "oak")
    assert (skills(machine.home, ".agents"), switches(machine)["oak@timber"]) == (["saw"], True)


def test_apm_packages_move_and_leave_its_manifest_and_lock(machine):
    manifest = "name: shop\ndependencies:\n  apm:\n    # Ours\n    - mill/kit\n    - mill/tools#main\n"
    write(
        machine.project / "apm.yml",
        f"{manifest}    - git: https://github.com/mill/oak.git\n    - mill/later\n",
    )
    shelf(machine)
    apm_install(
        machine,
        "tools",
        {f"{each}/skills/saw/SKILL.md": "skills/saw/SKILL.md" for each in (".claude", ".agents")},
        resolved_ref="main",
    )
    shutil.copytree(timber(machine) / "oak", machine.root / "oak")
    deployed = {
        f".claude/{each}": each for each in ("commands/fell.md", "agents/grader.md", "skills/season/SKILL.md")
    }
    apm_install(machine, "oak", deployed)
    write(shelf(machine, "kit", ["vise"]) / ".apm/extensions/board/index.mjs", "// A canvas.")
    apm_install(machine, "kit", {".github/extensions/board/index.mjs": ".apm/extensions/board/index.mjs"})
    shelf(machine, "screws", ["screw"])
    apm_install(
        machine, "screws", {".claude/skills/screw/SKILL.md": "skills/screw/SKILL.md"}, resolved_by="mill/kit"
    )
    edit(machine.project / ".agents/skills/saw/SKILL.md", "Step 1.", "Mine.")
    before = snapshot(machine.project)
    assert set(left(machine, *PROJECT, *CODEX, "--host", "claude-code")) == {"kit", "screw", "mill/later"}
    assert read(machine.project / "apm.yml") == manifest.replace("mill/tools#main", "mill/later")
    lock = yaml.safe_load(read(machine.project / "apm.lock.yaml"))
    assert [each["repo_url"] for each in lock["dependencies"]] == ["mill/kit", "mill/screws"]
    assert {each["owners"][0] for each in lock["deployments"]} == {"mill/kit", "mill/screws"}
    assert "Mine." in read(machine.project / ".claude/skills/saw/SKILL.md")
    assert not (machine.project / ".claude/commands/fell.md").exists()
    assert (machine.project / ".claude/skills/oak/commands/fell.md").exists()
    machine.run("undo")
    assert snapshot(machine.project) == before


def test_a_project_is_imported_only_when_named_and_a_clone_gets_it(machine):
    timber(machine)
    claude_install(machine, "oak", scope="project")
    claude_install(machine, "joinery", scope="local")
    write(machine.project / ".claude/skills/sanding/SKILL.md", skill_text("sanding", "With the grain."))
    machine.commit()
    machine.run("import")
    assert machine.git("status", "--short") == ""
    machine.run("import", *PROJECT, *CODEX)
    machine.run("import", "--scope", "local")
    assert skills(machine.project, ".claude") == ["sanding", "season", "using-joinery"]
    assert "./.methodpack/project-skills" in read(machine.project / "methodpack.toml")
    machine.commit()
    machine.git("clone", machine.project, machine.root / "clone")
    mate = online(Machine(machine.root, home=machine.root / "mate", project=machine.root / "clone"))
    assert "nothing to import" in mate.run("import", *PROJECT).out
    mate.run("sync", "--frozen")


def test_a_project_cannot_have_files_outside_it_read_or_removed(machine):
    private = by_hand(machine, "private", "notes")
    (machine.project / ".claude/skills").mkdir(parents=True)
    (machine.project / ".claude/skills/private").symlink_to(private)
    (machine.project / ".codex").symlink_to(by_hand(machine, "sanding", ".codex/skills").parents[1])
    merge_json(
        machine.project / "skills-lock.json", "skills", saw={"source": "../tools", "sourceType": "local"}
    )
    shelf(machine)
    before = machine.snapshot()
    found = left(machine, *PROJECT)
    assert (set(found), machine.snapshot()) == ({"private", "saw"}, before)
    machine.run(*advice(found["saw"]["fix"]), "--host", "claude-code", "saw")
    assert (machine.project / ".claude/skills/saw/SKILL.md").exists()


def test_install_and_doctor_notice_the_native_plugin_and_their_advice_works(machine):
    said = lived_in(machine).run("install", "mill/timber", "--plugin", "oak", "--host", "claude-code").out
    assert "also loads oak as its own plugin oak@timber" in said
    [finding] = machine.findings()
    assert (finding["name"], finding["severity"], finding["fix"].split(",")[0] in said) == (
        "native",
        "error",
        True,
    )
    machine.run(*advice(finding["fix"]))
    assert machine.findings() == []
    assert "My own step." in read(machine.home / ".claude/skills/oak/skills/season/SKILL.md")


def test_a_disabled_native_plugin_is_reported_while_it_hides_ours(machine):
    settings = lived_in(machine).home / ".claude/settings.json"
    merge_json(settings, "enabledPlugins", **{"oak@timber": False})
    said = machine.run("install", "mill/timber", "--plugin", "oak", "--host", "claude-code").out
    [finding] = machine.findings()
    assert finding["detail"] in said
    assert f"remove it from {settings}" in finding["fix"]
    edit(settings, '"oak@timber": false,', "")
    assert machine.findings() == []


@pytest.mark.parametrize(
    ("host", "file", "text", "is_twin"),
    [
        ("claude-code", ".claude/settings.json", '{"enabledPlugins": {"joinery@skills-dir": true}}', False),
        ("claude-code", ".claude/settings.json", '{"enabledPlugins": {"joinery-2@joinery": true}}', False),
        ("codex", ".codex/config.toml", '[plugins."joinery@timber"]\nenabled = true\n', True),
        ("opencode", ".config/opencode/opencode.json", '{"plugin": ["joinery@git+https://x.test/j"]}', True),
        ("pi", ".pi/agent/settings.json", '{"packages": ["git:github.com/mill/joinery@v1"]}', True),
        ("kimi-code", ".kimi-code/plugins/installed.json", '{"version": 1, "plugins": []}', False),
    ],
)
def test_other_hosts_plugins_are_noticed_too(machine, host, file, text, is_twin):
    write(machine.home / file, text)
    assert ("also loads" in machine.run("install", machine.pack(), "--host", host).out) == is_twin
    assert any(each["name"] == "native" for each in machine.findings()) == is_twin


def test_a_loose_copy_of_a_plugins_skill_is_noticed_and_joins_the_plugin(machine):
    write(shelf(machine) / ".claude-plugin/plugin.json", '{"name": "tools"}')
    skills_add(machine, "saw")
    machine.run("install", "mill/tools", "--host", "claude-code")
    [finding] = machine.findings()
    machine.run(*advice(finding["fix"]))
    assert (machine.findings(), os.listdir(machine.home / ".claude/skills")) == ([], ["tools"])


def test_a_pack_that_is_installed_under_another_name_is_joined(machine):
    lived_in(machine).run(
        "install", "mill/timber", "--plugin", "oak", "--name", "wood", "--host", "claude-code"
    )
    machine.run(*advice(machine.findings()[0]["fix"]))
    assert machine.findings() == []
    assert not (machine.home / ".claude/skills/oak").exists()


def test_a_hand_made_skill_with_code_holds_back_no_other(machine):
    by_hand(machine, "sanding")
    edit(by_hand(machine, "status") / "SKILL.md", "With the grain.", "Now: !`git status`")
    assert list(left(machine, *CODEX)) == ["status"]
    machine.run("import", "--allow-hooks")
    assert skills(machine.home) == ["sanding", "status"]


def test_a_marketplace_in_the_home_is_recorded_from_there_and_a_strange_one_is_named(machine):
    folder = timber(machine).rename(machine.home / "timber")
    addresses = {
        "timber": {"source": "directory", "path": str(folder)},
        "web": {"source": "url", "url": "https://mill.test/marketplace.json"},
        "blank": {"source": "github"},
    }
    settings = machine.home / ".claude/settings.json"
    merge_json(
        settings, "extraKnownMarketplaces", **{name: {"source": each} for name, each in addresses.items()}
    )
    merge_json(
        settings, "enabledPlugins", **dict.fromkeys(["oak@timber", "elm@web", "ash@blank", "yew@no"], True)
    )
    assert set(left(machine)) == {"web", "blank", "elm", "ash", "yew"}
    for name in ("packs.toml", "marketplaces.toml"):
        assert 'source = "~/timber"' in read(machine.home / ".config/methodpack" / name)


@pytest.mark.parametrize(
    ("ending", "number"), [("skills/sanding", 1), ("sanding/scripts/grit.sh", 3), ("skills/saw/SKILL.md", 4)]
)
def test_an_import_that_is_killed_is_rolled_back(machine, ending, number):
    before = lived_in(machine).snapshot()
    assert killed(machine, at_write(ending, number), ["import", *CODEX])
    machine.run("sync")
    assert machine.snapshot() == before


def test_in_a_terminal_the_plan_comes_first_and_code_that_is_declined_stays_native(machine):
    hooks = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo done"}]}]}}
    write(timber(machine) / "oak/hooks/hooks.json", json.dumps(hooks))
    claude_install(machine, "oak")
    by_hand(machine, "sanding")
    answers = [("Allow this code?", "n"), ("Make these changes?", "y")]
    code, (consent, plan, _) = in_terminal(machine, ["import"], *answers)
    assert ("echo done" in consent, "my-skills" in plan, "Not imported: oak" in plan) == (True, True, True)
    assert (code, switches(machine)) == (1, {"oak@timber": True})


def test_moved_and_linked_folders_are_followed_and_a_plugin_with_options_stays(machine):
    lived_in(machine)
    (dotfiles := machine.home / "dotfiles").mkdir()
    (machine.home / ".agents/skills").rename(dotfiles / "skills")
    (machine.home / ".agents/skills").symlink_to("../dotfiles/skills")
    (machine.root / "state/skills").mkdir(parents=True)
    (machine.home / ".agents/.skill-lock.json").rename(machine.root / "state/skills/.skill-lock.json")
    machine.env["XDG_STATE_HOME"] = str(machine.root / "state")
    merge_json(
        machine.home / ".claude/settings.json", "pluginConfigs", **{"oak@timber": {"options": {"a": 1}}}
    )
    before = machine.snapshot()
    assert list(left(machine, *CODEX)) == ["oak"]
    assert "https://github.com/mill/tools" in read(machine.home / ".config/methodpack/packs.toml")
    assert (os.listdir(dotfiles / "skills"), "saw" in skills(machine.home)) == ([], True)
    machine.run("undo")
    assert machine.snapshot() == before


def test_the_advice_on_a_source_and_then_that_on_its_code_work_in_turn(machine):
    write(shelf(machine) / "skills/saw/SKILL.md", skill_text("saw", "It is !`date` now."))
    entry = {"source": "../tools", "sourceType": "local"}
    merge_json(machine.project / "skills-lock.json", "skills", saw=entry, drill=entry)
    command = ["import", *PROJECT, "--host", "claude-code", "--skip", "drill"]
    for _ in range(2):
        command = advice(machine.run(*command, code=1).out)
    machine.run(*command)
    assert skills(machine.project, ".claude") == ["saw"]

    shutil.rmtree(machine.project / ".claude/skills")
    mate = Machine(machine.root, home=machine.root / "mate")
    command = ["sync"]
    for _ in range(2):
        command = advice(mate.run(*command, code=1).text)
    mate.run(*command)
    mate.run("sync", "--check")
