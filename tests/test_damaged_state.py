"""Each file that brake, handoff, audit and attach keep is damaged at every key, and gives no traceback."""

import json
import re
import shutil

import pytest

from tests.brake.agent import Agent, claude, codex_count, codex_response, codex_start, gemini
from tests.handoff.talk import BEGIN, Talk, record_of
from tests.machine import Machine, read, write

DEEP = "[" * 2000 + "]" * 2000
WRONG = (None, 0, "x", [[]], {"a": 1}, "{deep}")


def damaged(value):
    """Yield the value with each of its parts in turn left out, of another type, or deeply nested."""
    yield from WRONG
    if isinstance(value, dict):
        yield value | {"extra": "{deep}"}
        for key, item in value.items():
            yield {name: each for name, each in value.items() if name != key}
            yield from (value | {key: each} for each in damaged(item))
    elif isinstance(value, list) and value:
        yield from ([each] for each in damaged(value[0]))


def texts(text):
    return [json.dumps(each).replace('"{deep}"', DEEP) for each in damaged(json.loads(text))]


def damage_log(path):
    """Put every damaged form of every line around the lines themselves."""
    bad = "".join(f"{text}\n" for line in read(path).splitlines() for text in texts(line))
    write(path, bad + read(path) + bad)


@pytest.fixture(scope="module")
def lived_in(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("state"))
    machine.commit()
    for pack in ("handoff", "brake"):
        machine.run("install", pack, "--host", "claude-code")
    machine.run("budget", "set", "100", "--stop")
    machine.run("brake", "on")
    machine.run("attach", "review", "--pack", "handoff")
    machine.run("handoff", "trust", "ed25519:" + "0" * 64)
    talk = Talk(machine, session="5e55-one")
    Agent(machine).prompt()
    talk.use("Write", file_path="cart.py", todos=[{"content": "Test it"}])
    talk.send("after-tool", tool_name="TaskUpdate", tool_input={"taskId": 1, "subject": "Ship it"})
    talk.answer("Decision: use cents")
    machine.run("handoff", "create")
    shutil.copytree(machine.home, machine.root / "intact")
    return machine


@pytest.fixture
def machine(lived_in):
    yield lived_in
    shutil.rmtree(lived_in.home)
    shutil.copytree(lived_in.root / "intact", lived_in.home)


@pytest.mark.parametrize(
    ("pattern", "commands"),
    [
        ("brakes.json", ["brake off --conversation x --dry-run", "brake off --dry-run"]),
        ("budgets.json", ["budget show", "budget clear --dry-run"]),
        ("activation/*.on", ["gate-check --why", "detach --dry-run", "attach --dry-run --pack brake"]),
        ("trusted-keys.json", ["handoff trust", "handoff list"]),
        ("signing-key.json", ["handoff trust", "handoff list"]),
        ("handoff/*/*.json", ["handoff show"]),
    ],
)
def test_a_damaged_file_is_read_or_refused_by_name(machine, pattern, commands):
    (path,) = machine.home.rglob(pattern)
    for text in texts(read(path)):
        write(path, text)
        for command in commands:
            result = machine.run(*command.split(), code=None)
            assert result.code == 0 or path.name in result.err, (text[:200], result.text)


def test_a_budget_of_nothing_is_damage_and_the_brake_holds(machine):
    (path,) = machine.home.rglob("budgets.json")
    write(path, read(path).replace('"tokens": 100', '"tokens": 0'))
    assert "budgets.json: the file is damaged" in machine.run("budget", "show", code=1).err
    assert "brake is on" in Agent(machine).denial()


def test_damaged_lines_of_the_audit_and_the_conversations_drop_out(machine):
    whole = machine.run("audit", "--json").json["entries"]
    for name in ("audit.jsonl", "conversations.jsonl"):
        damage_log(next(machine.home.rglob(name)))
    filters = ("--project", ".", "--since", "1d", "--conversation", "5", "--limit", "0")
    assert "sealed" in machine.run("audit", *filters).out
    entries = machine.run("audit", "--json", "--limit", "0").json["entries"]
    assert all(entry in entries for entry in whole)
    assert "5e55-one" in machine.run("brake", "status").out
    assert "conversation 5e55-one" in machine.run("brake", "on", "--conversation", "5e").out
    machine.run("budget", "show")


def test_damaged_lines_of_a_journal_drop_out(machine):
    for path in machine.home.rglob("journals/*"):
        good = read(path)
        damage_log(path)
        write(path, good + read(path) + good)  # Some damaged lines are valid, and the first and last count.
    talk = Talk(machine, session="5e55-one")
    talk.say("Go on")
    talk.use("Bash")
    talk.answer("Next: round them")
    talk.send("limit")
    talk.send("end")
    assert re.search(r"damaged lines of .*\.jsonl are left out", machine.run("handoff", "create").out)
    work = record_of(machine)["work"]
    assert ("use cents" in work["decisions"], work["next"]) == (True, ["round them"])
    assert BEGIN in Talk(machine).start()


def test_a_journal_with_nothing_but_damaged_lines_is_no_conversation(machine):
    for path in machine.home.rglob("journals/*"):
        kinds = ("opened", "prompt", "tool", "reply", "sealed", "received", "decision")
        write(path, "".join(json.dumps({"format": 1, "kind": kind}) + "\n" for kind in kinds))
    assert "no conversation is known" in machine.run("handoff", "create", code=1).err


def test_damaged_lines_of_a_transcript_drop_out(machine):
    agent = Agent(machine)
    limits = {"primary": {"used_percent": 1, "resets_at": 1}}
    agent.writes(
        claude("one", 5),
        gemini("two", 5),
        codex_start("thread", "session"),
        codex_count(5, 5),
        codex_response("three", 5),
        {"type": "user", "message": {"content": [{"text": "Add coupons"}]}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Hi", "rate_limits": limits}},
        {"type": "event_msg", "payload": {"type": "task_complete", "error": {"codex_error_info": "x"}}},
    )
    damage_log(agent.transcript)
    assert machine.run("budget", "show", "--json").json["budgets"][0]["used"] >= 15
    talk = Talk(machine, session=agent.session)
    talk.transcript = agent.transcript
    talk.use("Bash")
    talk.send("end")
    machine.run("handoff", "create")
    agent.transcript.unlink()


@pytest.mark.parametrize("lock", ["{", "{}"])
def test_the_advice_for_the_users_lock_file_works_inside_a_project(machine, lock):
    for name, scope in (("joinery", "user"), ("masonry", "project")):
        machine.run("install", machine.pack(name), "--host=claude-code", "--scope", scope)
    path = write(machine.home / ".config/methodpack/packs.lock", lock)
    advice = machine.run("sync", "--scope=user", "--frozen", code=1).err
    path.unlink()
    machine.follow(advice)
    assert "joinery" in path.read_text()
