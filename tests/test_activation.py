import hashlib
import shutil

import pytest

from tests.machine import BOOTSTRAP, edit, read, write

RULES = "method pack is active"


@pytest.fixture
def installed(machine):
    machine.run("install", machine.pack(), "--host", "claude-code", "--host", "codex")
    return machine


def test_explicit_slims_the_blocks_and_auto_brings_all_back(installed):
    before = installed.snapshot()
    installed.run("standalone", "on")
    for name in (".claude/CLAUDE.md", ".codex/AGENTS.md"):
        text = read(installed.home / name)
        assert len(text) <= 300
        assert "joinery mode: explicit" in text
    assert installed.gate() == ""
    assert "attach --pack joinery" in read(installed.home / ".claude/commands/joinery.md")
    installed.run("standalone", "off")
    assert installed.snapshot() == before


def test_the_gate_adds_what_the_block_lacks(installed):
    assert RULES not in installed.gate()
    assert installed.gate(JOINERY_ACTIVATION_MODE="explicit").startswith(
        "Set aside the standing joinery rules"
    )
    installed.run("activation-mode", "explicit")
    text = installed.gate(JOINERY_AUTO_CONNECT="1")
    assert (text.count(RULES), text.count(BOOTSTRAP), text.count("`glue`")) == (1, 1, 0)


def test_files_are_never_rendered_from_the_environment(machine):
    machine.run(
        "install", "--host", "codex", env={"AEGIS_ACTIVATION_MODE": "explicit", "AEGIS_TDD_MODE": "auto"}
    )
    assert "aegis mode: auto; tdd_mode: off" in read(machine.home / ".codex/AGENTS.md")


def test_a_setting_reaches_the_gate_from_the_environment(machine):
    machine.run("install", "--host", "claude-code", "--mode", "explicit")
    assert machine.gate(AEGIS_TDD_MODE="auto") == "aegis mode: explicit; tdd_mode: auto"


def test_attach_and_detach_rewrite_no_file(installed):
    installed.run("activation-mode", "explicit")
    before = installed.snapshot()
    printed = installed.run("attach", "review").out
    assert (printed.count(RULES), printed.count(BOOTSTRAP)) == (1, 1)
    key = hashlib.sha1(bytes(installed.project)).hexdigest()[:16]
    assert (installed.home / f".local/state/methodpack/activation/{key}.on").exists()
    assert BOOTSTRAP in installed.gate()
    assert installed.run("status", "--json").json["label"] == "review"
    installed.run("gate-check", code=1, cwd=installed.home)
    assert "joinery mode: explicit" in installed.run("detach").out
    assert (installed.gate(), installed.snapshot()) == ("", before)


def test_detaching_one_pack_leaves_the_others_attached(installed):
    installed.run("install", "--host", "codex")
    installed.run("standalone", "on")
    installed.run("attach")
    installed.run("detach", "--pack", "joinery")
    installed.run("gate-check", "--pack", "joinery", code=1)
    assert installed.run("gate-check").out == ""


def test_the_chain_is_shown_with_its_winner(installed):
    installed.run("activation-mode", "explicit", "--scope", "project")
    assert [
        line.split()[0] for line in installed.run("activation-mode").out.splitlines() if "wins" in line
    ] == [str(installed.project / "methodpack.toml")]


def test_a_pack_at_two_scopes_is_delivered_once(installed):
    installed.run("install", installed.pack(), "--scope", "project", "--host", "claude-code")
    assert len(installed.hook_commands()) == 2
    assert installed.gate().count(BOOTSTRAP) == 1


def test_a_long_bootstrap_is_cut_to_fit_and_reported(machine):
    machine.run("install", machine.pack(**{"using-joinery": "Long ø line.\n" * 900}), "--host", "claude-code")
    assert 8000 < len(machine.gate().encode()) + machine.gate().count("\n") < 9000
    assert machine.gate().endswith("rest.)\njoinery mode: auto")
    assert [each["name"] for each in machine.findings()] == ["bootstrap-size"]


def test_user_scope_leaves_committed_files_and_removed_blocks_alone(installed):
    installed.run("install", installed.pack(), "--scope", "project", "--host", "claude-code")
    installed.commit()
    write(installed.home / ".codex/AGENTS.md", "No block, thanks.\n")
    installed.run("standalone", "on")
    assert installed.git("status", "--porcelain") == ""
    assert read(installed.home / ".codex/AGENTS.md") == "No block, thanks.\n"


def test_path_slims_a_committed_file_with_a_warning_and_upgrade_keeps_that(machine):
    machine.run("install", machine.pack(), "--scope", "project", "--host", "claude-code")
    machine.commit()
    assert "inside the git repository" in machine.run("standalone", "on", "--path", "CLAUDE.md").out
    machine.pack(saw="Let the teeth do it.")
    machine.run("upgrade")
    assert "mode: explicit" in read(machine.project / "CLAUDE.md")
    machine.run("sync")
    assert "mode: auto" in read(machine.project / "CLAUDE.md")


def test_copies_in_parent_folders_are_listed_and_can_be_slimmed(installed):
    def state():
        return {
            each["path"]: each["state"]
            for each in installed.run("standalone", "status", "--json").json["blocks"]
        }

    copy = shutil.copy(installed.home / ".codex/AGENTS.md", installed.root)
    installed.run("standalone", "on")
    assert state()[copy] == "full"
    installed.run("standalone", "on", "--path", copy)
    assert state()[copy] == "slim"


def test_lines_added_to_a_block_follow_it_through_a_switch(installed):
    path = installed.home / ".claude/CLAUDE.md"
    edit(path, "## joinery\n", "## joinery\nOak only.\n")
    for mode in ("explicit", "auto"):
        installed.run("activation-mode", mode)
        assert f"joinery mode: {mode}\nOak only.\n" in read(path)


def test_a_reworded_block_stays_live_until_resolved(installed):
    path = installed.home / ".claude/CLAUDE.md"
    edit(path, RULES, "pack is on")
    installed.run("activation-mode", "explicit", code=1)
    assert "pack is on" in read(path)
    assert installed.gate().startswith("Set aside")
    assert "conflict: ~/.claude/CLAUDE.md" in installed.run("diff").out
    installed.run("resolve", path, "--take-new")
    assert ("mode: explicit" in read(path), installed.gate(), installed.findings()) == (True, "", [])


def test_strict_hides_skills_and_auto_leaves_the_authors_own_switch(machine):
    pack = machine.pack()
    edit(pack / "skills/glue/SKILL.md", "name:", "disable-model-invocation: true\nname:")
    machine.run("install", pack, "--host", "claude-code", "--host", "codex")
    edit(machine.home / ".claude/skills/measure/SKILL.md", "calls for", "needs")
    before = machine.snapshot()
    machine.run("activation-mode", "explicit", "--strict")
    assert "disable-model-invocation: true" in read(machine.home / ".claude/skills/measure/SKILL.md")
    assert "allow_implicit_invocation: false" in read(machine.home / ".codex/skills/glue/agents/openai.yaml")
    assert not (machine.home / ".claude/CLAUDE.md").exists()
    assert machine.gate() == ""
    assert "stay hidden" in machine.run("attach").out
    machine.run("activation-mode", "auto")
    assert machine.snapshot() == before


def test_the_gate_outlives_the_tool_and_is_silent_without_its_runtime(installed):
    data = installed.home / ".local/share/methodpack"
    base = read(data / "interpreters").splitlines()[0]
    write(data / "interpreters", f"{base}\n/gone/python\n")
    assert BOOTSTRAP in installed.gate()
    shutil.rmtree(data)
    assert installed.gate() == ""
    installed.run("doctor", code=1)
    installed.run("doctor", "--fix")
    assert BOOTSTRAP in installed.gate()


def test_a_block_kept_over_the_other_modes_is_no_conflict_again(installed):
    path = installed.home / ".claude/CLAUDE.md"
    edit(path, RULES, "pack is on")
    installed.run("activation-mode", "explicit", code=1)
    installed.run("resolve", path, "--keep-mine")
    for command in ("upgrade", "sync", "doctor"):
        installed.run(command)
    assert "pack is on" in read(path)


def test_lines_added_to_a_block_outlast_it(installed):
    path = installed.home / ".codex/AGENTS.md"
    edit(path, "## joinery\n", "## joinery\nOak only.\n")
    assert "stays as your own" in installed.run("uninstall", "joinery").out
    assert read(path) == "Oak only.\n"


def test_resolving_a_conflict_leaves_another_packs_edit_in_that_file(installed):
    path = installed.home / ".claude/CLAUDE.md"
    installed.run("install", "--host", "claude-code")
    edit(path, RULES, "pack is on")
    edit(path, "`aegis:NAME` means", "`aegis:NAME` is")
    installed.run("activation-mode", "explicit", "--pack", "joinery", code=1)
    installed.run("resolve", path, "--take-new")
    assert "`aegis:NAME` is" in read(path) and "pack is on" not in read(path)


def test_strict_with_a_reworded_block_is_a_conflict(installed):
    path = installed.home / ".claude/CLAUDE.md"
    edit(path, RULES, "pack is on")
    installed.run("activation-mode", "explicit", "--strict", code=1)
    assert installed.gate().startswith("Set aside")
    installed.run("doctor", code=1)
    installed.run("resolve", path, "--take-new")
    assert (path.exists(), installed.gate()) == (False, "")


def test_strict_at_another_scope_says_that_it_hides_nothing(installed):
    assert "not hidden" in installed.run("activation-mode", "explicit", "--strict", "--scope", "project").out


def test_a_damaged_marker_still_means_attached(installed):
    installed.run("standalone", "on")
    installed.run("attach")
    write(next(installed.home.rglob("*.on")), '{"packs": 5}')
    installed.run("gate-check")


def test_a_host_whose_gate_does_not_reach_the_project_scope_is_named(machine):
    profile = 'extends = "claude-code"\n[project]\nskills = [".claude/skills"]\nhooks = false\n'
    write(machine.home / ".config/methodpack/profiles/claude-code.toml", profile)
    machine.run("install", machine.pack(), "--host", "claude-code", "--scope", "project", "--mode", "auto")
    assert "On claude-code, no hook follows" in machine.run("activation-mode", "explicit").out


def test_a_pack_without_skills_needs_no_gate(machine):
    machine.run("install", "brake", "--host", "opencode", "--scope", "project", "--mode", "auto")
    assert "no hook follows" not in machine.run("activation-mode", "explicit").out


@pytest.mark.parametrize(("value", "code"), [("true", 0), ("false", 1)])
def test_strict_never_sets_a_key_twice(installed, value, code):
    path = installed.home / ".claude/skills/glue/SKILL.md"
    edit(path, "description:", f"disable-model-invocation: {value}\ndescription:")
    mine = read(path)
    installed.run("activation-mode", "explicit", "--strict", code=code)
    assert read(path) == mine
    installed.run("activation-mode", "auto")
    assert read(path) == mine
