"""Where a required pack comes from, and what a stranger's requirement cannot reach."""

import json
import shutil

import pytest

from tests.machine import Machine, read, write
from tests.test_dependencies import pack
from tests.test_marketplaces import HOST, head, online, plugin, publish, skills

PROJECT = ("--scope", "project", *HOST)


@pytest.fixture(autouse=True)
def _online(machine):
    online(machine)


def needing(folder, name, /, **keys):
    table = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
    return write(plugin(folder, name) / "pack.toml", f'name = "{name}"\n[[requires]]\n{table}').parent


def test_a_remote_pack_cannot_name_a_folder_of_the_home_as_owner_and_repository(machine):
    plugin(machine.home / "mill/diary", "diary")
    machine.commit(needing(machine.root / "chair", "chair", name="diary", source="mill/diary"))
    assert "cannot fetch it" in machine.run("install", "mill/chair", *HOST, code=1).err


def test_an_archive_or_a_link_does_not_lead_to_other_folders(machine):
    plugin(machine.root / "diary", "diary")
    folder = needing(machine.root / "new/chair", "chair", name="diary", source="../diary")
    archive = shutil.make_archive(machine.root / "chair", "zip", folder)
    (machine.root / "new/diary").symlink_to(machine.root / "diary")
    for source in (archive, folder):
        assert "cannot require" in machine.run("install", source, *HOST, code=1).err


@pytest.mark.parametrize("keys", [{"source": "../diary"}, {"marketplace": "private"}])
def test_a_cloned_project_cannot_pull_in_a_folder_of_this_machine(machine, keys):
    plugin(machine.root / "diary", "diary")
    plugin(machine.root / "private/diary", "diary")
    machine.run(
        "marketplace", "add", publish(machine, {"name": "diary", "source": "./diary"}, name="private")
    )
    needing(machine.project, "chair", name="diary", **keys)
    write(machine.project / "methodpack.toml", '[packs.chair]\nsource = "./"\nhosts = ["claude-code"]')
    for command in ("sync", "upgrade"):
        assert "can lead outside the project" in (err := machine.run(command, code=1).err)
    assert not (machine.project / ".claude/skills/diary").exists()
    machine.follow(err)
    machine.run("sync")
    assert (machine.project / ".claude/skills/diary").exists()


def test_a_forged_lock_does_not_have_a_refused_source_read_under_another_name(machine):
    plugin(machine.root / "diary", "diary")
    write(machine.project / "methodpack.toml", '[packs.chair]\nsource = "../diary"')
    pin = {"source": "../diary", "hash": "sha256:0", "requires": [{"name": "diary", "source": "../diary"}]}
    write(machine.project / "methodpack.lock", json.dumps({"packs": {"chair": pin}}))
    assert "can lead outside the project" in machine.run("sync", code=1).err
    assert not list(machine.project.rglob("SKILL.md"))


def test_a_forged_lock_does_not_widen_what_was_agreed_to(machine):
    plugin(machine.root / "diary", "diary")
    machine.run("install", plugin(machine.root / "chair", "chair"), *PROJECT)
    lock = json.loads(read(machine.project / "methodpack.lock"))
    lock["packs"]["chair"]["requires"] = [{"name": "diary", "source": "../diary"}]
    write(machine.project / "methodpack.lock", json.dumps(lock))
    assert "can lead outside the project" in machine.run("sync", code=1).err
    assert not (machine.project / ".claude/skills/diary").exists()


@pytest.mark.parametrize("source", ["mill/timber", "{root}/timber", "{root}/timber@main"])
def test_a_plugin_finds_the_one_beside_it(machine, source):
    needing(machine.root / "timber/ash", "ash", name="elm", source="../elm")
    plugin(machine.root / "timber/elm", "elm")
    publish(machine, *({"name": name, "source": f"./{name}"} for name in ("ash", "elm")))
    out = machine.run("install", source.format(root=machine.root), "--plugin", "ash", *PROJECT).out
    assert "Installed elm" in out


def test_a_folder_beside_one_in_a_local_repository_comes_from_the_same_ref(machine):
    shelf = needing(machine.root / "a@b/shelf/chair", "chair", name="glue", source="../glue").parent
    plugin(shelf / "glue", "glue", version="1.0.0")
    machine.commit(shelf)
    plugin(shelf / "glue", "glue", version="unsaved")
    machine.run("install", f"{shelf}@main//chair", *HOST)
    assert skills(machine)["glue-skill"] == "1.0.0"


def test_a_marketplaces_own_tag_is_not_the_version_of_its_plugins(machine):
    plugin(machine.root / "timber/ash", "ash", dependencies=[{"name": "elm", "version": "^1.2"}])
    plugin(machine.root / "timber/elm", "elm", version="1.2.3")
    folder = publish(machine, *({"name": name, "source": f"./{name}"} for name in ("ash", "elm")))
    machine.git("tag", "v9.0.0", cwd=folder)
    assert "Installed elm 1.2.3" in machine.run("install", "mill/timber@v9.0.0", "--plugin", "ash", *HOST).out


def test_plugins_kept_elsewhere_need_each_other_and_a_teammate_gets_both(machine):
    entries = []
    for name, needs in (("oak", ["yew@timber"]), ("yew", [])):
        machine.commit(folder := plugin(machine.root / name, name, dependencies=needs))
        source = {"source": "github", "repo": f"mill/{name}", "sha": head(machine, folder)}
        entries.append({"name": name, "source": source})
    publish(machine, *entries)
    assert "Installed yew" in machine.run("install", "mill/timber", "--plugin", "oak", *PROJECT).out
    publish(machine)
    shutil.rmtree(machine.project / ".claude/skills")
    online(Machine(machine.root, machine.root / "other home")).run("sync", "--frozen")
    assert (machine.project / ".claude/skills/yew").exists()


def test_what_was_pulled_from_a_removed_marketplace_is_still_upgraded(machine):
    plugin(machine.root / "timber/elm", "elm", version="1.0.0")
    publish(machine, entry := {"name": "elm", "source": "./elm"})
    machine.run("marketplace", "add", "mill/timber")
    machine.run("install", needing(machine.root / "chair", "chair", name="elm", marketplace="timber"), *HOST)
    machine.run("marketplace", "remove", "timber")
    plugin(machine.root / "timber/elm", "elm", version="2.0.0")
    publish(machine, entry)
    machine.run("upgrade")
    assert skills(machine)["elm-skill"] == "2.0.0"


def test_packs_that_must_move_together_do(machine):
    for major in "12":
        pack(machine, "glue", f"{major}.0.0")
        pack(machine, "joint", f"{major}.0.0", glue=f"^{major}")
        pack(machine, "chair", f"{major}.0.0", glue=f"^{major}", joint=f"^{major}")
        machine.run("install", "mill/chair", *HOST)
    assert set(skills(machine).values()) == {"2.0.0"}


def test_a_chosen_pack_that_lacks_a_host_of_its_user_is_reported(machine):
    machine.run("install", pack(machine, "glue"), "--host", "codex")
    out = machine.run("install", pack(machine, "chair", glue=""), *HOST).out
    assert "glue, which is not installed for claude-code" in out
    (finding,) = machine.findings()
    machine.follow(finding["fix"])
    assert ("glue" in skills(machine), machine.findings()) == (True, [])


def test_a_range_that_is_none_holds_only_its_own_pack(machine):
    for source in (pack(machine, "saw"), pack(machine, "glue"), plugin(machine.root / "chair", "chair")):
        machine.run("install", source, *HOST)
    plugin(machine.root / "chair", "chair", dependencies=[{"name": "glue", "version": "latest"}])
    pack(machine, "saw", "2.0.0")
    assert "chair needs glue latest" in machine.run("upgrade", code=1).err
    assert skills(machine)["saw"] == "2.0.0"
