"""A user scope that travels, as tracked files, to a home with another path."""

import json
import re
import shutil

import pytest
import yaml

from tests.foreman import foreman, write_json
from tests.machine import BOOTSTRAP, Machine, read, write
from tests.released.samples import unpack

HOSTS = [
    f"--host={each}"
    for each in ("claude-code", "codex", "gemini", "opencode", "copilot", "pi", "qwen", "dsh")
]
KIMI_PLUGINS = ".kimi-code/plugins/installed.json"
OURS = (".local/share", ".local/state")


def tracked(machine):
    """Return everything in the home but methodpack's data and state."""
    files = {
        each.relative_to(machine.home).as_posix(): each for each in machine.home.rglob("*") if each.is_file()
    }
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(OURS)}


def moved(machine, name="another home"):
    new = Machine(machine.root, machine.root / name)
    shutil.copytree(machine.home, new.home, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".local"))
    return new


def test_a_new_machines_sync_changes_no_tracked_file(machine):
    shutil.copytree(machine.pack(), machine.home / "dotfiles/joinery")
    plugin = foreman(machine)
    machine.pack("foreman", measure=None, glue=None)
    shutil.copytree(plugin, machine.home / "dotfiles/stall/foreman")
    market = {"name": "stall", "plugins": [{"name": "foreman", "source": "./foreman"}]}
    write_json(machine.home / "dotfiles/stall/.claude-plugin/marketplace.json", market)
    write_json(machine.home / ".claude/settings.json", {"statusLine": {"type": "command", "command": "date"}})
    machine.run("marketplace", "add", machine.home / "dotfiles/stall")
    for source in (machine.home / "dotfiles/joinery", "foreman@stall", "handoff"):
        machine.run("install", source, *HOSTS, "--allow-hooks")
    assert 'source = "~/dotfiles/joinery"' in read(machine.home / ".config/methodpack/packs.toml")
    before, new = tracked(machine), moved(machine)
    shutil.rmtree(machine.home)
    assert [name for name, data in before.items() if bytes(machine.root) in data] == []

    new.run("sync", "--allow-hooks")
    assert [name for name, data in tracked(new).items() if before.get(name) != data] == []
    assert new.gate().count(BOOTSTRAP) == 2  # One of each pack.
    new.run("sync", "--check")
    new.run("upgrade")
    assert "foreman" in new.run("search", "foreman").out


def test_a_data_folder_outside_the_home_is_named_in_full(machine):
    machine.env["XDG_DATA_HOME"] = str(machine.root / "elsewhere")
    for source in (machine.pack(), "handoff"):
        machine.run("install", source, *HOSTS)
    assert "Nothing to change" in machine.run("sync").out
    assert machine.gate().count(BOOTSTRAP) == 1


@pytest.mark.parametrize(
    "command", ["sync", "upgrade handoff", "doctor --fix", "install handoff --host gemini"]
)
def test_the_releases_commands_stay_as_they_are(tmp_path, command):
    home = unpack("home", tmp_path)
    names = (".codex/hooks.json", ".codex/config.toml", ".claude.json")
    before, hooks = [read(home.home / name) for name in names], home.hook_commands()
    home.run(*command.split())
    assert [read(home.home / name) for name in names] == before
    assert home.hook_commands() == hooks


def test_renewing_makes_them_portable_but_for_hooks_that_were_approved(tmp_path):
    home = unpack("home", tmp_path)
    approved = read(home.home / ".codex/hooks.json")
    home.run("sync", "--renew-commands")
    assert [name for name, data in tracked(home).items() if bytes(home.home) in data] == [".codex/hooks.json"]
    assert read(home.home / ".codex/hooks.json") == approved
    assert "Nothing to change" in home.run("sync").out


def test_the_releases_dotfiles_are_mended_in_another_home_but_for_hooks_that_were_approved(tmp_path):
    old = unpack("home", tmp_path)
    old.run("upgrade")
    new = moved(old)
    said = new.run("sync").out
    assert [name for name, data in tracked(new).items() if bytes(old.home) in data] == [".codex/hooks.json"]
    assert read(new.home / ".codex/hooks.json") == read(old.home / ".codex/hooks.json")
    new.run("sync", "--check")
    assert all("do nothing here" in " ".join(each.split()) for each in (said, new.run("doctor", code=1).out))
    assert "codex" not in new.run("brake", "status", "--json").json["hosts"]

    new.run(*re.search("`methodpack (sync [^`]+)`", said)[1].split())
    assert [name for name, data in tracked(new).items() if bytes(old.home) in data] == []
    assert "Nothing to change" in new.run("sync").out


def test_the_releases_rows_for_dsh_stay_until_they_are_renewed(machine):
    machine.run("install", machine.pack(), "--host=dsh")
    portable = read(patch := machine.home / ".dsh/cordis.patch.yml")
    hooks, skills = rows = yaml.safe_load(portable)
    hooks["insert"][0]["name"] = f"{machine.home}/.dsh/methodpack/joinery/index.mjs"
    skills["insert"][0]["config"]["bundledSkillDir"] = f"{machine.home}/.dsh/methodpack/joinery/skills"
    write(patch, released := yaml.safe_dump(rows))
    machine.run("sync")
    assert (read(patch), machine.findings()) == (released, [])
    new = moved(machine)
    for each, flags in ((new, []), (machine, ["--renew-commands"])):
        each.run("sync", *flags)
        assert yaml.safe_load(read(each.home / ".dsh/cordis.patch.yml")) == yaml.safe_load(portable)


def test_kimis_list_of_plugins_is_written_anew_where_it_is_not_tracked(machine):
    machine.run("install", machine.pack(), "--host=kimi-code")
    before, new = tracked(machine), moved(machine)
    (new.home / KIMI_PLUGINS).unlink()
    new.run("sync")
    assert [name for name, data in tracked(new).items() if before.get(name) != data] == [KIMI_PLUGINS]
    assert new.findings() == []


def test_a_source_that_is_recorded_in_full_is_still_the_same_pack(machine):
    source = shutil.copytree(machine.pack(), machine.home / "joinery")
    machine.run("install", source, "--host=codex")
    for path in (machine.home / ".config/methodpack").glob("packs.*"):
        write(path, read(path).replace("~/joinery", str(source)))
    machine.run("sync")
    assert "Nothing to change" in machine.run("install", source).out


def test_removing_the_last_pack_leaves_no_dead_link_to_dotfiles(machine):
    machine.run("install", machine.pack(), "--host=claude-code")
    (machine.home / "dotfiles").mkdir()
    links = [*(machine.home / ".config/methodpack").iterdir(), machine.home / ".claude/settings.json"]
    for link in links:
        link.symlink_to(link.rename(machine.home / "dotfiles" / link.name))

    machine.run("uninstall", "joinery")
    assert [link.name for link in links if not link.exists() or "joinery" in read(link)] == []

    machine.run("install", machine.pack(), "--host=claude-code")
    assert "joinery" in read(machine.home / "dotfiles/packs.lock")


@pytest.mark.parametrize("host", ["dsh", "opencode", "pi"])
def test_a_shim_that_names_another_home_is_no_edit(machine, host):
    machine.run("install", machine.pack(), "--host", host)
    (shim,) = [name for name, data in tracked(machine).items() if b"const DATA = null" in data]
    portable = read(machine.home / shim)
    folder = json.dumps(f"{machine.home}/.local/share/methodpack")
    write(machine.home / shim, portable.replace("DATA = null", f"DATA = {folder}"))
    machine.run("sync")
    assert folder in read(machine.home / shim)

    (new := moved(machine)).run("sync")
    assert read(new.home / shim) == portable
