"""Starting, supervising and stopping a hub, and looking after its data."""

import os
import shlex
import signal
import socket
import stat
import subprocess
import sys
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from methodpack.hub import schema, starts
from methodpack.hub.settings import DATABASE_VARIABLE
from methodpack.runtime.places import locate
from methodpack.team import DAY, errands
from tests.hub.conftest import new_database
from tests.hub.site import Peer, Site, join
from tests.machine import Machine, read, write
from tests.team.crew import eventually


def start_findings(site):
    return [each for each in site.findings() if each["name"] == "hub-start"]


def decisions(shop):
    return sorted(each["text"] for each in shop.team("decisions")["decisions"])


def is_closed(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) != 0


def test_several_first_starts_at_once_make_one_schema_which_is_the_declared_one(own_site):
    racers = [own_site.start("hub", "invite", f"person{number}") for number in range(4)]
    assert [("Until" in each.communicate()[0], each.returncode) for each in racers] == [(True, 0)] * 4
    assert len(own_site.hub("members")["members"]) == 4
    assert own_site.sql("SELECT version_num FROM alembic_version") == [(schema.REVISION,)]
    with own_site.opened() as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        if database.is_sqlite:
            assert stat.S_IMODE(os.stat(database.name).st_mode) == 0o600


def test_a_newer_schema_is_refused_and_the_doctor_reports_that_start(own_site):
    own_site.sql("UPDATE alembic_version SET version_num = '9999'")
    assert own_site.launch().process.wait() == 1
    assert "newer methodpack" in own_site.run("hub", "members", code=1).err
    (finding,) = start_findings(own_site)
    assert ("newer methodpack" in finding["detail"], finding["severity"]) == (True, "error")
    own_site.run("doctor", "--fix")
    assert start_findings(own_site) == []


def test_a_start_that_fails_says_why_without_the_password(tmp_path):
    site = Site(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "Address already in use" in site.run("hub", "serve", "--listen", address, code=1).err
    for database, cause in (
        (f"postgresql://hub:hunter2@{address}/hub?password=hunter2", "Connection refused"),
        ("mysql://hub:hunter2@127.0.0.1/hub", "does not run on 'mysql'"),
        ("postgresql://hub:hunter2@127.0.0.1:port/hub", "cannot be read"),
        (write(tmp_path / "notes.txt", "Not a database. " * 100), "not a database"),
    ):
        said = site.run("hub", "serve", "--database", database, code=1).text + str(start_findings(site))
        assert (said.count(cause), "hunter2" in said) == (2, False), said
    places = locate(site.env, str(site.project))
    write(site.home / ".local/state/methodpack/hub/starts.jsonl", "")
    starts.record(places, starts.STARTING)
    assert start_findings(site) == []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starts, "SLOWEST", 0)
        assert "never served" in start_findings(site)[0]["detail"]


def test_no_command_takes_a_missing_file_for_the_hubs_database(tmp_path):
    with Site(tmp_path) as site:
        site.serve("--database", str(tmp_path / "our hub.sqlite"))
        for words in (["export", "backup.jsonl"], ["members"], ["purge"], ["revoke", "priya"]):
            assert "`--database`" in site.run("hub", *words, code=1).err
        assert not (site.project / "backup.jsonl").exists()
        assert "No hub has used" in site.run("hub", "invite", "priya").err
        assert Peer(site, site.follow(read(site.log)).out.split()[-1], "shop").person == "name"


def test_a_command_says_when_the_hub_has_moved_from_the_file_that_it_uses(tmp_path):
    with Site(tmp_path) as site:
        site.serve().peer("priya", "shop")
        assert site.run("hub", "export", "hub.jsonl").err == ""
        site.stop()
        moved = ["--database", str(tmp_path / "moved.sqlite")]
        site.run("hub", "import", "hub.jsonl", *moved)
        site.serve(*moved)
        assert "moved.sqlite. For that, give" in " ".join(site.run("hub", "revoke", "priya").err.split())
        revoked = site.run("hub", "revoke", "priya", *moved)
        assert ("Revoked 1 machine" in revoked.out, revoked.err) == (True, "")


def test_a_dead_worker_is_replaced_and_no_worker_outlives_its_supervisor(own_site):
    priya = own_site.serve().peer("priya", "shop")
    os.kill(own_site.workers()[0], signal.SIGKILL)
    eventually(lambda: len(own_site.workers()) == 2)
    assert priya.send("TeamDecision", text="Still here") == ""
    own_site.process.kill()
    eventually(lambda: is_closed(own_site.url))

    own_site.serve()
    with socket.create_connection(("127.0.0.1", int(own_site.url.rpartition(":")[2]))) as slow:
        body = b'{"clock": 1}'
        head = f"POST /v1/exchange?code=hunter2 HTTP/1.1\r\nHost: hub\r\nContent-Length: {len(body)}\r\n"
        slow.sendall(f"{head}Authorization: Bearer {priya.token}\r\n\r\n".encode())
        own_site.ask("/healthz", method="GET")
        own_site.process.terminate()
        eventually(lambda: "Shutting down" in read(own_site.log))
        slow.sendall(body)
        assert slow.recv(100).startswith(b"HTTP/1.1 200"), "a request that had begun is answered"
    assert (own_site.process.wait(), start_findings(own_site)) == (0, [])
    assert not [each for each in ("Traceback", "hunter2", priya.token) if each in read(own_site.log)]


def test_health_and_the_api_say_when_the_database_fails(own_site):
    priya = own_site.serve().peer("priya", "shop")
    own_site.sql("ALTER TABLE projects RENAME TO hidden")
    assert own_site.ask("/healthz", method="GET")[0] == 503
    assert priya.ask("/v1/exchange", {"clock": 1})[1]["error"] == "the hub cannot use its database"
    own_site.sql("ALTER TABLE hidden RENAME TO projects")
    assert own_site.ask("/healthz", method="GET")[0] == 200


def test_a_hub_moves_to_another_database_and_machines_make_up_for_an_old_backup(tmp_path, shops):
    """Under `make test-postgres` this is the move from SQLite to PostgreSQL."""
    first, second = shops
    with Site(tmp_path) as site:
        site.serve()
        for shop, person in zip(shops, ("priya", "omar"), strict=True):
            join(shop, site, person)
        first.team("decide", "Before the backup")
        site.run("hub", "export", backup := tmp_path / "hub.jsonl")
        first.team("decide", "After the backup")
        assert len(decisions(second)) == 2
        site.stop()

        site.env[DATABASE_VARIABLE] = new_database() or str(tmp_path / "new.sqlite")
        whole = read(backup)
        for text, cause in (
            (whole[: whole.rindex("{", 0, -5)], "cut short"),
            ("PK\3\4", "hub.jsonl:1: this is not"),
        ):
            assert cause in site.run("hub", "import", write(tmp_path / "bad/hub.jsonl", text), code=1).err
        site.run("hub", "import", write(backup, "\ufeff" + whole.replace("\n", "\r\n")))
        assert "not empty" in site.run("hub", "import", backup, code=1).err
        site.serve()

        second.team("decide", "After the move")
        assert (
            decisions(first)
            == decisions(second)
            == ["After the backup", "After the move", "Before the backup"]
        )
        assert len(site.peer("noor", first.team("join")["project"]).sees("TeamDecision")) == 3
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def test_a_task_that_changed_hands_after_the_backup_stays_done_whoever_is_first_back(tmp_path, shops):
    first, second = shops
    with Site(tmp_path) as site:
        site.serve()
        for shop, person in zip(shops, ("priya", "omar"), strict=True):
            join(shop, site, person)
        task = first.run("task", "add", "Paint", "--json").json["task"]["id"]
        first.run("task", "take")
        site.run("hub", "export", backup := tmp_path / "hub.jsonl")
        first.run("task", "drop", task)
        second.run("task", "take")
        second.run("task", "done", task)
        eventually(lambda: not errands.is_running(str(first.state), "sender"))
        site.stop()
        site.env[DATABASE_VARIABLE] = new_database() or str(tmp_path / "new.sqlite")
        site.run("hub", "import", backup)
        site.serve()

        for shop in (second, first, second, first):
            shop.team("sync")

        for shop in shops:
            assert [each["stage"] for each in shop.run("task", "list", "--all", "--json").json["tasks"]] == [
                "done"
            ]


def test_retention_export_and_purge(own_site):
    own_site.serve("--retention", "10d")
    priya, omar, elsewhere = (
        own_site.peer(*each) for each in (("priya", "a"), ("omar", "a"), ("priya", "b"))
    )
    for each, text, age in ((priya, "TOO-OLD", 11), (priya, "OLD", 5), (priya, "HERS", 0), (omar, "HIS", 0)):
        each.send("TeamDecision", text=text, time=time.time() - age * DAY)
    elsewhere.send("TeamDecision", text="ELSEWHERE")

    def kept():
        return [each["text"] for each in omar.sees("TeamDecision")]

    assert kept() == ["OLD", "HERS", "HIS"]
    own_site.stop()
    own_site.serve()
    eventually(lambda: "TOO-OLD" not in own_site.run("hub", "export").out)
    hers = write(own_site.root / "hers.jsonl", own_site.run("hub", "export", "--person", "priya").out)
    assert [word in read(hers) for word in ("HERS", "ELSEWHERE", "HIS", '"token"')] == [
        True,
        True,
        False,
        False,
    ]
    assert "only some facts" in own_site.run("hub", "import", hers, code=1).err
    assert "File exists" in own_site.run("hub", "export", hers, code=1).err
    assert "Did you mean 'priya'" in own_site.run("hub", "purge", "--person", "pria", code=1).err
    assert (
        own_site.hub("purge")["facts"],
        own_site.hub("purge", "--project", "a", "--dry-run")["facts"],
    ) == (0, 3)
    assert (own_site.hub("purge", "--older-than", "2d")["facts"], kept()) == (1, ["HERS", "HIS"])
    assert (own_site.hub("purge", "--person", "priya", "--project", "a")["facts"], kept()) == (1, ["HIS"])
    assert [word in own_site.dump() for word in ("HERS", "ELSEWHERE")] == [False, True]


def test_the_units_command_serves_and_holds_no_password(tmp_path):
    site = Site(tmp_path)
    path = tmp_path / '100% "odd" $HOME.sqlite'
    unit = site.run("hub", "service", "--listen", "127.0.0.1:0", "--database", path).out
    (line,) = [each.removeprefix("ExecStart=") for each in unit.splitlines() if each.startswith("ExecStart=")]
    words = [each.replace("%%", "%").replace("$$", "$") for each in shlex.split(line)]
    with subprocess.Popen(words, env=site.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as hub:
        announced = hub.stdout.readline()
        hub.terminate()
    assert (announced[:13], path.exists()) == (b"The hub is at", True)
    unit = site.run("hub", "service", "--database", "postgresql://hub:hunter2@db/hub").out
    assert ("hunter2" in unit, "EnvironmentFile=" in unit) == (False, True)


def test_no_other_command_loads_the_servers_libraries(tmp_path):
    machine = Machine(tmp_path)
    for words in (["--help"], ["doctor"], ["team", "status"], ["hub", "service"]):
        command = [sys.executable, "-X", "importtime", "-m", "methodpack", *words]
        done = subprocess.run(command, env=machine.env, cwd=machine.project, capture_output=True, text=True)
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        assert "typer" in loaded
        assert loaded.isdisjoint(
            {"sqlalchemy", "alembic", "starlette", "uvicorn", "methodpack.team.link.client"}
        )
