"""The machine's side of the wire: TLS, redirects, versions, clocks, and a hub that says odd things."""

import datetime
import ipaddress
import json
import ssl
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from methodpack.runtime.places import locate
from methodpack.team import HOUR, identity
from methodpack.team.facts import FileClaim
from methodpack.team.link import client, intake
from methodpack.team.link.wire import Delivered, News
from tests.hub.test_machines import hub_checks, join_of
from tests.machine import write
from tests.team.crew import STOCK, Mate


def certificate(path):
    """Write a key with its own certificate for 127.0.0.1."""
    key, now = Ed25519PrivateKey.generate(), datetime.datetime.now(datetime.UTC)
    name, hour = x509.Name.from_rfc4514_string("CN=hub"), datetime.timedelta(hours=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - hour, now + hour)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    return write(path, private + made.add_extension(address, False).sign(key, None).public_bytes(pem))


@contextmanager
def proxy(site, pem=None, redirects=False):
    """Yield the address of a proxy that serves the hub below /hub, and the paths that it was asked for."""
    shown = []

    class Forward(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            shown.append(self.path)
            status, said = (302, {}) if redirects else site.ask(self.path.removeprefix("/hub"), body, token)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(said).encode())

        def do_GET(self):
            shown.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Forward) as server:
        if pem:
            (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(pem)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"{'https' if pem else 'http'}://127.0.0.1:{server.server_port}/hub/", shown
        finally:
            server.shutdown()


def test_a_hub_behind_tls_needs_a_certificate_that_verifies(shops, site, tmp_path):
    first, code, pem = shops[0], site.invite("priya"), certificate(tmp_path / "hub.pem")
    with proxy(site, pem) as (url, _):
        refusal = first.run("team", "join", url, code, code=1).err
        assert ("CERTIFICATE_VERIFY_FAILED" in refusal, "SSL_CERT_FILE" in refusal) == (True, True)
        first.env["SSL_CERT_FILE"] = str(pem)
        first.team("join", url, code)
        first.team("decide", "OVER-TLS")
    assert "OVER-TLS" in site.dump()


def test_no_redirect_is_followed(shops, site):
    with proxy(site, redirects=True) as (url, paths):
        assert "status 302" in shops[0].run("team", "join", url, "mpi_0", code=1).err
    assert paths == ["/hub/v1/join"]


def test_a_client_that_is_too_old_is_told_so(pair, monkeypatch, capfd):
    first, _ = pair
    monkeypatch.setattr(client, "PROTOCOL", 0)
    first.run("team", "sync", code=1)
    assert "too old for the hub" in capfd.readouterr().err
    assert [(each["severity"], each["fix"]) for each in hub_checks(first)] == [
        ("error", "Upgrade methodpack on this machine.")
    ]


def test_a_reader_keeps_ages_across_clocks_and_passes_over_what_it_cannot_trust(pair, site):
    first, _ = pair
    now, eve = time.time(), site.peer("eve", first.joined["project"])
    hubs_now = now - 30 * HOUR  # On which every claim would have expired here.
    eve.skew = hubs_now - now
    worktree = identity.desk_at(locate(first.env, str(first.project))).worktree
    claim = {"target": STOCK, "globs": [STOCK], "until": hubs_now + HOUR, "hard": True}
    common = {"project": "", "repository": first.joined["repositories"][0]}
    forged = {"record": {}, "key": eve.public, "signature": "00"}
    parcels = [
        eve.parcel("FileClaim", **common, **claim),
        eve.parcel("FileClaim", **common, **claim, worktree=worktree),
        eve.parcel("Touch", **common, path="../../.ssh/id", mark=""),
        eve.parcel("SharedHandoff", **common, **forged),
        eve.parcel("Seat", session="x"),
    ]
    first.team("sync")
    news = News(hubs_now, "0", "0", [Delivered(each["kind"], each["fact"], False) for each in parcels])
    with first.store() as store:
        (fresh,), problems = intake.merge(store, join_of(first), news, now)
    assert (type(fresh), fresh.until) == (FileClaim, pytest.approx(now + HOUR, abs=1))
    assert [word in each for word, each in zip(("here", "path", "altered"), problems, strict=True)] == [
        True
    ] * 3
    assert "eve" in Mate(first).begin().tries(STOCK)["deny"]
