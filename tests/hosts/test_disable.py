"""A pack that is switched off in one project, a project's hooks in a subfolder, and what packs cost."""

import json
import re

import pytest

from tests.hosts.nine import EVERY_HOST, lived_in, talk, times_listed
from tests.hosts.rig import HOSTS, PATH, Shell, ask
from tests.lathe import lathe
from tests.machine import BOOTSTRAP, write


@pytest.fixture(scope="module")
def switched(tmp_path_factory):
    machine = lived_in(tmp_path_factory.mktemp("switched"))
    write(machine.home / ".pi/agent/trust.json", json.dumps({str(machine.project): True}))
    for source in (machine.pack(), lathe(machine.root)):
        machine.run("install", source, *EVERY_HOST)
        machine.run("disable", source.name, "--scope=local")
    return machine


@pytest.mark.parametrize("host", HOSTS)
def test_a_disabled_pack_is_gone_but_for_what_status_names(switched, host):
    text = talk(switched, host).text
    packs = switched.run("status", "--json").json["packs"]
    named = " ".join(
        line for pack in packs for each in pack["hosts"] if each["host"] == host for line in each["advice"]
    )
    found = {
        "bootstrap": BOOTSTRAP in text,
        "glue": times_listed(host, text, "glue") > 0,
        "sharpen": times_listed(host, text, "sharpen") > 0,
        "fitter": bool(re.search("lathe.fitter", text)),
    }
    assert found == {each: each in named for each in found}


def test_claude_code_lists_a_pack_that_only_this_project_enables(tmp_path):
    machine = lived_in(tmp_path)
    for source in (machine.pack(), lathe(machine.root)):
        machine.run("install", source, "--host=claude-code")
        machine.run("disable", source.name)
    words = (BOOTSTRAP, "calls for glue", "calls for sharpen", "lathe:fitter")
    text = talk(machine, "claude-code").text
    assert not any(each in text for each in words)
    for pack in ("joinery", "lathe"):
        machine.run("enable", pack, "--scope=local")
    text = talk(machine, "claude-code").text
    assert [text.count(each) for each in words] == [1] * 4


@pytest.mark.parametrize("folder", ["", "apps/web"])
def test_claude_code_has_a_projects_gate_and_guard_once_wherever_it_starts(tmp_path, folder):
    machine = lived_in(tmp_path)
    guard = {"type": "command", "command": f"echo ran >> {tmp_path}/log; echo Not here. >&2; exit 2"}
    write(
        lathe(machine.root) / "hooks/hooks.json", json.dumps({"hooks": {"PreToolUse": [{"hooks": [guard]}]}})
    )
    write(
        machine.home / ".claude.json",
        json.dumps({"projects": {str(machine.project): {"hasTrustDialogAccepted": True}}}),
    )
    for source in (machine.pack(), machine.root / "lathe"):
        machine.run("install", source, "--host=claude-code", "--scope=project", "--allow-hooks")
    (cwd := machine.project / folder).mkdir(parents=True, exist_ok=True)
    answer = ask("claude-code", machine.home, cwd, script=[Shell("touch made")])
    assert (answer.text.count(BOOTSTRAP), (cwd / "made").exists()) == (1, False)
    assert (tmp_path / "log").read_text() == "ran\n"


def test_status_is_within_a_tenth_of_what_the_hosts_send(tmp_path):
    machine = lived_in(tmp_path)
    for source in ("aegis", lathe(machine.root)):
        machine.run("install", source, *EVERY_HOST)
    checks = machine.run("doctor", "--live", "--json", env={"PATH": PATH}).json["checks"]
    for total in machine.run("status", "--json").json["totals"]:
        own = (
            each["detail"] for each in checks if (each["name"], each["host"]) == ("live-cost", total["host"])
        )
        measured = sum(int(re.search(r"takes (\d+)", each)[1]) for each in own)
        assert total["characters"] == pytest.approx(measured, rel=0.1), total["host"]


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        ("shop/.opencode/opencode.json", {"skill": {"glue": "ask", "*": "allow"}}),
        ("shop/.opencode/opencode.json", {"skill": {"*": "allow"}}),
        ("shop/opencode.json", {"skill": {"gl*": "ask"}, "*": "allow"}),
        ("home/.config/opencode/opencode.json", {"skill": {"glue": "ask", "g*": "allow"}}),
    ],
)
def test_status_names_a_rule_of_the_users_exactly_when_opencode_lets_it_outrank_ours(tmp_path, file, rules):
    machine = lived_in(tmp_path)
    top, _, name = file.partition("/")
    write((machine.home if top == "home" else machine.project) / name, json.dumps({"permission": rules}))
    machine.run("install", machine.pack(), "--host=opencode")
    machine.run("skill", "disable", "glue", "--scope=local")
    is_listed = times_listed("opencode", talk(machine, "opencode").text, "glue") > 0
    assert is_listed == ("outranks" in machine.run("status").out) == (rules != {"skill": {"*": "allow"}})


@pytest.mark.parametrize(("host", "scope"), [("pi", "local"), ("opencode", "user")])
def test_status_counts_a_skill_that_the_users_own_settings_keep_listed(tmp_path, host, scope):
    """pi has not been told to trust the project, and OpenCode has a later rule that allows every skill."""
    machine = lived_in(tmp_path)
    rules = {"permission": {"skill": {"glue": "ask", "*": "allow"}}}
    write(machine.home / ".config/opencode/opencode.json", json.dumps(rules))
    machine.run("install", machine.pack(), "--host", host)
    machine.run("disable", "joinery", "--scope", scope)

    text, (status,) = talk(machine, host).text, machine.run("status", "--json").json["packs"][0]["hosts"]
    listed = [each for each in ("glue", "measure") if times_listed(host, text, each)]
    assert "glue" in listed and listed == [each for each in ("glue", "measure") if each in status["items"]]
