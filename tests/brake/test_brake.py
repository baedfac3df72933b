"""Putting the brake on and off, with the hook run as Claude Code runs it."""

import shutil
import subprocess
import sys

import pytest

from tests.brake.agent import Agent, state
from tests.machine import write


def test_the_next_call_is_denied_with_the_reason_until_release(machine, agent):
    assert agent.call() == {}

    assert "Hosts that obey: claude-code." in machine.run("brake", "on", "--reason", "wrong branch").out
    assert "wrong branch" in agent.denial()
    assert agent.denial(env={"METHODPACK_ACTIVATION_MODE": "explicit"})
    before = machine.snapshot(ours=True)
    assert "Nothing to change" in machine.run("brake", "on").out
    assert machine.snapshot(ours=True) == before

    assert "Released the brake for everything" in machine.run("brake", "off").out
    assert agent.call() == {}
    assert "The brake is off" in machine.run("brake", "status").out


def test_a_projects_brake_covers_the_repositories_inside_it_and_no_neighbour(machine, agent):
    nested, neighbour = machine.project / "vendor/lib", machine.root / "shop-two"
    (nested / ".git").mkdir(parents=True)
    neighbour.mkdir()

    machine.run("brake", "on", "--project", "vendor")

    assert agent.denial() and Agent(machine, cwd=nested).denial()
    assert not Agent(machine, cwd=neighbour).denial()
    assert "no such folder" in machine.run("brake", "on", "--project", "typo", code=1).err


def test_a_conversation_is_named_by_latest_or_the_start_of_its_id(machine, agent):
    other = Agent(machine, "5e55-two")
    assert "no conversation" in machine.run("brake", "on", "--conversation", "latest", code=1).err
    other.prompt()
    agent.prompt()

    machine.run("brake", "on", "--conversation", "latest")

    assert agent.denial() and not other.denial()
    assert "several" in machine.run("brake", "on", "--conversation", "5e55", code=1).err
    machine.run("brake", "on", "--conversation", "", code=2)
    machine.run("brake", "on", "--conversation", "5e55-t")
    assert "Still stopped" in machine.run("brake", "off", "--conversation", "5e55-o").out
    status = machine.run("brake", "status", "--json").json
    assert [each["session"] for each in status["brakes"]] == ["5e55-two"]
    assert [each["session"] for each in status["conversations"]] == ["5e55-one", "5e55-two"]


def test_only_the_handoff_tools_and_the_tool_search_stay_usable(machine, agent):
    usable = [
        "mcp__methodpack-handoff__handoff",
        "mcp__methodpack_handoff__decide",
        "mcp_methodpack-handoff_status",
        "methodpack-handoff_handoff",
        "methodpack-handoff-status",
        "ToolSearch",
        "tool_search",
    ]
    others = ["mcp__other__handoff", "mcp__methodpack-handoff-two__run", "mcp__other__tool_search", ""]
    machine.run("brake", "on")

    assert [tool for tool in usable + others if agent.denial(tool)] == others


def test_a_dry_run_writes_nothing_and_undo_releases(machine, agent):
    before = machine.snapshot(ours=True)
    assert "Would put the brake on" in machine.run("brake", "on", "--dry-run").out
    assert machine.snapshot(ours=True) == before

    machine.run("brake", "on", "--yes")
    assert "Would release" in machine.run("brake", "off", "--dry-run").out
    assert agent.denial()
    assert "brake on" in machine.run("undo").out
    assert not agent.denial()


def test_it_holds_when_all_else_is_broken(machine, agent):
    for path in (
        machine.project / "methodpack.toml",
        machine.home / ".config/methodpack/config.toml",
        machine.home / ".config/methodpack/profiles/mine.toml",
        *(state(machine) / "brake" / name for name in ("brakes.json", "budgets.json", "usage.sqlite")),
    ):
        write(path, "not = [valid")
    assert "brakes.json is damaged" in agent.denial()

    assert "was damaged" in machine.run("brake", "on").out

    (state(machine) / "audit.jsonl").unlink()
    (state(machine) / "audit.jsonl").mkdir()
    assert agent.denial()
    (state(machine) / "audit.jsonl").rmdir()
    machine.run("brake", "off")
    assert not agent.denial()


def test_a_brake_whose_file_a_power_cut_emptied_holds_until_it_is_released(machine, agent):
    machine.run("brake", "on", "--project", machine.home)
    assert not agent.denial()
    write(state(machine) / "brake/brakes.json", "")

    assert "brakes.json is damaged" in agent.denial()
    machine.run("brake", "off")
    assert not agent.denial()


def test_it_says_where_nothing_will_stop(machine):
    assert "`methodpack install brake`" in machine.run("brake", "on", code=1).out

    (machine.home / ".gemini").mkdir()
    machine.run("install", "brake", "--host", "generic", "--host", "claude-code", "--scope", "project")
    said = machine.run("brake", "on").out
    assert "generic cannot be stopped" in said and "gemini lacks the pack" in said
    assert "this project only" in said and "not been seen to run in claude-code" in said
    Agent(machine).prompt()
    assert "not been seen" not in machine.run("brake", "status").out

    shutil.rmtree(machine.project / ".claude")
    assert "claude-code may not stop" in machine.run("brake", "on", code=1).out


def test_the_pack_adds_no_text_and_leaves_nothing_behind(machine):
    before = machine.snapshot()

    machine.run("install", "brake", "--host", "claude-code")
    assert [path.name for path in (machine.home / ".claude").iterdir()] == ["settings.json"]

    machine.run("uninstall", "brake")
    assert machine.snapshot() == before


def test_with_nothing_set_the_hook_loads_one_module_of_the_pack(machine, agent):
    main = machine.home / ".local/share/methodpack/lib/main.py"
    command = [sys.executable, "-I", "-S", "-v", main, "before-tool", "claude-code", "user", "brake"]

    done = subprocess.run(command, input="{}", env=machine.env, capture_output=True, text=True, check=True)

    loaded = {each.split("'")[1] for each in done.stderr.splitlines() if each.startswith("import '")}
    assert {each for each in loaded if each.startswith("methodpack.brake.")} == {"methodpack.brake.hooks"}
    assert loaded.isdisjoint({"sqlite3", "subprocess", "pathlib"})


@pytest.mark.parametrize("command", ["brake on", "brake off", "brake status", "budget set", "audit"])
def test_help_has_an_example(machine, command):
    assert f"Example: methodpack {command}" in machine.run(*command.split(), "--help").out
