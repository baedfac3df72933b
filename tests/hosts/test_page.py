"""The page's brake button stops a real host in mid-turn, on one machine and across a hub."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2

from tests.hosts.rig import Shell, ask
from tests.hub.site import Site, join, two_shops
from tests.page.visiting import Reader, team_web
from tests.team.crew import Shop, eventually

WORK = "Add currency support to invoices"
HOLDS = "Its tool calls are denied"


def equip(shop: Shop, host: str) -> None:
    for pack in ("team", "brake"):
        shop.run("install", pack, "--host", host)


def brake_in_mid_turn(shop: Shop, host: str, link: str) -> str:
    """Press the button while the first call runs. Return what the model is told of the second."""
    waiting = Shell("touch first; for n in $(seq 900); do [ -e pressed ] && break; sleep 0.1; done")
    with (
        httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as client,
        ThreadPoolExecutor() as pool,
    ):
        reader = Reader(client, link)
        answer = pool.submit(
            ask, host, shop.home, shop.project, WORK, script=[waiting, Shell("touch second")]
        )
        try:
            eventually(lambda: (shop.project / "first").exists() or answer.done(), 120)
            name = eventually(lambda: re.search(rf"{WORK} working (\S+)", reader.open("now").text()))[1]
            reader.press(f"Brake {name}")
            eventually(lambda: HOLDS in reader.open("now").text())
        finally:
            (shop.project / "pressed").touch()
        told = answer.result().turns[-1].text
        assert ((shop.project / "first").exists(), (shop.project / "second").exists()) == (True, False)
        reader.press("release")
    shop.team("sync")
    assert shop.run("brake", "status", "--json").json["brakes"] == []
    return told


def test_the_button_stops_claude_code_on_this_machine(tmp_path: Path) -> None:
    shop = Shop(tmp_path).open()
    equip(shop, "claude-code")

    with team_web(shop) as link:
        assert "pressed Brake on the team page" in brake_in_mid_turn(shop, "claude-code", link)


def test_an_administrators_button_stops_opencode_on_another_machine(tmp_path: Path) -> None:
    priya, omar = two_shops(tmp_path)
    equip(priya, "opencode")

    with Site(tmp_path).serve() as site:
        join(priya, site, "priya")
        join(omar, site, "omar", invited=["--admin"])
        link = omar.run("team", "web").out.strip()
        assert "put on by omar" in brake_in_mid_turn(priya, "opencode", link)
        priya.team("leave")
