"""Which conversation is sealed, which handoff waits, and when the agent is asked for one."""

import time

import pytest

from methodpack.errors import Refusal
from methodpack.handoff import errands, journal, shelf
from methodpack.runtime import private
from methodpack.runtime.places import locate
from tests.handoff.talk import BEGIN, Talk, context_of, handoffs, record_of
from tests.handoff.test_sealing import quota_line
from tests.machine import Machine, write

GOAL = "Add coupons to the cart"
ASKED = "Call the `handoff` tool"


def work(machine, goal=GOAL, **options):
    talk = Talk(machine, **options)
    talk.say(goal)
    talk.edit(f"{talk.session}.py")
    talk.send("end")
    return talk


def states(machine):
    return [(each["state"], each["goal"]) for each in handoffs(machine)]


@pytest.mark.parametrize("prompt", ["continue", "continúa donde lo dejamos, por favor"])
@pytest.mark.parametrize("is_delivered", [True, False])
def test_a_conversation_without_work_never_supersedes_a_handoff(desk, prompt, is_delivered):
    work(desk)
    idle = Talk(desk, "codex", env={"HANDOFF_ACTIVATION_MODE": "auto" if is_delivered else "explicit"})
    assert (BEGIN in idle.say(prompt)) == is_delivered
    idle.use("Bash", command="git status")

    assert f"is waiting: {GOAL}" in desk.run("handoff", "create").out

    assert states(desk) == [("waiting", GOAL)]
    assert "to read or search" in Talk(desk).start()


def test_one_that_hits_its_limit_at_once_gives_the_handoff_back(desk):
    work(desk)
    idle = Talk(desk)
    idle.say("continue")

    idle.send("limit")

    assert states(desk) == [("waiting", GOAL)]


def test_next_steps_can_be_added_after_an_idle_conversation(desk):
    work(desk)
    Talk(desk).say("continue")

    desk.run("handoff", "create", "--next", "Round totals")

    assert f"| Goal: {GOAL}\n| Next: Round totals\n" in Talk(desk).start()


def test_a_conversation_can_be_named_and_then_stays_the_choice(desk):
    work(desk, session="older-one")
    work(desk, "Rewrite every help page in plain Danish", session="other-one")
    listed = desk.run("handoff", "conversations", "--json").json["conversations"]
    assert [(each["id"], each["turns"]) for each in listed] == [("other-one", 1), ("older-one", 1)]
    assert "several" in desk.run("handoff", "create", "--conversation", "o", code=1).err
    assert "handoff conversations" in desk.run("handoff", "create", "--conversation", "x", code=1).err
    desk.run("handoff", "create", "--conversation", "older", "--handoff", "a", code=2)

    desk.run("handoff", "create", "--conversation", "latest", "--dry-run")
    desk.run("handoff", "create", "--conversation", "older")
    desk.run("handoff", "to", "generic", "--dry-run")
    desk.run("handoff", "create")

    assert states(desk)[0] == ("waiting", GOAL)


def test_a_superseded_handoff_can_be_named_and_undo_takes_that_back(desk):
    for goal in (GOAL, "Something else"):
        desk.run("handoff", "create", "--goal", goal)
    before = states(desk)

    desk.run("handoff", "create", "--handoff", handoffs(desk)[1]["id"][:6])

    assert states(desk) == [("waiting", GOAL), ("superseded", "Something else")]
    desk.run("undo")
    assert states(desk) == before


def test_a_handoff_that_was_not_needed_is_given_back(desk):
    assert "has been delivered" in desk.run("handoff", "give-back", code=1).err
    work(desk)
    errand = Talk(desk, "codex")
    assert BEGIN in errand.start()
    errand.say("fix typo")
    errand.edit("README.md")

    desk.run("handoff", "give-back")

    assert errand.start("resume") == ""
    assert f"| Goal: {GOAL}\n" in Talk(desk).start()
    desk.run("handoff", "create", "--conversation", errand.session)
    assert record_of(desk)["work"]["goal"] == "fix typo"


@pytest.mark.parametrize("from_main", [True, False])
def test_another_worktree_sees_a_handoff_and_takes_it_when_asked(desk, from_main):
    desk.git("worktree", "add", desk.root / "branch")
    branch = Machine(desk.root, desk.home, desk.root / "branch")
    here, there = (desk, branch) if from_main else (branch, desk)
    work(here)
    assert [each["worktree"] for each in handoffs(there)] == [str(here.project)]
    shown = there.run("handoff", "show")
    assert GOAL in shown.out and "Changed since" not in shown.out
    assert f"belongs to the worktree {here.project}" in shown.err

    reply = Talk(there).send("start")
    assert (context_of(reply), Talk(there).send("start")) == ("", {})
    there.run(*reply["systemMessage"].split("`")[1].split()[1:])
    there.run("handoff", "create")

    assert Talk(here, "codex").start() == ""
    assert f"| Goal: {GOAL}\n" in Talk(there, "codex").start()


def test_the_agent_is_asked_once_as_the_quota_nears_its_mark(desk):
    talk = Talk(desk, "codex")
    talk.say(GOAL)
    asked = []
    for used in (79, 80, 81, 90):
        talk.log(quota_line(used))
        asked.append(ASKED in context_of(talk.use("Bash")))

    assert asked == [False, True, False, False]


@pytest.mark.parametrize(("mode", "is_asked"), [("auto", True), ("explicit", False)])
def test_what_the_status_line_saw_is_asked_at_the_next_prompt(desk, mode, is_asked):
    talk = Talk(desk, env={"HANDOFF_ACTIVATION_MODE": mode})
    talk.send("status", rate_limits={"five_hour": {"used_percentage": 82}})

    assert (ASKED in talk.say(GOAL), talk.say("And then?")) == (is_asked, "")


@pytest.mark.parametrize("shows_quota", [False, True])
def test_requests_are_counted_only_where_the_host_shows_no_quota(desk, shows_quota):
    write(desk.project / "methodpack.toml", "[packs.handoff]\nrequest_limit = 5\n")
    talk = Talk(desk)
    talk.send("status", rate_limits={"five_hour": {"used_percentage": 3}} if shows_quota else None)
    talk.say(GOAL)

    replies = [talk.use("Read") for _ in range(4)]

    assert [ASKED in context_of(each) for each in replies] == [False, False, not shows_quota, False]
    assert [each["reason"] for each in handoffs(desk)] == ([] if shows_quota else ["quota"])
    assert ("5 requests, and your request_limit is 5" in replies[-1].get("systemMessage", "")) != shows_quota


def test_a_request_limit_that_is_no_number_is_reported(desk):
    process = Talk(desk, env={"HANDOFF_REQUEST_LIMIT": "lots"}).launch("prompt", prompt=GOAL)

    assert "Give a whole number" in process.communicate()[1]


def test_a_seal_that_outlasts_its_hook_is_finished_all_the_same(desk, monkeypatch):
    Talk(desk).say(GOAL)
    places = locate(desk.env, str(desk.project))
    monkeypatch.setattr(errands, "SECONDS", 1)

    with private.locked(f"{shelf.folder(places)}/lock"), pytest.raises(Refusal, match="not finished"):
        errands.seal(journal.latest(places), "limit")

    for _ in range(600):
        if shelf.stored(places):
            break
        time.sleep(0.1)
    assert states(desk) == [("waiting", GOAL)]
