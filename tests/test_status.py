"""`status` says what the files and the user's own settings give, not what the config hopes for."""

import json
import re

import pytest

from tests.lathe import lathe
from tests.machine import read, write


def on_host(machine, **options):
    (pack,) = machine.run("status", "--json", **options).json["packs"]
    return pack["hosts"][0]


@pytest.mark.parametrize("keys", ["enabled = false", 'activation_mode = "explicit"\nstrict = true'])
def test_skills_are_not_called_hidden_until_a_hand_edited_config_is_synced(machine, keys):
    machine.run("install", machine.pack(), "--host=claude-code")
    before = on_host(machine)["items"]
    write(machine.home / ".config/methodpack/config.toml", f"[packs.joinery]\n{keys}\n")

    host = on_host(machine)
    assert host["items"]["glue"] == before["glue"] and host["items"]["block"] > before["block"]
    machine.follow(*host["advice"])
    assert (on_host(machine)["items"], on_host(machine)["advice"]) == ({}, [])


def test_skills_are_not_called_listed_while_the_files_still_hide_them(machine):
    machine.run("install", machine.pack(), "--host=claude-code")
    machine.run("disable", "joinery")
    (machine.home / ".config/methodpack/config.toml").unlink()

    assert "glue" not in on_host(machine)["items"]
    machine.follow(*on_host(machine)["advice"])
    assert "glue" in on_host(machine)["items"]


@pytest.mark.parametrize("command", ["disable joinery", "activation-mode explicit --strict"])
def test_a_later_rule_of_the_users_is_named_where_it_keeps_a_skill_listed(machine, command):
    config = machine.home / ".config/opencode/opencode.json"
    write(config, json.dumps({"permission": {"skill": {"glue": "ask", "*": "allow"}}}))
    machine.run("install", machine.pack(), "--host=opencode")

    said = machine.run(*command.split()).out
    assert "hiding glue, since your rule `permission.skill.*`" in said and "Put that rule first" in said
    assert list(on_host(machine)["items"]) == ["glue"] and len(on_host(machine)["advice"]) == 1

    document = json.loads(read(config))
    document["permission"]["skill"] = {"*": "allow"} | document["permission"]["skill"]
    write(config, json.dumps(document))
    assert (on_host(machine)["items"], on_host(machine)["advice"]) == ({}, [])


@pytest.mark.parametrize(
    ("decided", "default", "is_hidden"),
    [
        ({}, "ask", False),
        ({}, "always", True),
        ({"..": True}, "never", True),
        ({"..": True, ".": False}, "always", False),
    ],
)
def test_a_switch_that_needs_trust_counts_only_with_it(machine, decided, default, is_hidden):
    trust = {str((machine.project / name).resolve()): each for name, each in decided.items()}
    write(machine.home / ".pi/agent/trust.json", json.dumps(trust))
    write(machine.home / ".pi/agent/settings.json", json.dumps({"defaultProjectTrust": default}))
    machine.run("install", machine.pack(), "--host=pi")
    machine.run("disable", "joinery", "--scope=local")

    host = on_host(machine)
    assert ("glue" in host["items"], "trusted this project" in "".join(host["advice"])) == (
        not is_hidden,
    ) * 2


def test_a_placeholder_for_the_entry_skill_spares_kimi_the_bootstrap(machine):
    machine.run("install", machine.pack(), "--host=kimi-code")
    assert "bootstrap" in on_host(machine)["items"]
    machine.run("disable", "joinery", "--scope=local")
    assert "bootstrap" not in on_host(machine)["items"]


def test_a_projects_plugin_lists_nothing_in_a_subfolder(machine):
    machine.commit()
    machine.run("install", lathe(machine.root), "--host=claude-code", "--scope=project")
    (folder := machine.project / "web").mkdir()

    in_root, below = on_host(machine), on_host(machine, cwd=folder)
    assert below["items"].keys() <= {"block", "bootstrap"} and len(in_root["items"]) > len(below["items"])
    assert ["only in the project's root" in "".join(each["advice"]) for each in (in_root, below)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("[packs.Joinery]\nenabled = false", "Write joinery."),
        ("[packs.joinery]\ndisabled = true", "`enabled = false`"),
    ],
)
def test_the_doctor_names_a_switch_that_is_misspelt(machine, text, fix):
    machine.run("install", machine.pack(), "--host=codex")
    write(machine.home / ".config/methodpack/config.toml", text)
    assert [fix in each["fix"] for each in machine.findings()] == [True]


def test_a_list_of_disabled_skills_is_no_misspelt_switch(machine):
    machine.run("install", machine.pack(), "--host=claude-code")
    machine.run("skill", "disable", "glue")
    assert machine.findings() == []


@pytest.mark.parametrize(
    "hosts", ['hosts = ["codex", "gemini"]', 'hosts = ["codex"]\ndisabled = ["glue"]', ""]
)
def test_a_packs_table_that_was_edited_by_hand_is_not_taken_for_done(machine, hosts):
    machine.run("install", machine.pack(), "--host=codex")
    choices = machine.home / ".config/methodpack/packs.toml"
    write(choices, read(choices).replace('hosts = ["codex"]', hosts) if hosts else "")

    machine.follow(re.search("`methodpack sync[^`]*`", machine.run("status").out)[0])
    assert "methodpack sync" not in machine.run("status").out
