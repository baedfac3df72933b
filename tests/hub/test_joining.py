"""Joining as teams really do it: with pasted addresses, their own names, forks and moved folders."""

import secrets
import shlex
import shutil
import time
import unicodedata

import pytest

from methodpack.team.facts import Presence
from tests.brake.agent import Agent, claude
from tests.hub.site import join
from tests.machine import Machine, write
from tests.team.crew import STOCK, Mate


def decisions(shop, **how):
    return sorted(each["text"] for each in shop.team("decisions", **how)["decisions"])


@pytest.mark.parametrize(
    "written",
    [
        "https://example.com/Acme/Shop.git",
        "git@example.com:acme/shop.git",
        "ssh://git@example.com:22/acme/shop",
        "example.com/Acme/shop/",
    ],
)
def test_an_invitation_takes_the_remote_as_it_is_pasted(tmp_path, site, written):
    machine, code = Machine(tmp_path), site.invite("priya", "--project", written)
    machine.commit()
    assert "example.com/acme/shop" in machine.run("team", "join", site.url, code, code=1).err
    machine.git("remote", "add", "origin", "https://example.com/acme/shop")
    assert machine.run("team", "join", site.url, code, "--json").json["project"] == "example.com/acme/shop"


@pytest.mark.parametrize("name", ["Zoë", "प्रिया", "İpek", "สมศักดิ์"])
def test_a_name_in_any_script_joins_and_is_reached_however_it_is_composed(shops, site, name):
    first, second = shops
    alone = first.run("team", "join", site.url, site.invite(unicodedata.normalize("NFD", name))).out
    later = second.run("team", "join", site.url, site.invite("omar")).out
    assert ("Nobody else" in alone, f"Teammates: {name.lower()}." in later) == (True, True)
    for form in ("NFC", "NFD"):
        second.team("notify", unicodedata.normalize(form, name), form)
    assert [each["text"] for each in first.team("inbox")["messages"]] == ["NFC", "NFD"]


def test_a_name_that_two_peoples_conversations_have_sends_nothing_to_either(pair, site):
    first, _ = pair
    kim, lee = (site.peer(each, first.joined["project"]) for each in ("kim", "lee"))
    for each in (kim, lee):
        each.send("Presence", id=each.machine, name="backend", host="codex", started=1)
    assert f"{kim.machine} for kim's" in first.run("team", "notify", "backend", "Psst", code=1).err
    first.team("notify", kim.machine, "Psst")
    assert (len(kim.sees("TeamMessage")), lee.sees("TeamMessage")) == (1, [])


def test_a_machine_changes_its_name_only_once_the_former_is_purged(shops, site, capfd):
    first, second = shops
    slip = f"pirya-{secrets.token_hex(3)}"
    join(first, site, slip)
    first.team("decide", "Cents")
    code = site.invite("priya")

    refusal = first.run("team", "join", site.url, code, code=1).err
    assert first.team("iam")["person"] == slip
    for command in refusal.split("`")[1::2]:
        assert "Ask for an invitation" in first.run("team", "join", site.url, code, code=1).err
        site.run(*shlex.split(command)[1:])
    first.team("join", site.url, code)

    join(second, site, "omar")
    assert [each["person"] for each in second.team("decisions")["decisions"]] == ["priya"]
    assert capfd.readouterr().err == ""


def test_nobody_registers_a_teammates_key(peer):
    priya, eve = peer("priya"), peer("eve")
    assert eve.ask("/v1/rotate", {"key": priya.public})[0] == 403


@pytest.mark.parametrize("with_code", [False, True])
def test_a_copied_folder_without_a_remote_joins_beside_the_first(pair, site, with_code):
    first, second = pair
    second.team("decide", "Cents")
    second.team("claim", STOCK, "--hard")
    first.team("sync")
    copy = shutil.copytree(first.project, first.root / "copy")

    first.team("join", *([site.url, site.invite("priya")] if with_code else []), cwd=copy)

    for folder in (copy, first.project):
        assert decisions(first, cwd=folder) == ["Cents"]
        assert "hard claim" in Mate(first, folder).begin().tries(STOCK)["deny"]


def test_a_conversation_that_the_hub_has_ended_is_still_this_machines(pair, site, monkeypatch):
    first, _ = pair
    priya = Mate(first).begin()
    (each,) = first.team("sync")["conversations"]
    monkeypatch.setattr(time, "time_ns", lambda: 0)  # On a slow clock, the hub's ending is the later version.
    join(first, site, "priya")
    priya.say()
    with first.store() as store:
        assert not store.get(Presence, each["id"]).remote


def test_a_repository_that_stays_apart_shares_no_usage_or_audit(shops, site):
    first, _ = shops
    setting, apart = f'project = "market-{time.time_ns()}"\n', first.root / "api"
    first.commit(write(apart / "methodpack.toml", setting).parent)
    first.configure(setting)
    priya = Mate(first)
    agent = Agent(first, session=priya.session)
    priya.begin()
    agent.writes(claude(f"message-{time.time_ns()}", 200))
    agent.prompt()
    first.run("brake", "on", "--project", ".")
    first.team("status")

    joined = join(first, site, "priya", "--share", "usage", "--share", "audit", cwd=apart)

    reader = site.peer("noor", joined["project"])
    assert reader.sees("SharedUsage") == reader.sees("SharedAudit") == []
    first.team("join")
    assert reader.sees("SharedUsage") and reader.sees("SharedAudit")


def with_remotes(shops, site, *owners, setting=""):
    """Join from these owners' copies of one repository, and return its name."""
    name = f"shop-{secrets.token_hex(4)}"
    for shop, owner, person in zip(shops, owners, ("priya", "omar"), strict=True):
        shop.git("config", "remote.origin.url", f"https://example.com/{owner}/{name}.git")
        shop.configure(setting and f'project = "{name}"\n')
        shop.joined = join(shop, site, person)
    return name


def advice(shop, **how):
    """Return the commands that the doctor advises for the hub."""
    fixes = "".join(each["fix"] for each in shop.findings(**how) if each["name"] == "team-hub")
    return [shlex.split(each)[1:] for each in fixes.split("`")[1::2]]


def test_forks_in_one_project_have_the_same_files(shops, site):
    first, second = shops
    with_remotes(shops, site, "acme", "omar", setting="project")
    first.team("claim", STOCK, "--hard")
    second.team("sync")
    assert "hard claim" in Mate(second).begin().tries(STOCK)["deny"]


@pytest.mark.parametrize("setting", ["", "project"])
@pytest.mark.parametrize("change", [["set-url", "origin", "git@example.com:new/name"], ["remove", "origin"]])
def test_a_checkout_whose_remote_changes_says_so_and_comes_back(shops, site, setting, change):
    first, second = shops
    with_remotes(shops, site, "acme", "acme", setting=setting)
    second.team("claim", STOCK, "--hard")
    first.git("remote", *change)

    for words in (["team", "decide", "MEANWHILE"], ["task", "list"], ["team", "outbox"]):
        assert "no longer shares" in first.run(*words, cwd=first.annex).err
    first.settle()
    assert "no longer shares" in Mate(first).start()
    for command in ("sync", "rotate"):
        assert "`methodpack team join`" in first.run("team", command, code=1).err
    first.run(*advice(first)[0])
    first.settle()

    assert first.run("team", "decide", "Cents").err == ""
    assert (decisions(second), advice(first)) == (["Cents"], [])
    assert "hard claim" in Mate(first).begin().tries(STOCK)["deny"]


def test_a_checkout_whose_remote_has_changed_leaves_and_the_last_one_ends_the_token(shops, site):
    first, second = shops
    with_remotes(shops, site, "acme", "acme")
    first.team("claim", STOCK)
    clone = shutil.copytree(first.project, first.root / "clone")
    first.team("status", cwd=clone)
    for folder, claims in ((clone, 1), (first.project, 0)):
        first.git("remote", "set-url", "origin", "https://example.com/other/thing", cwd=folder)
        first.run(*advice(first, cwd=folder)[1], cwd=folder)
        assert (len(second.team("status")["claims"]), advice(first, cwd=folder)) == (claims, [])


@pytest.mark.parametrize("fate", ["deleted", "joined anew"])
def test_a_join_without_a_checkout_is_left_by_name(shops, site, fate):
    first, second = shops
    name = with_remotes(shops, site, "acme", "acme")
    first.team("claim", STOCK)
    if fate == "deleted":
        shutil.rmtree(first.project)
    else:
        first.git("remote", "set-url", "origin", f"https://example.com/new/{name}")
        said = first.run("team", "join", site.url, site.invite("priya"))
        assert (f"new/{name} is shared" in said.out, "is still in" in said.err) == (True, True)
    assert (
        "Did you mean" in first.run("team", "leave", f"example.com/acme/{name}s", cwd=first.home, code=1).err
    )
    first.run(*advice(first, cwd=first.home)[1], cwd=first.home)
    assert (second.team("status")["claims"], advice(first, cwd=first.home)) == ([], [])
