"""Budgets: what is counted, and what happens at the marks."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from methodpack.runtime import audit
from tests.brake.agent import (
    Agent,
    append,
    claude,
    codex_count,
    codex_response,
    codex_start,
    gemini,
    line,
    state,
    used,
)
from tests.machine import write


def test_it_warns_once_at_each_mark_and_stops_nothing(machine, agent):
    machine.run("budget", "set", "1k")
    agent.writes(claude("a", 799))
    assert agent.call() == {}

    agent.writes(claude("b", 1))
    with ThreadPoolExecutor(4) as pool:
        (warning,) = filter(None, pool.map(lambda _: agent.call(), range(4)))
    assert "80% of the budget of 1,000 tokens a day" in warning["systemMessage"]

    agent.writes(claude("c", 200))
    assert "100%" in agent.event("Stop")["systemMessage"]
    assert agent.call() == {}
    marks = machine.run("audit", "--kind", "budget", "--json").json["entries"]
    assert [each.get("mark") for each in marks] == ["100", "80", None]


def test_a_stop_ends_on_release_or_with_a_higher_budget(machine, agent):
    machine.run("budget", "set", "100", "--stop")
    agent.writes(claude("a", 150))
    assert "150% of the budget" in agent.denial()
    assert not agent.denial("ToolSearch")
    assert machine.run("brake", "status", "--json").json["on"]

    assert "Released the stop" in machine.run("brake", "off").out
    agent.writes(claude("b", 10))
    assert not agent.denial()

    machine.run("budget", "set", "200", "--stop")
    assert not agent.denial()
    agent.writes(claude("c", 40))
    assert agent.denial()
    machine.run("budget", "clear")
    assert agent.call() == {}


def test_a_day_is_a_utc_day_and_a_total_takes_in_earlier_conversations(machine, agent):
    today = audit.now()[:10]
    agent.writes(claude("old", 1000, f"{today}T00:30:00+01:00"), claude("new", 7, f"{today}T00:00:00.000Z"))
    agent.prompt()

    assert "Used so far: 7 (7%)" in machine.run("budget", "set", "100").out
    machine.run("budget", "set", "100", "--total")
    assert used(machine) == 1007


def test_from_now_outlasts_a_change_of_the_limit(machine, agent):
    agent.writes(claude("old", 1000, "2020-01-01T00:00:00Z"))
    agent.prompt()
    machine.run("budget", "set", "100", "--total", "--from-now")
    agent.writes(claude("new", 5))

    machine.run("budget", "set", "200", "--total")

    assert used(machine) == 5


def test_a_projects_budget_counts_and_stops_only_there(machine, agent):
    (machine.root / "shop-two").mkdir()
    other = Agent(machine, "two", machine.root / "shop-two")
    machine.run("budget", "set", "100", "--project", ".", "--stop")
    machine.run("budget", "set", "1M")
    agent.writes(claude("a", 100))
    other.writes(claude("b", 500))

    assert agent.denial() and not other.denial()
    assert [each["used"] for each in machine.run("budget", "show", "--json").json["budgets"]] == [100, 600]


def test_claude_codes_parts_forks_and_subagents_count_once(machine, agent):
    machine.run("budget", "set", "1M")
    cache = {"cache_read_input_tokens": 20, "cache_creation_input_tokens": 300}
    history = [claude("a", 1, output_tokens=1, **cache), claude("a", 1, output_tokens=4000, **cache)]
    fork = Agent(machine, "fork")
    agent.writes(*history)
    fork.writes(*history)
    append(fork.transcript.with_suffix("") / "subagents/agent-1.jsonl", claude("b", 50_000))

    agent.prompt()
    fork.prompt()

    assert used(machine) == 54_321


def test_geminis_updates_and_subagents_count_once(machine, agent):
    machine.run("budget", "set", "1M")
    agent.writes(gemini("a", 10), {"$set": {"lastUpdated": "now"}}, gemini("a", 10))
    append(agent.transcript.parent / agent.session / "child.jsonl", gemini("b", 5))

    agent.prompt()

    assert used(machine) == 15


def test_codexs_two_kinds_of_line_forks_and_subagents_count_once(machine, agent):
    machine.run("budget", "set", "1M")
    main, fork, child, stranger = (
        Agent(machine, name, file=f"y/m/d/rollout-{name}.jsonl") for name in "abcd"
    )
    history = [codex_start("a", "a"), codex_count(1, 1), codex_count(1, 1), codex_count(20, 21)]
    main.writes(*history, codex_response("r1", 300), codex_count(300, 321))
    fork.writes(codex_start("b", "b"), *history, codex_count(4000, 4021))
    child.writes(codex_start("c", "a"), codex_response("r2", 50_000), codex_count(50_000, 50_000))
    stranger.writes(codex_start("d", "d"), codex_response("r3", 600_000))

    main.prompt()
    fork.prompt()

    assert used(machine) == 54_321


def test_torn_strange_and_overlong_lines_and_a_rewritten_file(machine, agent):
    machine.run("budget", "set", "1M")
    whole = line(claude("b", 20))
    strange = ['"usage"\n', claude("x", "many"), claude("y", -5), {"type": "assistant", "message": "usage"}]
    agent.writes(*strange, {"usage": "x" * 5 * 2**20}, claude("a", 1, "soon"), whole[:30])
    agent.prompt()
    assert used(machine) == 1

    agent.writes(whole[30:])
    assert used(machine) == 21

    write(agent.transcript, whole + line(claude("c", 300)))
    assert used(machine) == 321


def test_lines_once_read_are_not_read_again(machine, agent):
    machine.run("budget", "set", "1M")
    agent.writes(claude("a", 1))
    agent.prompt()

    with agent.transcript.open("r+") as file:
        file.write(line(claude("b", 9)))

    assert used(machine) == 1


@pytest.mark.parametrize("tokens", ["0", "lots", "1.5", "2.000", "1e9", "1,5M"])
def test_a_strange_amount_is_refused(machine, tokens):
    assert "no number of tokens" in machine.run("budget", "set", tokens, code=2).err


def test_dry_run_undo_and_a_damaged_count(machine):
    assert "1,500,000 tokens" in machine.run("budget", "set", "1.5M", "--dry-run").out
    assert not state(machine).exists()

    assert "not installed" in machine.run("budget", "set", "2,000").out
    assert "2,000 tokens a day" in machine.run("budget", "show").out
    ledger = write(state(machine) / "brake/usage.sqlite", "scribble" * 100)
    assert str(ledger) in machine.run("budget", "show", code=1).err

    machine.run("undo")
    assert machine.run("budget", "show", "--json").json == {"budgets": []}
