"""A real hub on a free port of loopback, machines that speak its API, and homes that have joined it."""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from itertools import count

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from sqlalchemy import text

from methodpack.handoff import keys
from methodpack.hub import database
from methodpack.hub.settings import DATABASE_VARIABLE, HubSettings, database_url
from methodpack.runtime.places import locate
from tests.machine import Machine, read
from tests.team.crew import Shop, eventually

_NUMBERS = count(1)
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Site(Machine):
    """The operator's machine. Without a database's URL, the hub takes its usual SQLite file."""

    def __init__(self, root, database=""):
        super().__init__(root / "hub")
        self.env |= {DATABASE_VARIABLE: database} if database else {}
        self.process, self.url, self.log = None, "", self.root / "hub.log"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def launch(self, *options):
        """Start it, the second time on the same port."""
        listen = self.url.removeprefix("http://") or "127.0.0.1:0"
        command = [sys.executable, "-m", "methodpack", "hub", "serve", "--listen", listen, *options]
        with self.log.open("w") as log:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            self.process = subprocess.Popen(command, env=self.env, start_new_session=True, **pipes)
        return self

    def ready(self):
        def address():
            assert self.process.poll() is None, read(self.log)
            return re.search(r"The hub is at (\S+)\. ", read(self.log))

        self.url = eventually(address, 120)[1]
        return self

    def serve(self, *options):
        return self.launch(*options).ready()

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
        return self.process and self.process.wait(60)

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def workers(self):
        return list(map(int, re.findall(r"Started server process \[(\d+)\]", read(self.log))))

    def hub(self, *words, **options):
        return self.run("hub", *words, "--json", **options).json

    def invite(self, name, *options):
        return self.hub("invite", name, *options)["code"]

    def opened(self):
        return database.opened(HubSettings(database_url(locate(self.env, str(self.project)))))

    def sql(self, statement, **values):
        with self.opened() as opened, opened.writing() as connection:
            result = connection.execute(text(statement), values)
            return result.all() if result.returns_rows else None

    def dump(self):
        """Return all that the database holds, with the bytes of SQLite's files."""
        files = (self.home / ".local/share/methodpack/hub").glob("hub.sqlite*")
        return self.run("hub", "export").out + "".join(each.read_bytes().decode("latin-1") for each in files)

    def ask(self, path, body=None, token="", method="POST", headers=None):
        """Return the status and the JSON of the answer."""
        headers = {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        try:
            response = _DIRECT.open(urllib.request.Request(self.url + path, data, headers, method=method))
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            return response.status, json.load(response)

    def peer(self, person, project, *options):
        return Peer(self, self.invite(person, *options), project)


class Peer:
    """A machine with no methodpack on it, which can send what it likes."""

    def __init__(self, site, code, project):
        self.site, self.project, self.key = site, project, Ed25519PrivateKey.generate()
        self.public = keys.public_text(self.key)
        status, admission = site.ask("/v1/join", {"code": code, "project": project, "key": self.public})
        assert status == 200, admission
        self.token, self.person, self.machine = (admission[name] for name in ("token", "person", "machine"))
        self.cursor, self.wrote, self.skew = "0", "0", 0

    def ask(self, path, body=None):
        return self.site.ask(path, body, self.token)

    def parcel(self, kind_name, /, **fields):
        usual = {"id": secrets.token_hex(4), "person": self.person, "time": time.time() + self.skew}
        place = {"repository": self.project, "worktree": self.machine, "version": next(_NUMBERS)}
        return {"kind": kind_name, "fact": usual | place | fields}

    def exchange(self, *parcels):
        offer = {"clock": time.time() + self.skew, "cursor": self.cursor, "wrote": self.wrote}
        status, news = self.ask("/v1/exchange", offer | {"parcels": parcels})
        assert status == 200, news
        self.cursor, self.wrote = news["cursor"], news["wrote"]
        return news

    def send(self, kind_name, /, **fields):
        """Return why the hub refused the fact, or nothing."""
        return "".join(each["cause"] for each in self.exchange(self.parcel(kind_name, **fields))["returned"])

    def sees(self, kind):
        """Return all that it may read of a kind, from the start."""
        self.cursor, found, news = "0", [], {"has_more": True}
        while news["has_more"]:
            news = self.exchange()
            found += [each["fact"] for each in news["facts"] if each["kind"] == kind]
        return found


def two_shops(root, homes=(None, None), settings=""):
    """Return two people's machines, each with a clone of one repository that has no remote."""
    first, second = (Shop(root / name, home=home) for name, home in zip(("one", "two"), homes, strict=True))
    first.open(f"# {secrets.token_hex(8)}\n{settings}")  # So that no other test has its first commit.
    second.git("clone", first.project, second.project)
    return first, second


def join(shop, site, person, *options, invited=(), **how):
    return shop.team("join", site.url, site.invite(person, *invited), *options, **how)
