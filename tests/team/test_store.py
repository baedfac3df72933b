"""Faults, limits, settings, and what a hub needs of the store."""

import json
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from methodpack.runtime import quick_json
from methodpack.team import store as store_module
from methodpack.team.facts import KINDS, TeamDecision
from methodpack.team.opening import opened
from tests.machine import read, write
from tests.team.crew import STOCK, Mate, said_by

SAMPLE = Path(__file__).parent / "stored/facts-1.sql"


def findings(shop):
    return {each["name"]: each for each in shop.findings() if each["name"].startswith("team")}


def test_twenty_conversations_that_write_at_once_lose_nothing(apart):
    mates = [Mate(apart) for _ in range(20)]
    for number in range(20):
        write(apart.project / f"file-{number}.txt", "new\n")
    calls = [
        mate.launch("after-tool", **mate.call(f"file-{number}.txt")) for number, mate in enumerate(mates)
    ]
    assert list(map(said_by, calls)) == [{}] * 20

    recent = [each["recent"] for each in apart.team("status")["conversations"]]
    assert sorted(recent) == sorted([f"file-{number}.txt"] for number in range(20))
    assert len({each["path"] for each in apart.team("who", ".")["edits"]}) == 20
    inside = [apart.state / "team", *(apart.state / "team").iterdir()]
    assert [each for each in inside if each.exists() and stat.S_IMODE(each.stat().st_mode) & 0o077] == []


@pytest.mark.parametrize("damage", [b"", b"garbage" * 999])
def test_a_damaged_store_is_set_aside_and_reported(apart, damage):
    apart.team("decide", "Amounts are cents")
    write(apart.state / "team/facts.sqlite", damage)
    assert findings(apart)["team-store"]["severity"] == "error"
    mate = Mate(apart)

    assert "was damaged" in mate.tries(STOCK)["notice"]

    assert (apart.state / "team/facts.sqlite.damaged").read_bytes().startswith(damage)
    assert findings(apart).keys() == {"team-store", "team-failure"}
    apart.team("claim", STOCK, "--hard", cwd=apart.annex)
    assert mate.tries(STOCK)["deny"]


@pytest.mark.parametrize(
    ("good", "garbled"),
    [(b"Amounts", b"Am\xff\xffnts"), (b'"text"', b'"tExt"'), (b"PRIMARY KEY AUTO", b"PRIMARY \xcbEY AUTO")],
    ids=["a value", "a field's name", "the schema"],
)
def test_a_store_whose_text_is_garbled_is_set_aside_too(apart, good, garbled):
    apart.team("decide", "Amounts are cents")
    file = apart.state / "team/facts.sqlite"
    file.write_bytes(file.read_bytes().replace(good, garbled))

    assert ("team-store" in findings(apart)) == (b"PRIMARY" in good)
    assert "was damaged" in apart.run("team", "decisions", code=1).err
    assert apart.team("decisions")["decisions"] == []


def test_a_newer_or_locked_store_stops_no_tool_and_is_left_alone(apart):
    apart.team("claim", STOCK, cwd=apart.annex)
    mate = Mate(apart)

    def failure():
        process = mate.launch("before-tool", **mate.call(STOCK))
        out, err = process.communicate()
        assert (process.returncode, out) == (0, "")
        return err

    with closing(sqlite3.connect(apart.state / "team/facts.sqlite")) as database:
        database.execute("BEGIN IMMEDIATE")
        assert "methodpack:" in failure()
        database.rollback()
        database.execute("PRAGMA user_version = 2")
        assert "newer methodpack" in failure() and "newer" in findings(apart)["team-store"]["detail"]
        database.execute("PRAGMA user_version = 1")
    assert mate.tries(STOCK)["ask"]


def test_odd_payloads_do_no_harm(shop):
    mate = Mate(shop).begin()
    inputs = [
        None,
        7,
        "{",
        ["x"],
        {"file_path": 7},
        {"file_path": "a\0b"},
        {"file_path": "\ud800"},
        {"path": "x" * 9999},
    ]
    for event in ("before-tool", "after-tool"):
        assert [mate.send(event, tool_name="Edit", tool_input=each) for each in inputs] == [{}] * len(inputs)
    assert mate.send("prompt", prompt={"odd": 1}) == mate.send("stop", last_assistant_message=[1]) == {}


def test_the_doctor_reports_a_worker_that_cannot_start_and_mends_it(machine):
    machine.run("install", "team", "--host", "claude-code")
    interpreters = machine.home / ".local/share/methodpack/interpreters"
    write(interpreters, f"{read(interpreters).splitlines()[0]}\n{machine.root}/gone\n")
    machine.run("team", "notify", "all", "Still delivered")

    out, err = Mate(machine).launch("start").communicate()

    assert "Still delivered" in out and "worker cannot start" in err
    assert findings(machine).keys() == {"team-worker", "team-failure"}
    machine.run("doctor", "--fix")
    assert findings(machine) == {}


def test_settings_that_will_not_do_are_reported_and_never_widen(apart):
    apart.configure(
        'areas = 3\n[collision]\nhot = "shout"\n[privacy]\nsend_prompts = true\nsend_difs = false\n'
    )
    details = [each["detail"] for each in apart.findings() if "methodpack.toml" in each["detail"]]
    assert [
        word for word in ("`areas`", "shout", "never widen", "send_difs") if word not in str(details)
    ] == []
    assert len(details) == 4

    slips = ("objective_from_prompts = 0", "objective_from_prompt = false", "[")
    for text in ("objective_from_prompts = false", *slips):
        apart.configure(f"[privacy]\n{text}\n")
        Mate(apart).begin("Add currency support to invoices")
    assert "currency" not in repr(apart.facts())


def test_an_owner_of_no_area_is_reported(apart):
    apart.configure(
        '[areas]\nstore = "apps/store"\n[owners]\nstore = "a"\nstoer = "b"\n"apps/dashboard" = "c"\n'
    )
    (finding,) = findings(apart).values()
    assert "'stoer', which is no area" in finding["detail"]


def test_a_worktree_whose_settings_are_in_conflict_stays_in_its_project(empty):
    shop = empty.open(f'project = "{empty.root.name}"\n')
    shop.team("claim", STOCK, "--hard")
    write(shop.annex / "methodpack.toml", "<<<<<<< HEAD\n")
    assert Mate(shop, shop.annex).tries(STOCK)["deny"]


def test_copies_of_facts_can_arrive_twice_and_in_any_order(apart, tmp_path):
    apart.team("claim", STOCK)
    (claim,) = apart.facts()
    apart.team("release")
    (released,) = apart.facts()

    with opened(str(tmp_path / "elsewhere")) as other:
        forged = claim.but(person="mallory", version=released.version + 1)
        assert [other.merge(each) for each in (released, claim, released, forged)] == [
            True,
            False,
            False,
            False,
        ]
        assert other.all(type(claim), claim.project) == other.outgoing(KINDS.values(), claim.project) == []


def test_the_store_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "MAX_FACTS", 3)
    where = {"project": "shop", "person": "sam", "repository": "shop", "worktree": "one"}
    with opened(str(tmp_path)) as store:
        for days in (400, 4, 3, 2, 1):
            store.put(TeamDecision(id=str(days), time=time.time() - days * 86400, text="", **where))
        store.trim()
        assert [each.id for _, each in store.outgoing([TeamDecision], "shop")] == ["3", "2", "1"]


def test_the_first_format_opens_whole(tmp_path):
    with closing(sqlite3.connect(write(tmp_path / "team/facts.sqlite", ""))) as database:
        database.executescript(read(SAMPLE))
    with opened(str(tmp_path)) as store:
        facts = [fact for _, fact in store.outgoing(KINDS.values(), "sample")]
    assert {type(each) for each in facts} >= set(list(KINDS.values())[:11])
    assert all(set(each.as_json()) == set(each.field_names()) for each in facts)


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats(allow_nan=False, allow_infinity=False)
        | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=4,
    )
)
def test_our_json_is_the_standard_librarys(value):
    assert quick_json.spell(value) == json.dumps(value, separators=(",", ":"))
    assert quick_json.parse(json.dumps(value, indent=1)) == value
