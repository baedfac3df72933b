"""The samples in stored/ were written by the first hub and its client. Every later version must open them."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from methodpack.handoff import keys
from methodpack.runtime.places import locate
from methodpack.team import contact, joins
from methodpack.team.hub_facts import CARRIED_KINDS
from methodpack.team.link import checking
from methodpack.team.opening import opened
from tests.hub.site import Site
from tests.machine import Machine, edit, read, write

STORED = Path(__file__).parent / "stored"
KINDS = {
    *("Teammate", "RemoteBrake", "BrakeAnswer", "SharedUsage", "SharedAudit"),
    *("TeamDecision", "TeamMessage", "QueuedTask", "TaskTake"),
}


def restore(sample, path):
    with closing(sqlite3.connect(write(path, ""))) as database:
        database.executescript(read(STORED / sample))


@pytest.mark.parametrize("sample", ["hub-0001.sql", "export-1.jsonl"])
def test_the_hubs_database_and_its_export_open_whole(tmp_path, own_site, sample):
    if sample.endswith(".sql"):
        site = Site(tmp_path)
        restore(sample, site.home / ".local/share/methodpack/hub/hub.sqlite")
    else:
        (site := own_site).run("hub", "import", STORED / sample)
    members = [(each["name"], each["role"], len(each["machines"])) for each in site.hub("members")["members"]]
    assert members == [("noor", "member", 0), ("omar", "member", 1), ("priya", "admin", 1)]
    site.sql("UPDATE facts SET expires = 8000000000")
    with site:
        status, news = site.serve().ask("/v1/exchange", {"clock": 1}, "mpt_sample")
    facts = [checking.fact_from(CARRIED_KINDS, each["kind"], each["fact"]) for each in news["facts"]]
    assert (status, {type(each).__name__ for each in facts}) == (200, KINDS)


def test_a_machines_files_open_whole_and_a_later_format_is_refused(tmp_path):
    machine = Machine(tmp_path)
    places = locate(machine.env, str(machine.project))
    for sample, path in (
        ("hubs-1.json", f"{places.data}/hubs.json"),
        ("teammates-1.json", f"{places.data}/teammates.json"),
        ("starts-1.jsonl", f"{places.state}/hub/starts.jsonl"),
    ):
        write(Path(path), read(STORED / sample))
    restore("facts-1.sql", Path(places.state, "team/facts.sqlite"))

    (join,) = joins.read(places)
    assert (join.project, join.person, join.token, join.share) == ("sample", "priya", "mpt_sample", ["usage"])
    assert sorted(keys.signers(places._replace(project="/home/priya/shop")).values()) == ["omar", "priya"]
    assert keys.signers(places) == {}
    with opened(places.state) as store:
        assert contact.of(store, join.project, join.machine).heard
        names = store.database.execute("SELECT kind, id FROM facts WHERE project = 'sample'").fetchall()
        facts = [store.get(CARRIED_KINDS[kind], name) for kind, name in names if kind in CARRIED_KINDS]
    assert {type(each).__name__ for each in facts if each.as_json()} == KINDS
    checks = machine.run("doctor", "--json", code=None).json["checks"]
    assert [each["detail"][:19] for each in checks if each["name"] == "hub-start"] == ["the hub was stopped"]

    edit(path := Path(places.data, "hubs.json"), '"format": 1', '"format": 2')
    assert "newer methodpack" in machine.run("team", "status", code=1).err
    write(path, "{")
    assert "damaged" in machine.run("team", "status", code=1).err
