"""An edit of one host's copy becomes the user's version of the pack, everywhere and from then on."""

import shutil

import pytest

from tests.machine import Machine, edit, numbered, read, write
from tests.test_plugins import ALL, plugin

HOSTS = ("--host=claude-code", "--host=codex", "--host=gemini")
COPIES = [f"{host}/skills/measure/SKILL.md" for host in (".claude", ".codex", ".gemini")]


def texts(base):
    return [read(base / path) for path in COPIES]


@pytest.fixture
def saved(machine):
    machine.run("install", machine.pack(), *HOSTS)
    machine.run("activation-mode", "explicit", "--strict")  # Its switches must stay out of the overlay.
    edit(machine.home / COPIES[0], "Step 2.", "Mine.")
    write(machine.home / ".codex/skills/measure/notes.md", "Added.\n")
    machine.run("overlay", "save")
    machine.run("activation-mode", "auto")
    return machine


def test_an_edit_reaches_every_host_and_is_no_drift(saved):
    assert all("Mine." in text and "disable-model" not in text for text in texts(saved.home))
    assert read(saved.home / ".gemini/skills/measure/notes.md") == "Added.\n"
    assert [
        (each["file"], each["state"]) for each in saved.run("overlay", "list", "--json").json["overlays"]
    ] == [
        ("skills/measure/SKILL.md", "applied"),
        ("skills/measure/notes.md", "applied"),
    ]
    saved.run("sync", "--check")
    assert "no edit" in saved.run("overlay", "save").out


def test_it_merges_on_upgrade_and_travels_with_dotfiles(saved):
    saved.pack(measure=numbered(12).replace("Step 9.", "Theirs."))
    assert "Merged your edit" in saved.run("upgrade").out
    other = Machine(saved.root, saved.root / "other home")
    shutil.copytree(saved.home / ".config", other.home / ".config")
    other.run("sync")
    assert all("Mine." in text and "Theirs." in text for text in (*texts(saved.home), *texts(other.home)))


@pytest.mark.parametrize(("flag", "line"), [("--keep-mine", "Mine."), ("--take-new", "Theirs.")])
def test_a_conflict_leaves_the_overlay_live_until_it_is_settled(saved, flag, line):
    saved.pack(measure=numbered(12).replace("Step 2.", "Theirs."))
    saved.run("upgrade", code=1)
    assert all("Mine." in text for text in texts(saved.home))
    assert "-Theirs.\n+Mine." in saved.run("diff").out
    (finding,) = saved.findings()
    saved.run("resolve", finding["detail"].rpartition(": ")[2], flag)
    assert (all(line in text for text in texts(saved.home)), saved.findings()) == (True, [])


def test_dropping_gives_the_packs_version_back_and_can_be_undone(saved):
    before = saved.snapshot()
    saved.run("overlay", "drop", "joinery", "skills/nothing", code=1)
    saved.run("overlay", "drop", "joinery")
    assert not any("Mine." in text for text in texts(saved.home))
    assert not (saved.home / ".config/methodpack/overlays").exists()
    saved.run("undo")
    assert saved.snapshot() == before


def test_edits_that_collide_are_refused_until_one_is_named(machine):
    machine.run("install", machine.pack(), *HOSTS)
    for path, line in zip(COPIES, ("One.", "Two."), strict=False):
        edit(machine.home / path, "Step 2.", line)
    assert "overlay save PACK PATH" in machine.run("overlay", "save", code=1).err
    machine.run("overlay", "save", "joinery", machine.home / COPIES[0], code=1)  # The other now conflicts.
    assert [("One." in text, "Two." in text) for text in texts(machine.home)] == [(1, 0), (0, 1), (1, 0)]


@pytest.mark.parametrize("copy", [".gemini/commands/kiln/fire.toml", ".codex/skills/kiln-fire/SKILL.md"])
def test_an_edit_of_a_converted_command_is_traced_back(machine, copy):
    machine.run("install", plugin(machine), *ALL)
    edit(machine.home / copy, "Step 5.", "Mine.")
    machine.run("overlay", "save")
    original = read(machine.root / "kiln/commands/fire.md")
    assert read(machine.home / ".claude/skills/kiln/commands/fire.md") == original.replace("Step 5.", "Mine.")


@pytest.mark.parametrize("scope", ["project", "local"])
def test_in_a_project_it_is_committed_or_else_hidden_from_git(machine, scope):
    machine.commit()
    machine.run("install", machine.pack(), *HOSTS, "--scope", scope)
    edit(machine.project / COPIES[1], "Step 2.", "Mine.")
    machine.run("overlay", "save")
    (saved,) = machine.project.glob(".methodpack/*/joinery/skills/measure/SKILL.md")
    saved.with_name(".#SKILL.md").symlink_to("emacs@work.1")
    assert ("overlays" in machine.git("status", "--porcelain", "-uall")) == (scope == "project")
    shutil.rmtree(machine.project / ".gemini")
    Machine(machine.root, machine.root / "other home").run("sync", "--allow-source", "../joinery")
    assert all("Mine." in text for text in texts(machine.project))


def test_a_repositorys_overlay_can_neither_add_code_unseen_nor_read_outside(machine):
    machine.run("install", machine.pack(), *HOSTS, "--scope", "project")
    file = machine.project / ".methodpack/overlays/joinery/skills/measure/SKILL.md"
    write(file, texts(machine.project)[0] + "!`whoami`\n")
    assert "whoami" in machine.run("sync", code=1).err
    file.with_name("key.md").symlink_to(write(machine.home / "key", "Secret."))
    assert "outside the project" in machine.run("sync", "--allow-hooks", code=1).err


@pytest.mark.parametrize("linked", ["skills/measure/SKILL.md", "skills/measure", ".base"])
def test_an_overlay_that_a_dotfiles_manager_links_in_is_read_dropped_and_saved(saved, linked):
    link = saved.home / ".config/methodpack/overlays/joinery" / linked
    link.symlink_to(link.rename(saved.root / "dotfile"))
    saved.run("sync", "--check")
    saved.run("overlay", "drop", "joinery")
    assert texts(saved.home) == [read(saved.root / "joinery/skills/measure/SKILL.md")] * 3
    edit(saved.home / COPIES[0], "Step 3.", "Again.")
    saved.run("overlay", "save")
    assert all("Again." in text for text in texts(saved.home))
    assert saved.findings() == []


def test_a_link_that_leads_back_into_the_overlay_is_refused(saved):
    (saved.home / ".config/methodpack/overlays/joinery/skills/round").symlink_to("..")
    assert "skills/round: " in saved.run("sync", code=1).err


@pytest.mark.parametrize("command", [("overlay", "save"), ("skill", "disable", "measure")])
def test_an_edit_that_no_host_could_load_is_not_saved(machine, command):
    machine.run("install", machine.pack(), *HOSTS)
    edit(machine.home / COPIES[0], "name: measure", "name: [measure")
    before = machine.snapshot(ours=True)
    assert COPIES[0] in machine.run(*command, code=1).err
    assert machine.snapshot(ours=True) == before


def test_a_damaged_overlay_can_be_dropped(saved):
    edit(saved.home / ".config/methodpack/overlays/joinery/skills/measure/SKILL.md", "name: ", "name: [")
    saved.run("sync", code=1)
    saved.run("overlay", "drop", "joinery", "skills/measure/SKILL.md")
    assert not any("Mine." in text for text in texts(saved.home))
