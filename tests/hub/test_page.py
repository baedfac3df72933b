"""The page as the hub serves it: who gets in, and what each person sees and may do."""

import secrets
import time
from contextlib import ExitStack

import httpx2
import pytest

from tests.hub.site import join
from tests.machine import read
from tests.page.hostile import facts_full_of_markup, holds_only_text
from tests.page.visiting import TABS, Reader, local_site, team_web
from tests.page.workday import at_work
from tests.team.crew import Mate, eventually


@pytest.fixture
def browser():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(httpx2.Client(follow_redirects=True, trust_env=False, timeout=60))


def link_of(peer):
    status, link = peer.ask("/v1/page-links")
    assert status == 200
    return peer.site.url + link["path"]


def converse(peer, objective):
    """Start a conversation, and return its id, which is its name too."""
    name = secrets.token_hex(8)
    fields = {"id": name, "conversation": name, "name": name, "host": "codex", "started": time.time()}
    assert not peer.send("Presence", asked=objective, **fields)
    return name


def test_a_link_works_once_and_for_ten_minutes_and_is_stored_and_logged_nowhere(site, peer, browser):
    kim = peer("kim")
    link, late = link_of(kim), link_of(kim)
    folder, _, code = link.partition("/enter?code=")
    for secret in ("", code, kim.token):
        assert (
            browser()
            .get(f"{folder}/now", headers={"Cookie": f"methodpack_page={secret}".strip()})
            .status_code
            == 401
        )

    reader = Reader(browser(), link)

    (session,) = reader.client.cookies.values()
    assert (
        browser().get(link).status_code == browser().get(f"{folder}/enter?code={session}").status_code == 401
    )
    assert site.ask("/v1/page-links", token=session)[0] == 401
    assert not any(secret in site.dump() + read(site.log) for secret in (code, session))
    site.sql("UPDATE page_keys SET expires = expires - 601 WHERE machine = :machine", machine=kim.machine)
    assert (browser().get(late).status_code, reader.open("now").status) == (401, 200)
    behind_tls = browser().get(link_of(kim), headers={"X-Forwarded-Proto": "https"}, follow_redirects=False)
    assert "Secure" in behind_tls.headers["set-cookie"]


@pytest.mark.parametrize("end", ["revoked", "rotated", "left", "signed out", "expired"])
def test_a_session_ends(site, peer, browser, end):
    kim = peer("kim")
    reader = Reader(browser(), link_of(kim))
    form = {"token": reader.open("now").values("token")[0], "to": "all", "text": "Hello", "brake": "all"}
    {
        "revoked": lambda: site.hub("revoke", kim.person),
        "rotated": lambda: kim.ask("/v1/rotate", {"key": kim.public}),
        "left": lambda: kim.ask("/v1/leave"),
        "signed out": lambda: reader.post("leave"),
        "expired": lambda: site.sql("UPDATE page_keys SET expires = 1 WHERE machine = :id", id=kim.machine),
    }[end]()

    assert {reader.open(tab).status for tab in TABS} == {401}
    assert {
        reader.client.post(f"{reader.folder}/{tab}", data=form).status_code for tab in ("now", "messages")
    } == {401}


def test_nobody_sees_anothers_messages_or_project_not_even_an_administrator(peer, browser):
    kim, lee, ada = peer("kim"), peer("lee"), peer("ada", "--admin")
    baker = peer("ada", "--admin", project=f"bakery {secrets.token_hex(4)}")
    oven, client = converse(baker, "BAKE-THE-BREAD"), browser()
    kims, adas = Reader(browser(), link_of(kim)), Reader(client, link_of(ada))

    kims.post("messages", to=f"@{lee.person}", text="BETWEEN-US", person=ada.person)
    kims.post("messages", to="all", text="GOOD-MORNING")

    assert [(each["person"], each["text"]) for each in lee.sees("TeamMessage")] == [
        (kim.person, "BETWEEN-US"),
        (kim.person, "GOOD-MORNING"),
    ]
    assert "BETWEEN-US" in kims.open("messages").text()
    shown = " ".join(adas.open(tab).text() for tab in TABS)
    assert ("GOOD-MORNING" in shown, "BETWEEN-US" in shown, "BAKE-THE-BREAD" in shown) == (True, False, False)
    assert adas.open("now", project=baker.project).status == adas.open("now", project="none").status == 404
    assert (
        adas.post("now", brake=f"c-{oven}").status
        == adas.post("messages", to=f"c-{oven}", text="Hello").status
        == 400
    )
    bakers = Reader(client, link_of(baker))  # One browser can be signed in to two projects.
    assert "BAKE-THE-BREAD" in bakers.open("now").text() and "GOOD-MORNING" in adas.open("messages").text()
    kims.folder = bakers.folder
    assert kims.open("now").status == 401


def test_a_person_brakes_their_own_agents_and_an_administrator_anyones(peer, browser):
    kim, lee, ada = peer("kim"), peer("lee"), peer("ada", "--admin")
    mine, theirs = converse(kim, "Sand the door"), converse(lee, "Paint the door")
    kims, adas = Reader(browser(), link_of(kim)), Reader(browser(), link_of(ada))
    assert kims.open("now").values("brake") == [f"@{kim.person}", f"c-{mine}"]
    assert len(adas.open("now").values("brake")) == 5

    assert {kims.post("now", brake=word).status for word in (f"c-{theirs}", f"@{lee.person}", "all")} == {403}
    assert lee.sees("RemoteBrake") == []
    assert "Its machine has not confirmed" in kims.press(f"Brake {mine}").text(f"agent-{mine}")
    assert kims.press("release").values("release") == []

    (name,) = adas.press(f"Brake all agents of {kim.person}").values("release")
    assert "Only an administrator can release it" in kims.open("now").text()
    assert kims.post("now", release=name).status == 403
    (brake,) = (each for each in kim.sees("RemoteBrake") if each["id"] == name)
    answer = {"of": name, "of_version": brake["version"]}
    lee.send("BrakeAnswer", id=mine, **answer)
    assert "not confirmed" in adas.open("now").text(f"agent-{mine}"), "that is another machine's answer"
    kim.send("BrakeAnswer", **answer, problem="the brake pack is not installed for codex")
    assert "It may not stop, since the brake pack" in adas.open("now").text(f"agent-{mine}")
    assert "braked" not in adas.press("release").text()


def test_what_other_machines_send_stays_text(peer, browser):
    kim, lee = peer("kim"), peer("lee")
    parcels = [
        kim.parcel(type(each).__name__, **vars(each))
        for each in facts_full_of_markup(kim.project, kim.person)
    ]
    returned = kim.exchange(*parcels)["returned"]
    assert {parcels[each["place"]]["kind"] for each in returned} == {"SharedHandoff"}, "they are not signed"

    reader = Reader(browser(), link_of(lee))

    assert [tab for tab in TABS if not holds_only_text(reader.open(tab))] == []


def test_the_commands_link_leads_to_a_button_that_stops_an_agent_on_another_machine(pair, browser):
    priya, _ = pair
    mate, agent = at_work(priya, prompt="Add currency support to invoices")
    reader = Reader(browser(), priya.run("team", "web").out.strip())
    eventually(lambda: "Add currency support" in reader.open("now").text())
    assert "Now · shop ·" in reader.client.get(f"{reader.folder}/now").text
    assert "methodpack team join --share audit" in reader.open("audit").text()

    reader.press(f"Brake {mate.name}")

    eventually(lambda: "Its tool calls are denied" in reader.open("now").text())
    assert "priya" in agent.denial()
    priya.team("join", "--share", "audit")
    assert f"denial priya {mate.name} Bash" in reader.open("audit").text()
    reader.press("release")
    eventually(lambda: agent.runs("ls") == "runs")

    reader.press(f"Brake {mate.name}")
    eventually(lambda: "Its tool calls are denied" in reader.open("now").text())
    priya.run("brake", "off")
    eventually(lambda: "It may not stop" in reader.open("now").text())
    mate.send("end")


def test_the_page_for_one_machine_sends_through_the_hub_and_brakes_no_other_machines_agent(pair):
    priya, omar = pair
    mate = Mate(omar).begin("Show totals by month on the dashboard")
    reader = Reader(*local_site(priya))
    eventually(lambda: priya.team("sync")["conversations"])

    assert reader.open("now").values("brake") == ["all"]
    assert reader.post("now", brake="@omar").status == 403
    reader.post("messages", to="@omar", text="GOOD-MORNING")

    assert "from priya (page)" in eventually(mate.say)
    mate.send("end")


def test_without_its_hub_the_command_points_to_the_local_page(shops, own_site):
    join(shops[0], own_site.serve(), "priya")
    own_site.stop()

    assert "`methodpack team web --local`" in shops[0].run("team", "web", code=1).err
    with team_web(shops[0], "--local") as link:
        assert not link.startswith(own_site.url + "/")
