"""Who gets in, as whom, and how often."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from methodpack.hub import api
from methodpack.team import DAY
from tests.machine import read

KEY = "ed25519:" + "a" * 64
GUARDED = [each for each in api.OPERATIONS if each.needs_token]


def applies(site, code, project="shop"):
    return site.ask("/v1/join", {"code": code, "project": project, "key": KEY})


def test_only_health_and_joining_need_no_token(site):
    _, description = site.ask("/openapi.json", method="GET")
    unguarded = [path for path, each in description["paths"].items() if not [*each.values()][0]["security"]]
    assert unguarded == ["/livez", "/healthz", "/v1/join"]
    assert site.ask("/healthz", method="GET") == (200, {"ok": True})


@pytest.mark.parametrize("operation", GUARDED, ids=lambda each: each.path)
def test_every_route_refuses_a_missing_a_wrong_and_a_revoked_token(site, peer, operation):
    priya = peer("priya", "--admin")
    assert site.ask(operation.path, {}, priya.token, operation.method)[0] in (200, 400)
    site.hub("revoke", priya.person)
    wrong = priya.token[:-1] + "x"
    for token, cause in (("", "no token"), (wrong, "not know"), (priya.token, "revoked")):
        status, said = site.ask(operation.path, {}, token, operation.method)
        assert (status, cause in said["error"], "team join" in said["fix"]) == (401, True, True)
    assert priya.token[4:-1] not in read(site.log) + site.dump()


def test_an_invitation_admits_once_to_its_project_and_expires(site):
    code = site.invite("noor", "--project", "shop")
    assert "another project" in applies(site, code, "vault")[1]["error"]
    with ThreadPoolExecutor() as pool:
        assert sorted(status for status, _ in pool.map(applies, [site] * 6, [code] * 6)) == [200] + [403] * 5
    late, revoked = site.invite("noor", "--ttl", "0.01s"), site.invite("ivan")
    site.hub("revoke", "ivan")
    time.sleep(0.02)
    assert [applies(site, each)[0] for each in (late, revoked, "mpi_0", "")] == [403] * 4
    assert code[4:] not in site.dump() + read(site.log)


def test_inviting_says_what_the_code_opens(own_site):
    own_site.serve().peer("priya", "vault")

    def warning(*words):
        return " ".join(own_site.run("hub", "invite", *words).err.split())

    assert warning("omar", "--project", "vault") == ""
    assert warning("omar", "--project", "valt") == "Nobody has joined valt yet. The hub has 1 project: vault."
    assert "any one project on the hub, or start a new one" in warning("noor")
    assert "will speak as priya too" in warning("priya", "--project", "vault")
    invited = [each["invited_to"] for each in own_site.hub("members")["members"]]
    assert invited == [[""], ["valt", "vault"], ["vault"]]
    assert "noor member invited any" in " ".join(own_site.run("hub", "members").out.split())


def test_a_rotated_token_lasts_until_its_successor_is_used_or_two_weeks(site, peer):
    priya = peer("priya")
    site.sql("UPDATE machines SET issued = issued - :age WHERE id = :id", age=31 * DAY, id=priya.machine)
    assert priya.exchange()["wants_rotation"]

    def works(token):
        return site.ask("/v1/exchange", {"clock": 1}, token)[0] == 200

    lost, second = (priya.ask("/v1/rotate", {"key": KEY})[1]["token"] for _ in range(2))
    assert [works(each) for each in (lost, priya.token, second, priya.token)] == [False, True, True, False]
    third = site.ask("/v1/rotate", {"key": KEY}, second)[1]["token"]
    site.sql("UPDATE machines SET issued = issued - :age WHERE id = :id", age=15 * DAY, id=priya.machine)
    assert [works(second), works(third)] == [False, True]


def test_revoking_one_machine_frees_what_it_held_and_spares_the_other(site, peer):
    laptop, desktop, omar = peer("priya"), peer("priya"), peer("omar")
    for each in (laptop, desktop):
        each.send("FileClaim", target=each.machine, globs=["api"], until=time.time() + 600, hard=True)
    laptop.send("TaskTake", task="paint", number=1)
    assert "taken by" in omar.send("TaskTake", task="paint", number=2)

    assert site.hub("revoke", laptop.person, "--machine", laptop.machine) == {"revoked": [laptop.machine]}

    assert [each["target"] for each in omar.sees("FileClaim") if not each["withdrawn"]] == [desktop.machine]
    assert omar.send("TaskTake", task="paint", number=2) == ""
    assert {each["id"] for each in desktop.sees("Teammate") if each["withdrawn"]} == {laptop.machine}
    (member,) = [each for each in site.hub("members")["members"] if each["name"] == laptop.person]
    assert [each["id"] for each in member["machines"]] == [desktop.machine]
    assert desktop.machine in site.run("hub", "members").out
    assert "Did you mean" in site.run("hub", "revoke", laptop.person[1:], code=1).err


def test_a_member_brakes_their_own_agents_and_an_administrator_anyones_in_the_project(site, peer):
    priya, omar, boss, stranger = (
        peer("priya"),
        peer("omar"),
        peer("boss"),
        peer("eve", "--admin", project="x"),
    )

    def asks(who, switch, whose, **more):
        return who.ask(f"/v1/brakes/{switch}", {"whose": whose, **more})[0]

    def standing():
        return [(each["person"], each["by"]) for each in omar.sees("RemoteBrake") if not each["withdrawn"]]

    assert [asks(boss, "on", priya.person), asks(omar, "on", "all"), asks(stranger, "on", priya.person)] == [
        *(403, 403, 404)
    ]
    omar.send("Presence", id="c1", host="codex", started=1)
    assert asks(priya, "on", priya.person, conversation="c1") == 404
    assert (asks(priya, "on", priya.person), standing()) == (200, [(priya.person, priya.person)])
    assert [asks(omar, "off", priya.person), asks(priya, "off", priya.person), standing()] == [403, 200, []]
    site.run("hub", "role", boss.person, "admin")
    assert asks(boss, "on", priya.person) == 200
    assert [asks(priya, "on", priya.person), asks(priya, "off", priya.person)] == [200, 403]
    assert standing() == [(priya.person, boss.person)]
    assert "no fact of the kind" in priya.send("RemoteBrake", by="x")
    assert (asks(boss, "off", priya.person), standing()) == (200, [])


def test_a_large_body_bad_json_and_another_protocol_get_clear_refusals(site, peer):
    token = peer("priya").token

    def refusal(body, **headers):
        status, said = site.ask("/v1/exchange", body, token, headers=headers)
        return f"{status} {said['error']}. {said['fix']}"

    assert refusal(b" " * 300_000).startswith("413 the request is over 256 KB")
    for body in (b"", b"\xff", b"[" * 100_000, {"clock": "noon"}, {"clock": 1, "parcels": [{}] * 201}):
        assert refusal(body).startswith("400 the request cannot be read")
    old, new = (refusal({"clock": 1}, **{"Methodpack-Protocol": each}) for each in "02")
    assert old == "426 this methodpack is too old for the hub. Upgrade methodpack on this machine."
    assert new.startswith("426 the hub is too old")


def test_one_machines_flood_is_refused_and_holds_up_no_other(own_site):
    own_site.serve("--rate", "5")
    priya, omar = own_site.peer("priya", "shop"), own_site.peer("omar", "shop")
    answers = [priya.ask("/v1/exchange", {"clock": 1}) for _ in range(6)]
    assert [status for status, _ in answers] == [200] * 5 + [429]
    assert "5 requests a minute" in answers[-1][1]["error"]
    omar.exchange()


def test_bad_secrets_are_limited_and_good_ones_from_the_same_address_still_work(own_site):
    own_site.serve("--rate", "3")
    priya = own_site.peer("priya", "shop")

    def with_bad_token(**headers):
        return own_site.ask("/v1/exchange", {"clock": 1}, "mpt_0", headers=headers)[0]

    assert [with_bad_token(), applies(own_site, "mpi_0")[0], with_bad_token()] == [401, 403, 401]
    assert [with_bad_token(), applies(own_site, "mpi_0")[0]] == [429, 429]
    for path in ("/page/0/enter?code=mpl_0", "/page/0/now"):
        status, said = own_site.ask(path, method="GET")
        assert (status, "no valid token, invitation or sign-in" in said["error"]) == (429, True)
    log = read(own_site.log)
    assert (log.count("from '127.0.0.1'"), log.count("Further refusals")) == (3, 1)

    priya.exchange()
    own_site.peer("omar", "shop").exchange()
    assert with_bad_token(**{"X-Forwarded-For": "192.0.2.7"}) == 401
