"""Who is at work, and what a conversation is told of that."""

import json
import subprocess
import sys

import pytest

from methodpack.team.rules import objective
from tests.machine import Machine, read, write
from tests.team.crew import BILLING, INVOICES, STOCK, Mate

WORK = "Add currency support to invoices"


def test_the_digest_tells_who_works_on_what_and_is_empty_when_nobody_does(shop):
    first = Mate(shop)
    assert first.send("start", source="startup") == {}
    assert first.say(f"{WORK}\nand here is much more") == ""
    first.edits(STOCK)

    digest = Mate(shop, shop.annex, "codex").start()

    assert (
        f'| sam ({first.name}) · claude-code · worktree shop, branch main · apps/store · "{WORK}" · working'
        in digest
    )
    assert "much more" not in digest


def test_a_conversation_goes_idle_then_away_then_is_gone(shop):
    mate = Mate(shop).begin()
    states = []
    for minutes in (10, 0, 25, 90):
        shop.pass_time(minutes * 60)
        states += [each["state"] for each in shop.team("status")["conversations"]] or ["gone"]
        if minutes == 10:
            mate.send("stop")
            shop.pass_time(10 * 60)
    assert states == ["working", "idle", "away", "gone"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_crashed_conversation_ends_by_itself_and_its_task_returns(shop):
    host = "import subprocess, sys, time; subprocess.run(sys.argv[1:]); print(flush=True); time.sleep(120)"
    mate = Mate(shop)
    with mate.launch("prompt", through=[sys.executable, "-c", host], prompt=WORK) as process:
        process.stdout.readline()
        shop.run("task", "add", "Paint the door")
        assert mate.task("take")["stage"] == "taken"
        process.kill()

    assert shop.team("status")["conversations"] == []
    assert shop.run("task", "list", "--json").json["tasks"][0]["stage"] == "open"


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (f"<hook_context>BEGIN\nEND</hook_context>\n\n## {WORK}", WORK),
        ("给发票加上对多种货币的支持", "给发票加上对多种货币的支持"),
        (
            "Use password=hunter2hunter2 for the staging database",
            "Use password=[redacted] for the staging database",
        ),
        ("Yes, that sounds good to me, please go ahead", ""),
        ("fix it", ""),
        (f"/review {WORK}", ""),
        (f"[private] {WORK}", ""),
        ("0x1f 0x2a 0x3b 0x4c 0x5d 0x6e 0x7f 0x8a", ""),
    ],
)
def test_the_objective_of_a_prompt(prompt, expected):
    assert objective.of_prompt(prompt) == expected


def test_the_objective_follows_new_work_then_the_plan_then_a_task(shop):
    mate = Mate(shop).begin(WORK)

    def stated():
        (each,) = shop.team("status")["conversations"]
        return each["objective"], each["objective_source"]

    mate.say("Why does that take so very long to finish?")
    assert stated() == (WORK, "prompt")
    mate.say("Now rename the stock table to inventory")
    assert stated()[0].startswith("Now rename")
    todos = [{"content": "Old", "status": "completed"}, {"content": "Migrate", "status": "in_progress"}]
    mate.send("after-tool", tool_name="TodoWrite", tool_input={"todos": todos})
    assert stated() == ("Migrate", "plan")
    mate.task("take", mate.task("add", "Paint the door")["id"])
    assert stated() == ("Paint the door", "task")


def test_a_host_that_cannot_take_the_digest_at_the_start_gets_it_with_the_first_prompt(shop):
    Mate(shop).begin(WORK)
    kimi, gemini = Mate(shop, shop.annex, "kimi-code"), Mate(shop, shop.annex, "gemini")
    assert (kimi.start(), gemini.start("clear")) == ("", "")
    assert [WORK in mate.say() for mate in (kimi, gemini, kimi)] == [True, True, False]


def test_attach_names_the_latest_conversation_and_a_dormant_one_shares_nothing(apart):
    apart.configure('activation_mode = "explicit"\n')
    dormant = Mate(apart).begin(WORK)
    dormant.edits(BILLING)
    dormant.send("end")
    assert not apart.state.exists()
    assert "dormant" in apart.run("team", "sync", code=1).err
    assert apart.team("changes") == {"changes": [], "commits": [], "edits": []}

    apart.run("attach", "api")
    older, newer = Mate(apart).begin(), Mate(apart).begin()
    assert (newer.name, older.name.startswith("claude-")) == ("api", True)
    apart.team("claim", INVOICES, "--hard", cwd=apart.annex)
    assert newer.tries(INVOICES)["deny"]
    apart.run("detach")
    assert newer.tries(INVOICES) == {}
    newer.send("end")
    assert len(apart.team("status")["conversations"]) == 1


def test_the_status_line_stands_above_the_users_own(tmp_path):
    machine = Machine(tmp_path)
    settings = write(
        machine.home / ".claude/settings.json", '{"statusLine": {"type": "command", "command": "echo MINE"}}'
    )
    before = machine.snapshot()
    machine.run("install", "team", "--host", "claude-code")
    machine.run("install", "handoff", "--host", "claude-code")

    def line():
        command = json.loads(read(settings))["statusLine"]["command"]
        payload = json.dumps({"session_id": "mine", "cwd": str(machine.project)})
        return subprocess.run(
            ["sh", "-c", command], input=payload, env=machine.env, capture_output=True, text=True
        ).stdout

    assert line() == "MINE\n"
    other = Mate(machine, person="priya").begin()
    other.team("notify", "all", "Lunch")
    assert line() == f"team ● priya {other.name} · 1 note\nMINE\n"
    assert machine.findings() == []
    assert not (machine.home / ".claude/CLAUDE.md").exists()
    machine.run("uninstall", "handoff")
    machine.run("uninstall", "team")
    assert machine.snapshot() == before


def test_clones_are_one_project_and_a_name_joins_repositories(shop):
    clone, other = shop.root / "clone", shop.root / "other"
    shop.git("clone", shop.project, clone)
    shop.git("init", other)

    def project(folder):
        return shop.team("iam", cwd=folder)["project"]

    assert project(shop.project) == project(shop.annex) == project(clone) != project(other)
    shop.git("remote", "add", "origin", "git@example.com:Acme/shop.git")
    shop.git("remote", "set-url", "origin", "https://sam:hunter2@example.com/acme/shop", cwd=clone)
    assert project(shop.annex) == project(clone) == "example.com/acme/shop"
    shop.configure('project = "portal"\n')
    write(other / ".relay.json", '\ufeff{"project": "portal"}\r\n')
    assert project(shop.annex) == project(other) == "portal"


def test_a_person_is_named_by_git_until_they_choose_a_name(apart):
    assert apart.team("iam")["person"] == "sam"
    apart.git("config", "user.email", "1234+Priya@users.noreply.github.com")
    mate = Mate(apart).begin()
    apart.team("notify", "priya", "Water the plants")

    assert apart.team("iam", "Priya N")["person"] == "priya-n"

    assert [each["person"] for each in apart.team("status")["conversations"]] == ["priya-n"]
    assert "Water the plants" in mate.say()
    assert "cannot be a name" in apart.run("team", "iam", "all", code=1).err


def test_a_conversation_keeps_its_person_where_its_host_drops_the_variable(shop):
    mate = Mate(shop, person="priya").begin()
    assert shop.team("iam", env={"HOST_SESSION_ID": mate.session})["person"] == "priya"
