"""Two people's machines, with their hooks and commands, across a hub."""

import json
import socket
import stat
import time

import pytest

from methodpack.runtime.places import locate
from methodpack.team import MINUTE, contact, errands, joins
from methodpack.team.facts import TeamDecision
from tests.brake.agent import Agent, claude
from tests.hub.site import join
from tests.machine import Machine, write
from tests.team.crew import AFTER, BILLING, INVOICES, SIGNATURE, STOCK, Mate, eventually

SECRET = "ghp_" + "A1b2C3d4" * 4


def join_of(shop):
    (found,) = joins.read(locate(shop.env, str(shop.project)))
    return found


def sync(*shops):
    for each in shops:
        each.team("sync")


def hub_checks(shop):
    return [
        each for each in shop.run("doctor", "--json", code=None).json["checks"] if each["name"] == "team-hub"
    ]


def set_contact(shop, **changes):
    found = join_of(shop)
    with shop.store() as store:
        contact.note(store, found.project, found.machine, time.time(), **changes)


def test_every_moment_crosses_the_hub_and_nothing_private_does(pair, site):
    first, second = pair
    priya = Mate(first).begin(f"Add currency support to invoices\nPRIVATE-PROMPT, with the key {SECRET}")
    priya.edits(STOCK, "const shelves = 5 // PRIVATE-SOURCE\n")
    priya.edits(BILLING, f'{AFTER}export const token = "{SECRET}"\n')
    priya.commits()
    priya.team("claim", "apps/store", "--hard", "--note", f"Counting, {SECRET}")
    priya.team("decide", "Amounts are whole cents")
    priya.team("notify", "omar", "KEEP-THE-STATUS")

    sync(second)
    omar = Mate(second)
    digest = omar.start()
    for each in ("priya (claude-", "Add currency support", SIGNATURE, "whole cents", "KEEP-THE-STATUS"):
        assert each in digest
    assert "hard claim on apps/store" in omar.tries(STOCK)["deny"]
    assert "Collision (hot)" in omar.tries(BILLING)["ask"]
    assert f"Impact on {INVOICES}" in omar.reads(INVOICES)["context"]
    omar.team("notify", "priya", "WILL-DO")
    assert [each["state"] for each in first.team("inbox")["sent"]] == ["read"]
    assert "WILL-DO" in priya.say()

    priya.send("stop", last_assistant_message="Done: the currency.\n\nBlocked on the tax table.")
    priya.send("end")
    (handoff,) = eventually(lambda: second.team("handoffs")["handoffs"])  # Only the sender has sent it.
    assert handoff["record"]["work"]["blockers"] == ["Blocked on the tax table."]
    assert [each["person"] for each in second.team("status")["conversations"]] == ["omar"]

    exported = first.root / "handoff.json"
    first.run("handoff", "export", "--output", exported)
    assert "priya" in second.run("handoff", "verify", exported).out
    stored = site.dump()
    assert SIGNATURE in stored
    for private in (SECRET, "PRIVATE-PROMPT", "PRIVATE-SOURCE", str(first.root), join_of(first).token):
        assert private not in stored
    second.team("leave")
    assert "unknown key" in second.run("handoff", "verify", exported, code=1).text


def test_a_prompt_fetches_news_and_a_long_turn_gets_an_urgent_message(pair):
    first, second = pair
    omar = Mate(second).begin()
    omar.send("stop")
    first.team("notify", "omar", "GOOD-MORNING")
    eventually(lambda: "GOOD-MORNING" in omar.say())
    first.team("notify", "omar", "STOP-THE-PRESS", "--kind", "blocker")

    def has_arrived():  # With no hook and no command on that machine.
        with second.store() as store:
            return store.database.execute("SELECT 1 FROM facts WHERE body LIKE '%STOP-THE%'").fetchone()

    eventually(has_arrived)
    assert "STOP-THE-PRESS" in omar.ran()
    omar.send("stop")
    eventually(lambda: not errands.is_running(str(second.state), "sender"))


def test_the_outbox_is_exactly_what_is_sent_and_other_projects_stay_at_home(shops, site):
    first, _ = shops
    first.team("iam", "before")
    first.team("decide", "Cents")
    first.team("notify", "me", "A reminder")
    other = first.root / "other"
    first.commit(write(other / "README", "Another project").parent)
    first.team("decide", "OTHER-PROJECT", cwd=other)
    preview = first.team("outbox")
    assert (preview["hub"], [each["kind"] for each in preview["facts"]]) == (
        "",
        ["TeamDecision", "TeamMessage"],
    )

    joined = join(first, site, "priya")

    first.team("iam", "after", cwd=other)
    first.team("decide", "OTHER-PROJECT", cwd=other)
    sent = first.team("outbox", "--all")["facts"]
    rows = map(json.loads, site.run("hub", "export", "--project", joined["project"]).out.splitlines())
    stored = [each["row"] for each in rows if each.get("table") and each["row"]["kind"] != "Teammate"]
    assert {row["kind"]: json.loads(row["body"]) for row in stored} == {
        each["kind"]: each["fact"] for each in sent
    }
    assert (first.team("outbox")["facts"], sent[1]["fact"]["to"]) == ([], "priya")
    assert "OTHER-PROJECT" not in site.dump()
    assert "knows you as priya" in first.run("team", "iam", "omar", code=1).err
    assert first.team("iam", env={"METHODPACK_PERSON": "omar"})["person"] == "priya"
    assert stat.S_IMODE((first.home / ".local/share/methodpack/hubs.json").stat().st_mode) == 0o600
    assert first.git("status", "--porcelain", "--ignored") == ""
    first.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    first.team("decide", "STILL-SHARED")
    assert "STILL-SHARED" in site.dump()


def test_two_repositories_of_a_project_and_a_third_that_only_names_it(tmp_path, shops, site):
    first, second = shops
    setting = f'project = "market-{time.time_ns()}"\n[impacts]\ndebounce_minutes = 0\n'
    api, web, stranger = first.root / "api", second.root / "web", second.root / "stranger"
    write(api / "shop/prices.py", "def price(item): ...\n")
    write(web / "cart.py", "from shop.prices import price\n\nprice(1)\n")
    for folder in (api, web, stranger):
        write(folder / "README", folder.name)
        first.commit(write(folder / "methodpack.toml", setting).parent)
    join(first, site, "priya", cwd=api)
    join(second, site, "omar", cwd=web)

    priya = Mate(first, api).begin()
    priya.edits("shop/prices.py", "def price(item, currency): ...\n")
    priya.commits()
    priya.team("notify", "all", "FOR-THE-TEAM")

    (impact,) = second.team("impacts", cwd=web)["impacts"]
    assert impact["dependents"] == ["cart.py"]
    second.team("decide", "FROM-A-STRANGER", cwd=stranger)
    assert second.team("inbox", cwd=stranger)["messages"] == []
    assert "FROM-A-STRANGER" not in site.dump()
    (warning,) = [each for each in second.findings(cwd=stranger) if each["name"] == "team-hub"]
    assert "`methodpack team join`" in warning["fix"]
    another_hub = site.url.replace("127.0.0.1", "localhost")
    assert "other repositories" in second.run("team", "join", another_hub, "mpi_0", cwd=stranger, code=1).err
    assert len(second.team("join", cwd=stranger)["repositories"]) == 2
    assert [each["text"] for each in second.team("inbox", cwd=stranger)["messages"]] == ["FOR-THE-TEAM"]


def test_takers_on_two_machines_each_get_another_task(pair):
    first, second = pair
    for number in range(4):
        first.run("task", "add", f"Task {number}")
    sync(second)
    takers = [each.start("task", "take", "--json") for each in (first, second, first, second, second)]
    outputs = [each.communicate()[0] for each in takers]

    assert sorted(json.loads(each)["task"]["title"] for each in outputs if "Error" not in each) == [
        f"Task {number}" for number in range(4)
    ], outputs
    assert sum("no open task" in each for each in outputs) == 1
    tasks = first.run("task", "list", "--json").json["tasks"]
    holder, other = (first, second) if "priya" in tasks[0]["taken_by"] else (second, first)
    assert "taken by" in other.run("task", "take", tasks[0]["id"], code=1).err
    holder.run("task", "drop", tasks[0]["id"])
    other.run("task", "take")
    other.run("task", "done", tasks[0]["id"])
    assert len(holder.run("task", "list", "--json").json["tasks"]) == 3


def test_an_outage_blocks_nothing_loses_nothing_and_shows_in_the_doctor(shops, own_site, capfd):
    first, second = shops
    own_site.serve()
    for shop, person in zip(shops, ("priya", "omar"), strict=True):
        join(shop, own_site, person)
    first.team("claim", STOCK, "--hard")
    first.run("task", "add", "Paint")
    sync(second)
    omar = Mate(second).begin()
    assert omar.tries(STOCK)["deny"]
    own_site.kill()

    second.run("team", "notify", "priya", "DURING-THE-OUTAGE")
    assert "waits in the outbox" in capfd.readouterr().err
    assert "only the hub can give a task" in second.run("task", "take", code=1).err
    second.run("team", "sync", code=1)
    assert "DURING-THE-OUTAGE" in second.run("team", "outbox").out
    eventually(lambda: "deny" not in Mate(second).begin().tries(STOCK))  # Once the breaker has opened.
    late = Mate(second)
    assert "may be out of date" in late.start()
    assert "hard claim" in late.tries(STOCK)["context"]
    (check,) = hub_checks(second)
    assert (check["severity"], "methodpack team sync" in check["fix"]) == ("warning", True)
    assert "in the outbox, the oldest for " in check["detail"]
    assert "Connection refused" in check["detail"]

    own_site.serve()
    sync(second)
    assert [each["text"] for each in first.team("inbox")["messages"]] == ["DURING-THE-OUTAGE"]
    assert [each["ok"] for each in hub_checks(second)] == [True]
    assert omar.tries(STOCK)["deny"]

    own_site.hub("revoke", "omar")
    second.run("team", "sync", code=1)
    assert "revoked" in capfd.readouterr().err
    assert "revoked" in Mate(second).start()
    (check,) = hub_checks(second)
    assert (check["severity"], "team join" in check["fix"]) == ("error", True)
    (second.home / ".local/share/methodpack/hubs.json").unlink()
    assert "revoked" not in Mate(second).start()
    join(second, own_site, "omar")
    assert [each["ok"] for each in hub_checks(second)] == [True]


@pytest.mark.parametrize(("minutes", "reply"), [(4, "deny"), (6, "ask"), (16, "context")])
def test_old_news_lowers_a_warning_from_elsewhere_and_none_from_here(pair, minutes, reply):
    first, second = pair
    first.team("claim", STOCK, "--hard")
    second.team("claim", BILLING, "--hard", cwd=second.worktree("annex", "annex"))
    omar = Mate(second).begin()
    omar.send("stop")
    eventually(lambda: not errands.is_running(str(second.state), "sender"))
    set_contact(second, heard=time.time() - minutes * MINUTE)
    assert (list(omar.tries(STOCK)), list(omar.tries(BILLING))) == ([reply], ["deny"])


def test_a_brake_from_the_hub_stops_calls_and_leaves_the_users_own(pair, site):
    first, second = pair
    boss = site.peer("boss", first.joined["project"], "--admin")
    agent, omar, codex = Agent(second), Mate(second).begin(), Mate(second, host="codex").begin()

    def brakes():
        return [each["reason"] for each in second.run("brake", "status", "--json").json["brakes"]]

    assert boss.ask("/v1/brakes/on", {"whose": "omar", "reason": "Runaway"})[0] == 200
    (answer,) = eventually(lambda: boss.sees("BrakeAnswer"))

    assert "put on by boss" in str(agent.call())
    assert answer["problem"].startswith("the brake pack is not installed for codex (run")
    assert "Runaway" in codex.tries(STOCK)["deny"]
    assert "Runaway" in codex.ran()
    assert omar.tries(STOCK) == {}, "the brake pack's own hook has that call"
    sync(first)
    assert first.run("brake", "status", "--json").json["brakes"] == []
    second.run("brake", "off")
    sync(second)
    assert (brakes(), codex.tries(STOCK)) == ([], {}), "the machine's user has the last word"
    assert "released on its machine" in boss.sees("BrakeAnswer")[0]["problem"]
    second.run("brake", "on", "--project", ".", "--worktrees", "--reason", "Mine")
    boss.ask("/v1/brakes/on", {"whose": "all"})
    sync(second)
    assert len(brakes()) == 2
    for whose in ("omar", "all"):
        boss.ask("/v1/brakes/off", {"whose": whose})
    sync(second)
    assert (brakes(), codex.tries(STOCK)) == (["Mine"], {})

    name = omar.team("status")["conversations"]
    (one,) = [each["id"] for each in name if each["host"] == "claude-code"]
    boss.ask("/v1/brakes/on", {"whose": "omar", "conversation": one})
    sync(second)
    assert omar.session in second.run("brake", "status").out
    second.team("leave")
    assert brakes() == ["Mine"]


def test_usage_and_audit_are_shared_only_by_choice(pair, site):
    first, _ = pair
    reader, agent, priya = site.peer("noor", first.joined["project"]), Agent(first), Mate(first)
    priya.session = agent.session
    priya.begin()
    agent.writes(claude(f"message-{time.time_ns()}", 200))
    agent.prompt()
    first.run("brake", "live", "add", "prod.example.com")
    agent.runs("psql -h prod.example.com -c PRIVATE-QUERY")
    first.run("brake", "live", "remove", "prod.example.com")
    first.run("brake", "on", "--project", ".")
    sync(first)
    assert reader.sees("SharedUsage") == reader.sees("SharedAudit") == []

    assert first.team("join", "--share", "usage")["share"] == ["usage"]
    assert ([each["tokens"] for each in reader.sees("SharedUsage")], reader.sees("SharedAudit")) == (
        [200],
        [],
    )
    assert first.team("join", "--share", "audit")["share"] == ["usage", "audit"]
    assert [each["detail"] for each in reader.sees("SharedAudit")] == [
        *("allowed for prod.example.com", "the brake is on for the project shop")
    ]
    assert first.team("join", "--share", "none", "--share", "audit")["share"] == ["audit"]
    assert first.team("join", "--share", "none")["share"] == []


def test_tokens_rotate_by_command_and_by_age(pair, site):
    first, _ = pair
    tokens = [join_of(first).token]
    first.run("team", "rotate")
    tokens.append(join_of(first).token)
    site.sql("UPDATE machines SET issued = 1 WHERE id = :id", id=first.joined["machine"])
    sync(first, first)
    tokens.append(join_of(first).token)
    assert [site.ask("/v1/exchange", {"clock": 1}, each)[0] for each in tokens] == [401, 401, 200]


def test_a_lost_store_fills_again_and_leaving_forgets_the_team(pair, site):
    first, second = pair
    first.team("decide", "Cents")
    second.team("decide", "Euros")
    second.team("claim", STOCK)
    for each in (second.state / "team").glob("facts.sqlite*"):
        each.unlink()
    assert [each["text"] for each in second.team("decisions")["decisions"]] == ["Euros", "Cents"]
    second.team("decide", "Mine")
    token = join_of(second).token

    assert second.team("leave")["hub_told"]

    assert [each["text"] for each in second.team("decisions")["decisions"]] == ["Mine"]
    assert (first.team("status")["claims"], site.ask("/v1/exchange", {"clock": 1}, token)[0]) == ([], 401)
    assert "joined no hub" in second.run("team", "leave", code=1).err


def test_a_long_backlog_goes_in_order_and_a_fact_that_cannot_go_is_reported(pair, site, capfd):
    first, _ = pair
    decision = first.team("decide", "First")["decision"]
    with first.store() as store, store:
        (fact,) = store.all(TeamDecision, decision["project"])
        for number in range(450):
            store.put(fact.but(id=f"d{number}", text=f"{number} {'é' * 900}"))
            if number == 7:
                store.put(fact.but(id="huge", text="x" * 200_000))
                store.put(fact.but(id="unfit", text="x" * 5000))
    sync(first)
    errors = capfd.readouterr().err
    assert ("huge was not sent" in errors, "refused the TeamDecision unfit" in errors) == (True, True)
    seen = site.peer("noor", first.joined["project"]).sees("TeamDecision")
    assert [each["text"].split()[0] for each in seen] == ["First", *map(str, range(450))]
    assert [each["severity"] for each in hub_checks(first)] == ["ok", "warning"]
    first.run("doctor", "--fix", code=None)
    assert [each["severity"] for each in hub_checks(first)] == ["ok"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["http://hub.example.com", "mpi_0"], "--allow-http"),
        (["hub.example.com", "mpi_0"], "not a hub's address"),
        (["https://me:secret@hub.example.com", "mpi_0"], "not a hub's address"),
        (["http://127.0.0.1:port", "mpi_0"], "not a hub's address"),
        (["URL", "mpi_0"], "wrong, used or expired"),
        (["URL", "mpi 0!"], "not an invitation's code"),
        (["URL/elsewhere", "mpi_0"], "answered with the status 404"),
        (["URL", "mpi_0", "--share", "usgae"], "Did you mean 'usage'"),
        ([], "joined no hub"),
    ],
)
def test_a_join_that_cannot_work_says_why_and_stores_nothing(tmp_path, site, words, cause):
    machine = Machine(tmp_path)
    machine.commit()
    assert (
        cause in machine.run("team", "join", *(each.replace("URL", site.url) for each in words), code=1).err
    )
    assert not (machine.home / ".local/share/methodpack/hubs.json").exists()


def test_a_hub_that_never_answers_delays_a_hook_only_until_the_breaker_opens(shops, site):
    first, _ = shops
    join(first, site, "priya")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with joins.edited(locate(first.env, str(first.project))) as saved:
            found = join_of(first)
            saved[found.project] = found._replace(url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        priya = Mate(first).begin()

        def standing():
            with first.store() as store:
                return contact.of(store, found.project, found.machine)

        asked = eventually(lambda: standing().failures == 2 and standing().asked)
        assert "timed out" in standing().error
        priya.say()
        assert standing().asked == asked


def test_a_brake_arrives_in_each_of_a_machines_projects(pair, site):
    first, _ = pair
    other = first.root / "other"
    first.commit(write(other / "README", first.joined["project"]).parent)
    for joined in (first.joined, join(first, site, "priya", cwd=other)):
        assert site.peer("priya", joined["project"]).ask("/v1/brakes/on", {"whose": "priya"})[0] == 200
    for folder in (first.project, other):
        first.team("sync", cwd=folder)
    assert len(first.run("brake", "status", "--json").json["brakes"]) == 2


def test_someone_who_is_revoked_and_purged_at_once_holds_nothing(shops, site):
    (first, second), leaver = shops, f"leaver-{time.time_ns()}"
    join(first, site, "priya")
    join(second, site, leaver)
    first.run("task", "add", "Paint")
    second.run("task", "take")
    second.team("claim", STOCK, "--hard")
    assert first.team("status")["claims"]

    site.hub("revoke", leaver)
    site.hub("purge", "--person", leaver)

    assert first.team("status")["claims"] == []
    assert "priya" in first.run("task", "take", "--json").json["task"]["taken_by"]


def test_the_brake_of_a_conversation_without_an_id_spares_the_other_worktrees(pair, site):
    first, _ = pair
    nameless = Mate(first)
    nameless.session = ""
    nameless.begin()
    (one,) = first.team("sync")["conversations"]
    wish = {"whose": "priya", "conversation": one["id"]}
    assert site.peer("priya", first.joined["project"]).ask("/v1/brakes/on", wish)[0] == 200
    sync(first)
    (brake,) = first.run("brake", "status", "--json").json["brakes"]
    assert (brake["project"], brake["worktrees"]) == (str(first.project), False)


def test_the_hub_learns_that_a_conversation_runs_without_the_brakes_hooks(pair, site):
    first, _ = pair
    priya, laptop = Mate(first).begin(), site.peer("priya", first.joined["project"])
    assert laptop.ask("/v1/brakes/on", {"whose": "priya"})[0] == 200
    sync(first)
    assert f"not been seen to run in {priya.name}" in laptop.sees("BrakeAnswer")[0]["problem"]
    Agent(first, session=priya.session).prompt()
    sync(first)
    assert laptop.sees("BrakeAnswer")[0]["problem"] == ""
