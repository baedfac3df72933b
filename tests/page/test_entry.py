"""Who gets in to the page for one machine, and the command that serves it."""

import socket
import subprocess
import sys
from urllib.parse import urlsplit

import httpx2
import pytest
from starlette.testclient import TestClient

from tests.machine import read, write
from tests.page.visiting import TABS, Reader, local_site, team_web
from tests.team.crew import Shop


@pytest.fixture
def shop(tmp_path):
    """The page needs no pack to be installed."""
    return Shop(tmp_path)


def test_the_link_signs_one_browser_in_until_it_signs_out(shop):
    client, link = local_site(shop)
    stranger, folder = TestClient(client.app), link.partition("/enter")[0]
    assert client.get(link + "x").status_code == client.get(f"{folder}/enter").status_code == 401
    client.head(link)

    cookie = client.get(link, follow_redirects=False).headers["set-cookie"].lower()

    assert "httponly" in cookie and "samesite=lax" in cookie
    assert {each.path for each in client.cookies.jar} == {urlsplit(folder).path}
    assert "has been used" in stranger.get(link).text
    assert {stranger.get(f"{folder}/{tab}").status_code for tab in TABS} == {401}
    assert {stranger.post(f"{folder}/{tab}").status_code for tab in ("now", "messages")} == {401}
    reader = Reader(client, link)  # To open it again does no harm.
    assert "methodpack team web" in reader.post("leave").text()
    assert (reader.open("now").status, client.get(link).status_code) == (401, 401)


def test_a_form_from_another_site_does_nothing(shop, reader):
    others = Reader(*local_site(shop)).open("now").values("token")[0]
    forged = ({"token": ""}, {"token": "é"}, {"token": others}, {"headers": {"Sec-Fetch-Site": "same-site"}})
    forms = {"messages": {"to": "all", "text": "Hello"}, "now": {"brake": "all"}, "leave": {}}

    assert {reader.post(tab, **form, **how).status for tab, form in forms.items() for how in forged} == {403}
    assert reader.open("messages", to="all", text="Hello").status == 200
    assert shop.team("inbox")["sent"] == []
    assert reader.post("messages", to="all", text="x" * 100_000).status == 413


def test_only_loopbacks_own_names_are_answered(shop):
    client, link = local_site(shop)
    for name in ("example.com", "127.0.0.1.example.com", "localhost.example.com:80"):
        assert client.get(link, headers={"Host": name}).status_code == 400
    page = client.get(link.replace("127.0.0.1", "localhost"))
    assert page.status_code == 200
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= {
        *page.headers["content-security-policy"].split("; ")
    }


def test_a_damaged_file_is_named_on_the_page(shop, reader):
    write(shop.state / "brake/brakes.json", "{")
    broken = reader.open("now")
    assert broken.status == 503
    assert "brakes.json: the file is damaged Delete it" in broken.text()


def test_the_command_serves_on_loopback_until_it_is_interrupted(shop):
    browser = write(shop.root / "browser", '#!/bin/sh\necho "$1" > opened\n')
    browser.chmod(0o700)
    shop.env["BROWSER"] = str(browser)
    with (
        team_web(shop, "--open") as link,
        httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as client,
    ):
        reader = Reader(client, link)
        assert urlsplit(link).hostname == "127.0.0.1"
        now = reader.open("now")
        assert "No agent is at work" in now.text()
        files = {
            each[key] for _, each in now.elements for key in ("src", "href") if "static" in each.get(key, "")
        }
        assert [client.get(f"{reader.folder}/{name}").status_code for name in files] == [200] * 3
    assert read(shop.project / "opened") == f"{link}\n"


def test_a_port_that_is_taken_is_refused(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = shop.run("team", "web", "--port", taken.getsockname()[1], code=1)
    assert "Address already in use" in refused.err and "--port" in refused.err


def test_no_command_loads_a_server_before_it_serves(shop):
    program = "import sys; from methodpack.cli import main; main.build(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], env=shop.env, text=True).split()
    assert {"starlette", "uvicorn", "methodpack.page"}.isdisjoint(loaded)
