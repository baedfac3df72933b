"""One pack's trouble blocks no other, and each piece of advice works when followed."""

import errno
import json
import os
import re
import shlex
import shutil
from unittest import mock

import pytest

from tests.interruptions import at_write, killed
from tests.machine import BOOTSTRAP, Machine, edit, numbered, read, write

BOTH = ("--host", "claude-code", "--host", "codex")
CODE = '[[hooks]]\nevent = "stop"\ncommand = ["true"]\n\n[[servers]]\nname = "ruler"\ncommand = ["cat"]\n'


def second(machine, **skills):
    return machine.pack("turning", measure=None, glue=None, **skills)


def skill(machine, name="measure"):
    return machine.home / ".claude/skills" / name / "SKILL.md"


@pytest.fixture(params=["user", "project", "local"])
def lost(machine, request):
    """Two packs, of which one has lost its source, and no state folder."""
    machine.commit()
    machine.scope = ("--scope", request.param)
    write(machine.pack() / "pack.toml", CODE)
    machine.before = machine.snapshot()
    for pack in (machine.pack(), second(machine)):
        pack = (
            pack.rename(machine.root / f"{pack.name}-source")
            if request.param != "project"
            else pack.rename(machine.project / pack.name)
        )
        machine.run(
            "install",
            pack,
            "--name",
            pack.name.removesuffix("-source"),
            *BOTH,
            *machine.scope,
            "--allow-hooks",
        )
    shutil.rmtree(machine.home / ".local/state/methodpack")
    shutil.rmtree(
        machine.project / "joinery" if request.param == "project" else machine.root / "joinery-source"
    )
    return machine


def ours(machine):
    state = machine.snapshot().items()
    return {path for path, (_, data) in state if isinstance(data, bytes) and b"joinery" in data}


def test_a_lost_pack_blocks_no_other(lost):
    files = {path: read(path) for path in ours(lost) if path.name == "SKILL.md"}
    assert "no such folder" in " ".join(lost.run("status").out.split())
    assert "joinery" in lost.run("sync", *lost.scope, code=1).err
    lost.run("activation-mode", "explicit", "--pack", "turning", *lost.scope)
    lost.run("install", *BOTH, *lost.scope)
    lost.run("upgrade", "turning")
    for name in ("turning", "aegis"):
        lost.run("uninstall", name, "--purge")
    assert {path: read(path) for path in files} == files
    assert BOOTSTRAP in lost.gate()
    assert lost.scope[1] != "local" or lost.git("status", "--porcelain") == ""


def test_a_lost_pack_is_removed_by_the_doctors_advice(lost):
    (fix,) = (each["fix"] for each in lost.findings() if "joinery at" in each["detail"])
    lost.follow(fix.rpartition("To do without it")[2])
    assert {path.name for path in ours(lost)} == set()
    assert not list(lost.home.rglob("measure")) + list(lost.project.rglob("measure"))


def test_removing_a_lost_pack_keeps_the_users_edits(machine):
    machine.run("install", machine.pack(), *BOTH)
    edit(skill(machine), "Step 1.", "Mine.")
    edit(agents := machine.home / ".codex/AGENTS.md", "begin -->\n", "begin -->\nMy line.\n")
    shutil.rmtree(machine.home / ".local/state/methodpack")
    shutil.rmtree(machine.pack())
    assert "~/.claude/skills/measure" in machine.run("uninstall", "joinery").out
    assert (list(machine.home.rglob("SKILL.md")), read(agents)) == ([skill(machine)], "My line.\n")


def test_a_lost_pack_is_installed_again_from_its_new_place(machine):
    machine.run("install", machine.pack(), *BOTH)
    shutil.rmtree(machine.home / ".local/state/methodpack")
    machine.run("install", machine.pack().rename(machine.root / "moved"), "--name", "joinery")
    machine.run("uninstall", "joinery")
    assert not list(machine.home.rglob("*.md"))


@pytest.mark.parametrize("table", ['source = "./nowhere"', 'source = "aegis"\nhosts = ["nobody"]'])
@pytest.mark.parametrize("order", [1, -1])
def test_an_entry_that_cannot_be_installed_blocks_no_uninstall(machine, table, order):
    machine.run("install", machine.pack(), *BOTH)
    with (machine.home / ".config/methodpack/packs.toml").open("a") as file:
        file.write(f"\n[packs.ghost]\n{table}\n")
    for name in ("joinery", "ghost")[::order]:
        machine.run("uninstall", name)
    assert machine.snapshot() == {}


@pytest.mark.parametrize("through_git", [False, True])
def test_an_unreachable_source_fails_the_upgrade_and_the_others_upgrade(machine, through_git):
    machine.commit(pack := machine.pack())
    for source in (pack.as_uri() if through_git else pack, second(machine)):
        machine.run("install", source, *BOTH)
    shutil.rmtree(pack)
    second(machine, lathe="Spin it.")
    result = machine.run("upgrade", code=1)
    assert (skill(machine, "lathe").exists(), "up to date" in result.text) == (True, False)
    assert "joinery (user scope) is left as it is" in result.err


def test_an_upgrade_after_the_source_was_edited_says_what_changed(machine):
    machine.run("install", machine.pack(), *BOTH)
    machine.pack(saw="Teeth.").rename(machine.root / "fork")
    edit(machine.home / ".config/methodpack/packs.toml", '/joinery"', '/fork"')
    out = machine.run("upgrade").out
    assert ("added: saw" in out, " -> " in out) == (True, True)


@pytest.mark.parametrize(
    "damage", [lambda data: b"Not a database." * 99, lambda data: data[: len(data) // 2]]
)
def test_a_damaged_store_is_set_aside_and_rebuilt(machine, damage):
    machine.run("install", machine.pack(), *BOTH, "--mode", "explicit")
    store = machine.home / ".local/state/methodpack/store.db"
    write(store, damage(store.read_bytes()))
    machine.run("gate-check", code=1)
    assert [each["name"] for each in machine.findings()] == ["journal"]
    machine.follow(machine.run("sync", code=1).err)
    assert len(list(store.parent.glob("store.db.damaged-*"))) == 1
    edit(skill(machine), "Step 1.", "Mine.")
    machine.pack(measure=numbered(13))
    assert "Merged" in machine.run("upgrade").out


def test_the_advice_of_a_check_ends_the_drift(machine):
    machine.run("install", "--scope", "project", *BOTH)
    edit(machine.project / "AGENTS.md", "skill is for what", "skill does what")
    (machine.project / ".claude/commands/aegis/on.md").unlink()
    out = machine.run("sync", "--check", code=1).out
    assert ("mends all but the edits" in out, ".prettierignore: AGENTS.md" in out) == (True, True)
    machine.follow(out)
    machine.run(*shlex.split(re.search(r"(?m)^  methodpack (resolve .*)", out)[1]))
    machine.run("sync", "--check")


def test_what_a_formatter_does_to_a_block_and_a_card_is_no_edit(machine):
    agents = write(machine.project / "AGENTS.md", "Mine.\n")
    machine.run("install", machine.pack(), "--scope", "project", *BOTH)
    for old in ("begin -->\n", "for what:\n", "mode: auto\n"):
        edit(agents, old, f"{old}\n")
    write(card := machine.project / ".methodpack/joinery.json", json.dumps(json.loads(read(card))))
    machine.run("sync", "--check")
    assert "edit" not in machine.run("activation-mode", "explicit", "--scope", "project").out
    machine.run("uninstall", "joinery")
    assert read(agents) == "Mine.\n"


def test_files_that_git_ignores_are_named_at_install_and_in_a_clone(machine):
    write(machine.project / ".gitignore", ".claude/\n")
    machine.commit()
    assert "Warning: git ignores .claude/" in machine.run("install", "--scope", "project", *BOTH).out
    machine.commit()
    machine.git("clone", machine.project, machine.root / "clone")
    mate = Machine(machine.root, machine.root / "other home", machine.root / "clone")
    out = mate.run("sync", "--check", code=1).out
    assert ".gitignore:1: .claude/" in out
    mate.follow(out)
    mate.run("sync", "--check")


@pytest.mark.parametrize("through_git", [False, True])
def test_dotfiles_alone_are_not_an_install(machine, through_git):
    machine.commit(pack := machine.pack())
    machine.run("install", pack.as_uri() if through_git else pack, *BOTH)
    new = Machine(machine.root, machine.root / "new home")
    shutil.copytree(machine.home / ".config", new.home / ".config")
    new.run("install", "--scope", "project", "--host", "codex")
    (found,) = (each for each in new.run("status", "--json").json["packs"] if each["name"] == "joinery")
    assert (found["hosts"], found["problem"][:13]) == ([], "Not installed")
    new.follow(found["problem"])
    assert BOOTSTRAP in new.gate()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_install_that_was_killed_completes_though_the_user_edited_meanwhile(machine):
    install = ("install", machine.pack(), *BOTH)
    assert killed(machine, at_write("using-joinery/SKILL.md"), install)
    edit(skill(machine), "Step 1.", "Mine.")
    assert "Kept your edit" in machine.run(*install).out
    assert ("Mine." in read(skill(machine)), BOOTSTRAP in machine.gate()) == (True, True)
    machine.run("resolve", skill(machine), "--take-new")
    machine.run("uninstall", "joinery")
    assert machine.snapshot() == {}


def test_fixing_one_host_leaves_the_others(machine):
    machine.run("install", machine.pack(), *BOTH)
    copies = [skill(machine), machine.home / ".codex/skills/measure/SKILL.md"]
    for path in (*copies, machine.home / ".claude/settings.json"):
        path.unlink()
    machine.run("doctor", "--fix", "--host", "codex")
    assert [path.exists() for path in (*copies, machine.home / ".claude/settings.json")] == [
        False,
        True,
        False,
    ]
    machine.run("doctor", "--fix")
    machine.run("uninstall", "joinery")
    assert machine.snapshot() == {}


@pytest.mark.parametrize("name", ["host", "resource", "skill"])
def test_a_setting_may_be_named_like_one_of_our_keys(machine, name):
    write(machine.pack() / "pack.toml", f'[settings.{name}]\ndefault = "a"\nvalues = ["a", "b"]\n')
    machine.run("install", machine.pack(), "--host", "claude-code", "--scope", "project")
    edit(machine.project / "methodpack.toml", "hosts", f'{name} = "b"\nhosts')
    machine.run("sync")
    assert f"{name}: b" in read(machine.project / "CLAUDE.md")
    write(machine.project / "methodpack.local.toml", f'[packs.joinery]\n{name} = "a"\n')
    assert machine.run("status", "--json").json["packs"][0]["settings"] == {name: "a"}


def mounted(path):
    """Make a file behave as a bind mount does."""
    replace = os.replace

    def busy(old, new):
        if new == str(path):
            raise OSError(errno.EBUSY, "Device or resource busy")
        replace(old, new)

    return mock.patch("os.replace", busy)


def test_a_mounted_file_is_written_in_place(machine):
    path = write(machine.home / ".claude.json", '{"theme": "dark"}')
    write(machine.pack() / "pack.toml", CODE)
    before = machine.snapshot()
    with mounted(path):
        machine.run("install", machine.pack(), *BOTH, "--allow-hooks")
        assert "ruler" in read(path)
        machine.run("uninstall", "joinery")
    assert machine.snapshot() == before


def test_a_write_in_place_that_is_cut_short_is_rolled_back(machine):
    path = write(machine.home / ".claude.json", '{"theme": "dark"}')
    write(machine.pack() / "pack.toml", CODE)
    before = machine.snapshot()

    def half(name, data):
        write(path, data[:30])
        raise OSError(errno.ENOSPC, "No space left on device")

    with mounted(path), mock.patch("methodpack.storage.steps.overwrite", half):
        machine.run("install", machine.pack(), *BOTH, "--allow-hooks", code=1)
    assert machine.snapshot() == before


def test_a_pack_added_by_hand_with_a_taken_name_stops_no_other_and_has_a_way_in(machine):
    machine.run("install", machine.pack(), "--host", "codex")
    machine.run("install", "--host", "codex")
    config = machine.home / ".config/methodpack/packs.toml"
    write(
        config, f'{read(config)}\n[packs.carving]\nsource = "{machine.pack("carving")}"\nhosts = ["codex"]\n'
    )
    machine.run("uninstall", "aegis")
    line = " ".join(machine.run("sync", code=1).err.split()).split("`")[1]
    write(config, f"{read(config)}{line}\n")
    machine.run("sync")
    assert (machine.home / ".codex/skills/carving-glue/SKILL.md").exists()


def test_a_broken_template_of_a_pack_added_by_hand_stops_no_other(machine):
    machine.run("install", "--host", "codex")
    write(machine.pack() / "pack.toml", '[templates]\nfull = "full.j2"\n')
    write(machine.pack() / "full.j2", "{{ nothing.at_all }}")
    config = machine.home / ".config/methodpack/packs.toml"
    write(config, f'{read(config)}\n[packs.joinery]\nsource = "{machine.pack()}"\n')
    assert "joinery (user scope) is left as it is" in machine.run("uninstall", "aegis").err
