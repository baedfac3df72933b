"""Warnings before an edit, and claims."""

import json
import subprocess
import sys
from fnmatch import fnmatchcase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from methodpack.team import globs
from methodpack.team.arguments import duration
from tests.machine import read, write
from tests.team.crew import BILLING, INVOICES, STOCK, WRITERS, Mate, eventually


def test_another_persons_edit_is_hot_then_warm_then_no_collision_once_merged(shop):
    priya, sam = Mate(shop, person="priya").begin(), Mate(shop, shop.annex).begin()
    priya.edits(STOCK)

    assert f"Collision (hot) on {STOCK}: priya (" in sam.tries(STOCK)["ask"]
    assert sam.tries(STOCK) == sam.tries(INVOICES) == priya.tries(STOCK) == {}
    shop.pass_time(3 * 60)
    assert sam.tries(STOCK)["ask"], "the user said no, so the question comes again"
    assert "Collision (hot)" in sam.edits(STOCK), "the model never saw the question"
    shop.pass_time(3 * 60)
    assert sam.tries(STOCK) == {}, "the user said yes, which snoozes it"

    shop.pass_time(20 * 60)
    assert "Collision (warm)" in sam.tries(STOCK)["context"]
    assert sam.tries(STOCK) == {}

    priya.commits()
    shop.git("checkout", STOCK, cwd=shop.annex)
    shop.git("merge", "main", cwd=shop.annex)
    sam.edits(STOCK)
    shop.settle()
    assert sam.tries(STOCK).keys() == {"notice"}
    assert [each["level"] for each in sam.team("who", STOCK)["edits"] if each["person"] == "priya"] == [
        "sequential"
    ]


@pytest.mark.parametrize("host", ["codex", *WRITERS])
def test_each_host_is_warned_once_in_its_own_way_and_a_hard_claim_keeps_denying(shop, host):
    Mate(shop).edits(STOCK)
    mate = Mate(shop, shop.annex, host)
    names = (INVOICES, STOCK) if host == "codex" else (STOCK,)

    warning = mate.tries(*names)  # The first call of a conversation has no shortcut.
    mate.say()

    assert (
        "Collision (same-dev)"
        in warning["context" if host in ("claude-code", "codex", "copilot") else "deny"]
    )
    assert mate.tries(*names) == {}
    shop.team("claim", "apps/store", "--hard", "--note", 'Counting "stock" \\ ünits')
    assert all('Counting "stock" \\ ünits' in mate.tries(*names)["deny"] for _ in range(2))


def test_nobody_is_asked_where_nobody_can_answer(shop):
    shop.team("claim", "apps/**/*.{ts,tsx}")
    mate, headless = Mate(shop, shop.annex).begin(), Mate(shop, shop.annex, METHODPACK_INTERACTIVE="0")
    assert "soft claim" in mate.tries(STOCK, permission_mode="bypassPermissions")["context"]
    assert "soft claim" in mate.tries(INVOICES, agent_id="helper")["context"]
    assert "soft claim" in headless.tries(STOCK)["context"]


def test_a_claim_from_a_shell_is_its_worktrees_until_it_expires_or_is_released(shop):
    here, there = Mate(shop).begin(), Mate(shop, shop.annex).begin()
    shop.team("claim", "stock.ts", "--hard", "--ttl", "30m", cwd=shop.project / "apps/store")
    assert (here.tries(STOCK), there.reads(STOCK)) == ({}, {})
    assert there.tries(STOCK)["deny"]
    (shop.annex / "link.ts").symlink_to(STOCK)
    assert there.tries("link.ts")["deny"]
    assert here.tries(shop.annex / STOCK)["deny"], "a file is judged in the worktree that holds it"
    assert there.team("claim", "apps")["overlaps"][0]["target"] == STOCK
    assert "no claim" in there.run("team", "release", STOCK, code=1).err
    shop.pass_time(31 * 60)
    assert there.tries(STOCK) == {}

    shop.team("claim", ".", "--hard")
    assert there.tries(BILLING)["deny"]
    assert shop.team("release")["released"] == ["**"]
    assert there.tries(BILLING) == {}
    shop.git("worktree", "remove", "--force", shop.annex)
    assert shop.team("status")["claims"] == []


def test_a_second_hard_claim_cannot_shut_the_first_holder_out(shop):
    shop.team("claim", "apps/store", "--hard")
    here, there = Mate(shop).begin(), Mate(shop, shop.annex).begin()

    for target in ("apps", STOCK):
        assert "make a soft claim" in there.run("team", "claim", target, "--hard", code=1).err

    assert here.tries(STOCK) == {} and there.tries(STOCK)["deny"]
    assert there.team("claim", STOCK)["overlaps"]
    here.team("claim", "apps/store", "--hard", "--ttl", "1d")
    here.team("release")
    assert there.team("claim", STOCK, "--hard")["claim"]["hard"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["claim", "../elsewhere"], "outside this worktree"),
        (["claim", " "], "is empty"),
        (["who", "a\0b"], "cannot be a path"),
        (["mute", "a\ud800"], "cannot be a path"),
        (["claim", "apps", "--ttl", "25h"], "cannot last"),
        (["claim", "apps", "--ttl", "soon"], "no length of time"),
        (["notify", "nobody", "Hello"], "unknown person"),
        (["notify", "all", "x" * 1001], "over 1,000"),
        (["impacts", "--ack", "feed"], "no change set"),
        (["impact-of", "missing.ts"], "no file"),
        (["impact-of", "--commit", "--all"], "no commit"),
        (["changes", "--kind", "edit"], "Did you mean 'edits'"),
        (["unmute", "apps"], "Nothing is muted"),
    ],
)
def test_bad_input_is_refused_with_its_cause(shop, words, cause):
    assert cause in shop.run("team", *words, code=1).err


def test_a_claim_on_nothing_says_so(shop):
    said = [
        "Nothing is at" in shop.run("team", "claim", word).out for word in ("aps", "apps/st*/*.ts", "*.md")
    ]
    assert said == [True, False, False]


def test_a_mute_silences_all_but_a_hard_claim_and_settings_choose_the_action(shop):
    priya, sam = Mate(shop, person="priya").begin(), Mate(shop, shop.annex).begin()
    priya.edits(STOCK)
    for target in ("apps/store", "@priya"):
        shop.team("mute", target)
        assert sam.tries(STOCK) == {}
        shop.team("claim", STOCK, "--hard")
        assert sam.tries(STOCK)["deny"]
        shop.team("release")
        shop.team("unmute", target)

    shop.configure('[collision]\nhot = "off"\n')
    assert sam.tries(STOCK) == {}
    shop.configure('[collision]\nhot = "deny"\n')
    assert "Repeat it" in sam.tries(STOCK)["deny"]
    assert sam.tries(STOCK) == {}


def test_an_edit_through_the_shell_is_found_a_revert_is_forgotten_and_a_pull_is_not_mine(shop):
    first, second = Mate(shop).begin(), Mate(shop, shop.annex).begin()
    write(shop.project / STOCK, "const shelves = 5\n")
    first.ran("sed -i s/4/5/ stock.ts")
    assert [each["name"] for each in shop.team("who", "apps")["edits"]] == [first.name]
    shop.git("checkout", STOCK)
    assert shop.team("who", "apps")["edits"] == []

    write(shop.project / STOCK, "const shelves = 6\n")
    first.commits()
    first.edits(STOCK)
    shop.git("checkout", STOCK)
    shop.settle()
    assert "same-dev" in second.tries(STOCK)["context"], "the commit still stands"
    shop.git("merge", "--no-ff", "-m", "Merge", "main", cwd=shop.annex)
    second.ran("git merge main")
    changes = second.team("changes")
    assert [(each["name"], each["paths"]) for each in changes["commits"]] == [(first.name, [STOCK])]
    assert changes["edits"] == []


@pytest.mark.parametrize("state", ["no git", "no commit", "detached"])
def test_any_kind_of_folder_works(empty, state):
    if state != "no git":
        empty.git("init")
    if state == "detached":
        empty.commit()
        empty.git("checkout", "--detach")
    first, second, name = Mate(empty).begin(), Mate(empty).begin(), "mön dossier/[id] 价格.py"

    first.edits(name, "def price(): ...\n")

    assert f"on {name}:" in second.tries(name)["context"]
    result = empty.run("team", "changes", "--json")
    assert ([each["path"] for each in result.json["edits"]], result.err) == ([name], "")
    assert len(result.json["changes"]) == (state != "no git")


def test_a_tool_that_neither_reads_nor_edits_starts_no_python_and_an_edit_loads_little(machine):
    machine.run("install", "team", "--host", "claude-code", "--scope", "project")
    payload = {"session_id": "one", "cwd": str(machine.project)}
    machine.run("team", "claim", "a.ts", "--hard", cwd=machine.project)
    data, log = machine.home / ".local/share/methodpack", machine.root / "imports"
    spy = write(machine.root / "python", f'#!/bin/sh\nexec "{sys.executable}" -X importtime "$@" 2>"{log}"\n')
    spy.chmod(0o755)
    write(data / "interpreters", f"{spy}\n{sys.executable}\n")
    (command,) = machine.hook_commands("PreToolUse")

    def imports(tool, separators):
        call = json.dumps(
            payload
            | {"tool_input": {"file_path": "a.ts", "command": '"tool_name":"Edit"'}, "tool_name": tool},
            separators=separators,
        )
        subprocess.run(["/bin/sh", "-c", command], input=call.encode(), env=machine.env, check=True)
        return {line.rpartition("|")[2].strip() for line in read(log).splitlines()} if log.exists() else None

    assert [imports(tool, each) for tool in ("Bash", "mcp__x__Edit") for each in (None, (",", ":"))] == [
        None
    ] * 4

    def edit_after_a_start():
        """On a busy disk a hook can miss its deadline or find the store locked, and take the usual way."""
        machine.hooks("SessionStart", payload)
        loaded = imports("Edit", (",", ":"))
        return "methodpack.runtime.gate" not in loaded and loaded

    loaded = eventually(edit_after_a_start)
    assert "methodpack.team.guard" in loaded
    assert loaded.isdisjoint({"typing", "re", "json", "contextlib"})


@pytest.mark.parametrize(
    ("glob", "covered", "other"),
    [
        ("src", "src/a/b.ts", "src2/b.ts"),
        ("src/*.ts", "src/b.ts", "src/a/b.ts"),
        ("**/api/**/route.{ts,js}", "api/route.js", "api/route.tsx"),
        ("app/[id]/?.ts", "app/[id]/a.ts", "app/i/a.ts"),
        ("*a" * 200, "a" * 200, "a" * 199),
    ],
)
def test_globs(glob, covered, other):
    assert (globs.covers([glob], covered), globs.covers([glob], other)) == (True, False)


@given(st.text("ab*?", max_size=8).filter(lambda text: text and "**" not in text), st.text("ab", min_size=1))
def test_one_name_matches_as_in_the_standard_library(glob, name):
    assert globs.covers([glob], name) == fnmatchcase(name, glob)


@pytest.mark.parametrize("word", ["90m", "90min", "90 Minutes", "1h30m", "1 hour 30 mins", "1.5h"])
def test_a_length_of_time_can_be_written_as_people_say_it(word):
    assert duration(word) == 5400
