"""What the hub stores of a machine's facts, and whom it gives them to."""

import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from sqlalchemy import event

from methodpack.handoff import envelope
from methodpack.handoff.record import Record, Work
from methodpack.hub import access, exchange, ledger
from methodpack.team import DAY, HOUR
from methodpack.team.facts import TeamDecision
from methodpack.team.link.wire import Offer
from tests.hub.site import Site


def texts(facts):
    return [each["text"] for each in facts]


def test_a_repeat_or_an_older_version_changes_and_revives_nothing(peer):
    priya, omar = peer("priya"), peer("omar")
    claim = priya.parcel("FileClaim", id="a", target="api", globs=["api"], until=time.time() + HOUR)
    release = priya.parcel("FileClaim", **claim["fact"] | {"withdrawn": True, "version": 10**9})
    priya.exchange(claim, release)
    assert [each["withdrawn"] for each in omar.sees("FileClaim")] == [True]

    old = priya.parcel("TeamMessage", to="all", text="Long gone", time=time.time() - 8 * DAY)
    news = priya.exchange(claim, release, claim, old)

    assert (news["returned"], news["facts"], omar.exchange()["facts"]) == ([], [], [])


def test_nobody_speaks_as_another_or_reaches_into_another_project(peer):
    priya, omar, elsewhere = peer("priya"), peer("omar"), peer("priya", project="the vault")
    priya.send("TeamDecision", id="d", text="Cents")
    assert "speaks for" in omar.send("TeamDecision", text="Dollars", person=priya.person)
    assert "another person's" in omar.send("TeamDecision", id="d", text="Dollars")
    assert elsewhere.send("TeamDecision", id="d", text="Gold", project=priya.project) == ""
    assert (texts(omar.sees("TeamDecision")), texts(elsewhere.sees("TeamDecision"))) == (["Cents"], ["Gold"])


def test_a_message_to_one_person_and_its_receipts_reach_nobody_else(peer):
    priya, laptop, omar, boss = peer("priya"), peer("priya"), peer("omar"), peer("boss", "--admin")
    priya.send("TeamMessage", id="private", to=omar.person, text="Psst")
    priya.send("TeamMessage", id="public", to="all", text="Hello")
    priya.send("TeamMessage", to="", text="To nobody")
    for reader in (omar, boss):
        for message in ("private", "public"):
            reader.send("ReadReceipt", of=message, state="read")

    assert texts(laptop.sees("TeamMessage")) == ["Psst", "Hello", "To nobody"]
    assert (texts(omar.sees("TeamMessage")), texts(boss.sees("TeamMessage"))) == (
        ["Psst", "Hello"],
        ["Hello"],
    )
    assert [(each["person"], each["of"]) for each in priya.sees("ReadReceipt")] == [
        *((omar.person, "private"), (omar.person, "public"), (boss.person, "public"))
    ]
    assert {each["person"] for each in boss.sees("ReadReceipt")} == {boss.person}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("Seat", {"session": "s"}),
        ("Teammate", {"key": "ed25519:" + "a" * 64}),
        ("TeamDecision", {}),
        ("TeamDecision", {"text": 3}),
        ("TeamDecision", {"text": "x" * 5000}),
        ("TeamDecision", {"text": "x", "id": "a\0"}),
        ("TeamDecision", {"text": "x", "time": 1e300}),
        ("TeamDecision", {"text": "x", "version": 2**63}),
        ("TeamMessage", {"text": "x", "to": "a\0"}),
        ("TaskTake", {"task": "a\0", "number": 1}),
        *(("Touch", {"mark": "", "path": path}) for path in ("/etc/passwd", "a/../../b", "..", "a\nb", "")),
        ("Touch", {"mark": "", "path": "a", "commit": "--output=x"}),
        ("InterfaceChange", {"set": "s", "path": "a", "status": "", "revision": "", "symbols": [{}]}),
        ("TaskTake", {"task": "a", "number": 1, "steps": [["x" * 4000, True]] * 40}),
    ],
)
def test_an_unfit_fact_is_returned_and_holds_up_no_other(peer, kind, fields):
    priya = peer("priya")
    good = [priya.parcel("TeamDecision", text=text, prompt="UNKNOWN FIELD") for text in ("One\0", "Two")]
    news = priya.exchange(good[0], priya.parcel(kind, **fields), good[1])
    assert [each["place"] for each in news["returned"]] == [1]
    assert texts(found := priya.sees("TeamDecision")) == ["One\0", "Two"]
    assert "UNKNOWN FIELD" not in str(found)


@pytest.mark.parametrize("skew", [-5 * HOUR, 9 * HOUR])
def test_ages_survive_a_wrong_clock_and_nothing_lies_in_the_future(peer, skew):
    priya, omar = peer("priya"), peer("omar")
    priya.skew, now = skew, time.time()
    priya.send("FileClaim", target="a", globs=["a"], time=now + skew - HOUR, until=now + skew + HOUR)
    priya.send("Presence", host="codex", started=now + skew - HOUR, time=now + skew + 9 * DAY)
    (claim,), (presence,) = omar.sees("FileClaim"), omar.sees("Presence")
    found = [claim["time"], claim["until"], presence["started"], presence["time"], presence["turn_since"]]
    assert found == pytest.approx([now - HOUR, now + HOUR, now - HOUR, now, 0], abs=60)


def test_a_cursor_does_not_pass_a_fact_that_commits_late(site, peer):
    priya, omar = peer("priya"), peer("omar")
    omar.exchange()
    fields = {"project": priya.project, "person": "slow", "repository": "", "worktree": ""}
    with site.opened() as database, ThreadPoolExecutor() as pool:
        with ledger.opened(database, priya.project) as facts:
            facts.put(TeamDecision(id="late", text="Late", time=facts.now, **fields))
            facts.flush()
            second = pool.submit(priya.send, "TeamDecision", text="Quick")
            time.sleep(0.3)
            seen = omar.exchange()["facts"]
        second.result()
    assert texts(each["fact"] for each in seen + omar.exchange()["facts"]) == ["Late", "Quick"]


def test_a_reader_gets_each_of_many_writers_facts_once_and_in_order(peer):
    reader, writers = peer("omar"), [peer(name) for name in "abcd"]

    def write(each):
        for start in range(0, 200, 20):
            each.exchange(*(each.parcel("TeamDecision", text=str(start + step)) for step in range(20)))

    with ThreadPoolExecutor() as pool:
        running, seen = [pool.submit(write, each) for each in writers], []
        while not all(each.done() for each in running):
            seen += reader.exchange()["facts"]
    while (news := reader.exchange())["facts"]:
        seen += news["facts"]
    for each in writers:
        theirs = [
            one["fact"]
            for one in seen
            if one["kind"] == "TeamDecision" and one["fact"]["person"] == each.person
        ]
        assert texts(theirs) == list(map(str, range(200)))
    assert len(reader.sees("TeamDecision")) == 800, "in more than one reply"


def test_large_facts_come_in_replies_of_a_bounded_size(peer):
    priya, omar = peer("priya"), peer("omar")
    for number in range(12):
        priya.send("TaskTake", task=f"t{number}", number=1, steps=[["x" * 4000, True]] * 30)
    first = omar.exchange()
    assert (first["has_more"], len(str(first)) < 1.2 * 2**20, len(omar.sees("TaskTake"))) == (True, True, 12)


def test_a_task_has_one_holder_until_it_is_returned_or_its_conversation_is_gone(peer):
    takers = [peer(name) for name in "abcdef"]
    takers[0].send("QueuedTask", id="paint", title="Paint", priority=3)

    def takes(each, number, task="paint"):
        each.send("Presence", id=each.machine, host="codex", started=1)
        return each.send("TaskTake", task=task, number=number, conversation=each.machine)

    with ThreadPoolExecutor(6) as pool:
        causes = list(pool.map(takes, takers, [1] * 6))
    assert causes.count("") == 1
    winner = takers.pop(causes.index(""))
    assert f"taken by {winner.person}" in takes(takers[0], 2)
    assert "taken by" in takers[0].send("TaskOutcome", task="paint", outcome="dropped")
    winner.send("Presence", id=winner.machine, host="codex", started=1, time=time.time() - 3 * HOUR)
    assert takes(takers[0], 2) == takers[0].send("TaskOutcome", task="paint", outcome="done") == ""
    takers[0].send("Presence", id=takers[0].machine, host="codex", started=1, ended="end")
    assert "closed" in takes(takers[1], 3)
    winner.send("QueuedTask", id="sand", title="Sand", priority=3, to=winner.person)
    assert "meant for" in takes(takers[1], 1, "sand")


def test_a_handoff_is_taken_only_in_its_shared_form_with_its_machines_signature(peer):
    priya, omar = peer("priya"), peer("omar")

    def signed(key, **work):
        record = Record("a" * 12, 1, 2, "end", "codex", "", (), "", "", (), 0, Work(**work))
        return msgspec.json.decode(envelope.sign(record, key).data)

    good = signed(priya.key, goal="Prices")
    assert priya.send("SharedHandoff", **good) == ""
    assert "registered" in omar.send("SharedHandoff", **good)
    assert "altered" in priya.send("SharedHandoff", **good | {"record": good["record"] | {"branch": "x"}})
    assert "quotes" in priya.send("SharedHandoff", **signed(priya.key, request="My own words"))
    assert len(omar.sees("SharedHandoff")) == 1


def test_sqlite_takes_as_many_steps_for_an_exchange_whatever_it_stores(tmp_path):
    """`make bench-hub` measures that on PostgreSQL."""
    history = """
        WITH RECURSIVE each (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each WHERE n < 20000)
        INSERT INTO facts SELECT 'shop', n, iif(n % 2, 'TaskTake', 'TeamMessage'), n, 'omar', '', '',
            iif(n % 2, n, NULL), 1, 0, 1, 8e9, '{}' FROM each"""
    with Site(tmp_path) as site, site.serve().opened() as database:
        priya, steps = site.peer("priya", "shop"), []
        database.engine.dispose()
        event.listen(
            database.engine, "connect", lambda raw, _: raw.set_progress_handler(lambda: steps.append(1), 1)
        )

        def cost(name):
            parcels = [
                priya.parcel("TaskTake", task=name, number=1),
                priya.parcel("ReadReceipt", of=name, state="read"),
            ]
            offer = {"clock": time.time(), "cursor": priya.exchange()["cursor"], "parcels": parcels}
            steps.clear()
            caller = database.first(lambda connection: access.caller_of(connection, priya.token))
            assert not exchange.exchange(database, caller, msgspec.convert(offer, Offer)).returned
            return len(steps)

        before = cost("paint")
        site.sql(history)
        assert 100 < cost("sand") < 1.1 * before
